"""The web server around the pages: who may connect, the font, and housekeeping."""

import asyncio
import ipaddress
import re
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pages.parts.runtime import downloads, frame, warming, workspace
from tdcore.errors import InputError
from tdcore.paths import assets_folder

# The browser itself then refuses to contact any other host, whatever a label may say.
_ONLY_THIS_HOST = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
)
_PAGE_PATH = re.compile(r"/\w*")
_COOKIE_SECONDS = 30 * 24 * 3600


def routes() -> list[BaseRoute]:
    """The addresses that the app serves besides Streamlit's own."""
    return [
        Mount("/fonts", StaticFiles(directory=assets_folder() / "fonts")),
        Route(downloads.LARGE + "{token}", downloads.serve_large_file),
    ]


def middleware() -> list[Middleware]:
    """What every request passes through."""
    return [Middleware(AccessMiddleware), Middleware(HistoryMiddleware)]


class AccessMiddleware:
    """Turns away strangers, and gives each classroom visitor the cookie of a workspace."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        try:
            admit(connection)
        except InputError as error:
            web = scope["type"] == "http"
            refusal = PlainTextResponse(str(error), 403) if web else WebSocketClose(1008)
            await refusal(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(connection, MutableHeaders(scope=message))
            elif message.get("bytes") and workspace.COOKIE in connection.cookies:
                downloads.grant_media(connection, message["bytes"])
            await send(message)

        await self.app(scope, receive, send_with_headers)


class HistoryMiddleware:
    """Adds `history.js` to Streamlit's page. A component would run after the first address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.script = b"<script>%b</script>" % (assets_folder() / "history.js").read_bytes()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or not _PAGE_PATH.fullmatch(scope["path"]):
            await self.app(scope, receive, send)
            return

        async def send_with_script(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif not message.get("more_body"):
                message["body"] = message.get("body", b"") + self.script
            await send(message)

        for name in ("accept-encoding", "if-none-match", "if-modified-since", "range"):
            del MutableHeaders(scope=scope)[name]  # so that the page comes whole, and as text
        await self.app(scope, receive, send_with_script)


def admit(connection: HTTPConnection) -> None:
    """Raise InputError for a request that must not be served."""
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host:
        raise InputError("Other web sites cannot use this app.")
    if not workspace.is_classroom():
        client = connection.client and ipaddress.ip_address(connection.client.host)
        local_name = urlsplit(f"//{host}").hostname in ("127.0.0.1", "localhost")
        if not (client and client.is_loopback and local_name):
            raise InputError("This app serves only its own computer. See 'tdcore --classroom'.")
    elif connection.scope.get("method") == "PUT":
        size = connection.headers.get("content-length", "")
        if not size.isdecimal():
            raise InputError("An upload must state its size.")
        workspace.of_visitor(connection.cookies).admit_upload(int(size))
    elif connection.scope.get("path", "").startswith((downloads.MEDIA, downloads.LARGE)):
        downloads.check_owner(connection)


def _add_headers(connection: HTTPConnection, headers: MutableHeaders) -> None:
    headers["Content-Security-Policy"] = _ONLY_THIS_HOST
    is_page = headers.get("content-type", "").startswith("text/html")
    if is_page and workspace.is_classroom() and workspace.COOKIE not in connection.cookies:
        headers.append(
            "Set-Cookie",
            f"{workspace.COOKIE}={secrets.token_urlsafe(32)}; Max-Age={_COOKIE_SECONDS}; "
            "Path=/; HttpOnly; SameSite=Lax",
        )


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Get the app ready, and while it runs, delete the workspaces that expire."""
    others = warming.FOR_THE_OTHERS if workspace.is_classroom() else ()
    warming.start(warming.FOR_THE_FIRST_PAGE + others)
    frame.quieten_input_errors()
    # A page gives up the interpreter at every NumPy call, and must not wait 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    sweeper = asyncio.create_task(_sweep())
    try:
        yield
    finally:
        sweeper.cancel()


async def _sweep() -> None:
    while True:
        for identity in await asyncio.to_thread(workspace.delete_expired):
            downloads.forget(identity)
        await asyncio.sleep(workspace.seconds_between_checks())
