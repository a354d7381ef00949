"""Slow imports, made while the browser loads or the user reads.

A page waits for them to end: libraries that import themselves in a circle can fail when two
threads enter them at once.
"""

import gc
import threading
from functools import cache
from importlib import import_module

FOR_THE_FIRST_PAGE = (
    "pages.parts.widgets.corpora",
    "pages.parts.widgets.show",
    "tdcore.figures.sketch",
    "pages.parts.identify.library",
)
FOR_THE_OTHERS = (
    *("scipy.ndimage", "scipy.optimize", "scipy.stats", "sklearn.metrics"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "plotly.graph_objects", "pyarrow"),
    *("pages.parts.widgets.model_choice", "plotly.io", "pages.parts.identify.views"),
    *("tdcore.folios.reading", "tdcore.folios.line_images", "tdcore.folios.lines.pairing"),
)

_threads: list[threading.Thread] = []


@cache
def start(modules: tuple[str, ...]) -> None:
    """Import these modules in the background, once."""
    thread = threading.Thread(target=_import, args=(modules,), daemon=True)
    thread.start()
    _threads.append(thread)


def wait() -> None:
    """Return when no import is under way."""
    for thread in _threads:
        thread.join()


def _import(modules: tuple[str, ...]) -> None:
    for name in modules:
        import_module(name)
    import_module("pages.parts.runtime.stored").code_digest()  # of the code as it was imported
    gc.freeze()  # modules never become garbage, so spare every later collection the sight of them
