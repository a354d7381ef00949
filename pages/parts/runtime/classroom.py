"""What a classroom visitor is told: that the workspace expires, and how to take the work home."""

import math
import zipfile
from functools import partial
from pathlib import Path

import streamlit as st

from pages.parts.runtime import workspace
from pages.parts.runtime.downloads import large_download
from pages.parts.runtime.workspace import Workspace
lazy from tdcore.project.file import Project

_WARNING_SECONDS = 15 * 60


def notice() -> None:
    """The standing note in the sidebar, and the warning that comes before expiry."""
    visitor = workspace.current()
    with st.sidebar:
        st.caption(
            f"Your workspace is private. It is deleted after {_minutes(workspace.lifetime())} "
            f"unused. You can upload {visitor.upload_bytes_left() // 1024**2} MB more."
        )
        _download(visitor)
    st.fragment(_warning, run_every=workspace.seconds_between_checks())(visitor)


def _warning(visitor: Workspace) -> None:
    left = visitor.seconds_left()
    if left > min(_WARNING_SECONDS, workspace.lifetime() / 2):
        return
    # Pinned to the foot of the window, so that it is seen wherever the page is scrolled to.
    with st.container(key="expiry", horizontal=True, vertical_alignment="center"):
        if left:
            st.warning(f"Your workspace will be deleted within {_minutes(left)} unless you use it.")
            _download(visitor)
        else:
            st.warning("Your workspace was unused for too long, and has been deleted.")
        if st.button("Keep working" if left else "Start afresh", type="primary"):
            st.rerun()


def _download(visitor: Workspace) -> None:
    large_download("Download my work", partial(_write_archive, visitor), "my-work.zip")


def _write_archive(visitor: Workspace, target: Path) -> None:
    """Zip the visitor's projects, each whole even if it is being written to."""
    with zipfile.ZipFile(target, "w") as bundle:
        for path in map(visitor.project_path, visitor.projects()):
            copy = target.with_name("copy")
            Project(path).copy_to(copy)
            bundle.write(copy, path.name)
            copy.unlink()


def _minutes(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    return "a minute" if minutes == 1 else f"{minutes} minutes"
