"""Matplotlib figures as files for print, with their lettering embedded."""

import io
import threading
from typing import Any
from weakref import WeakKeyDictionary

lazy from matplotlib.figure import Figure

MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}

# Drawing changes a figure, and a cached one may be asked for by two visitors at once.
_DRAWING = threading.Lock()
_SCREEN_DPI = 150
_SCREEN_PIXELS = 1440  # Streamlit shrinks a wider picture again at every click
_on_screen: WeakKeyDictionary[Figure, bytes] = WeakKeyDictionary()


def figure_bytes(figure: Figure, kind: str, dpi: int = 300, **options: Any) -> bytes:
    """The figure as an "svg", "pdf" or "png" file. Options go to `savefig`."""
    file = io.BytesIO()
    with _DRAWING:
        figure.savefig(file, format=kind, dpi=dpi, **options)
    return file.getvalue()


def screen_png(figure: Figure) -> bytes:
    """The figure as a page shows it. It is drawn once, so it must not be changed afterwards."""
    if figure not in _on_screen:
        dpi = min(_SCREEN_DPI, int(_SCREEN_PIXELS / figure.get_figwidth()))
        _on_screen[figure] = figure_bytes(figure, "png", dpi, pil_kwargs={"compress_level": 1})
    return _on_screen[figure]
