"""Browser components, each a script and a style sheet in `assets/components`."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from tdcore.paths import assets_folder


@cache
def component(name: str) -> Callable[..., Any]:
    """The function that mounts the component of this name. Pass users' text only as `data`."""
    script, style = (
        (assets_folder() / "components" / f"{name}.{suffix}").read_text(encoding="utf-8")
        for suffix in ("js", "css")
    )
    return st.components.v2.component(name, js=script, css=style)
