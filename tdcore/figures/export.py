"""Matplotlib figures as files for print, with their lettering embedded."""

from __future__ import annotations

import io
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}

# Drawing changes a figure, and a cached one may be asked for by two visitors at once.
_DRAWING = threading.Lock()


def figure_bytes(figure: Figure, kind: str, dpi: int = 300) -> bytes:
    """The figure as an "svg", "pdf" or "png" file."""
    file = io.BytesIO()
    with _DRAWING:
        figure.savefig(file, format=kind, dpi=dpi)
    return file.getvalue()
