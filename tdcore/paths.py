"""Where files are kept. `TDCORE_HOME` puts the projects and the cache in one chosen folder."""

import os
from pathlib import Path

import platformdirs

_NAME = "tangent-scriptorium"


def projects_folder() -> Path:
    """The user's own work. The folder is made if it is missing."""
    return _made("projects", platformdirs.user_data_path(_NAME, appauthor=False) / "projects")


def cache_folder() -> Path:
    """What can be downloaded or computed again. The folder is made if it is missing."""
    return _made("cache", platformdirs.user_cache_path(_NAME, appauthor=False))


def app_folder() -> Path:
    """The folder of `app.py`: the checkout if this is one, else the copy inside the package."""
    package = Path(__file__).resolve().parent
    return package.parent if (package.parent / "pages" / "parts").is_dir() else package / "_app"


def assets_folder() -> Path:
    """Fonts, browser components and the other files that ship with the app."""
    return app_folder() / "assets"


def _made(name: str, usual: Path) -> Path:
    home = os.environ.get("TDCORE_HOME")
    folder = Path(home).expanduser().resolve() / name if home else usual
    folder.mkdir(parents=True, exist_ok=True)
    return folder
