"""Downloads that only their owner can fetch, and files too large to hold in memory."""

import hashlib
import html
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from pages.parts.runtime import workspace
from tdcore.errors import InputError
from tdcore.paths import cache_folder

NOT_YOURS = "There is no such file in your workspace."
LARGE = "/download/"
MEDIA = "/media/"
"""Where Streamlit serves pictures and downloads, to anybody who has the address."""

_files: defaultdict[str, dict[str, _LargeFile]] = defaultdict(dict)
_media: defaultdict[str, set[str]] = defaultdict(set)


@dataclass(frozen=True)
class _LargeFile(Response):
    """A file that is written to disk when asked for, sent from there, and deleted."""

    name: str
    write: Callable[[Path], object]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with tempfile.TemporaryDirectory(prefix="download-", dir=cache_folder()) as folder:
            path = Path(folder) / "file"
            response: Response = FileResponse(
                path,
                filename=self.name,
                media_type="application/octet-stream",
                # Naming an encoding keeps Streamlit from compressing gigabytes as they pass.
                headers={"Cache-Control": "no-store", "Content-Encoding": "identity"},
            )
            try:
                await run_in_threadpool(self.write, path)
            except InputError as error:
                response = PlainTextResponse(str(error), 409)
            await response(scope, receive, send)


def large_download(label: str, write: Callable[[Path], object], file_name: str) -> None:
    """A link, drawn as a button, to a file of any size, for this workspace alone.

    On each click `write` is called, in another thread, with the path of a file to create in
    an empty, temporary folder.
    """
    identity = workspace.identity(st.context.cookies)
    path = LARGE + hashlib.sha256(repr((identity, label, file_name)).encode()).hexdigest()[:32]
    _files[identity][path] = _LargeFile(file_name, write)
    st.html(f'<a class="download" href="{path}" download>{html.escape(label)}</a>', width="content")


def serve_large_file(request: Request) -> Response:
    """Answer a click on a `large_download`."""
    offered = _files.get(workspace.identity(request.cookies), {})
    return offered.get(request.scope["path"]) or PlainTextResponse(NOT_YOURS, 404)


def grant_media(connection: HTTPConnection, data: bytes) -> None:
    """Let a visitor fetch the pictures and downloads in this message, which is on its way there."""
    if MEDIA.encode() in data:
        _media[workspace.identity(connection.cookies)].update(_urls(ForwardMsg.FromString(data)))


def check_owner(connection: HTTPConnection) -> None:
    """Refuse a picture or download whose address was never sent to this visitor."""
    identity, path = workspace.identity(connection.cookies), connection.scope["path"]
    if path not in _media.get(identity, ()) and path not in _files.get(identity, ()):
        raise InputError(NOT_YOURS)


def forget(identity: str) -> None:
    """Withdraw all that a workspace was offered."""
    _files.pop(identity, None)
    _media.pop(identity, None)


def _urls(message: ForwardMsg) -> Iterator[str]:
    """Only these fields count: elsewhere an address may be text that the visitor supplied."""
    element = message.delta.new_element
    yield from (image.url for image in element.imgs.imgs)
    yield element.download_button.url
    yield message.backend_operation_response.deferred_file.url
    yield message.page_config_changed.favicon
