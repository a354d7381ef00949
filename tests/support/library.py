"""A mock IIIF library on loopback, and manifests for it."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Reply = tuple[int, dict[str, str], bytes]


@dataclass
class Library:
    """`replies` are by path: a file, JSON, or a list of replies whose last one repeats."""

    url: str = ""
    replies: dict[str, Any] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    headers: list[dict[str, str]] = field(default_factory=list)
    otherwise: Callable[[str], Reply] = lambda _: (404, {}, b"")

    def reply(self, path: str) -> Reply:
        """What the server says next at a path."""
        found = self.replies.get(path)
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        if isinstance(found, dict):
            found = json.dumps(found).encode()
        return (200, {}, found) if isinstance(found, bytes) else found or self.otherwise(path)

    def publish(self, label: str, pages: Sequence[tuple[str, bytes]], thumbnail: bytes) -> str:
        """Serve (folio, image file) pairs as a book of version 3, and give its address."""
        canvases = []
        for number, (folio, image) in enumerate(pages):
            self.replies[f"/{number}.jpg"], self.replies[f"/small/{number}.jpg"] = image, thumbnail
            body = {"id": f"{self.url}/{number}.jpg", "type": "Image"}
            small = [{"id": f"{self.url}/small/{number}.jpg", "type": "Image"}]
            canvases.append(canvas(f"{self.url}/canvas/{number}", folio, body, thumbnail=small))
        self.replies["/manifest"] = {
            "id": f"{self.url}/manifest",
            "type": "Manifest",
            "label": {"en": [label]},
            "rights": "http://creativecommons.org/licenses/by/4.0/",
            "requiredStatement": {"value": {"en": ["A simulated library"]}},
            "items": canvases,
        }
        return f"{self.url}/manifest"


def canvas(name: str, label: str, body: Any, **more: Any) -> dict[str, Any]:
    """A canvas of version 3, 2000 by 3000, painted with `body`."""
    painting = {"type": "Annotation", "motivation": "painting", "body": body, "target": name}
    return {
        "id": name,
        "type": "Canvas",
        "label": {"none": [label]},
        "width": 2000,
        "height": 3000,
        "items": [{"type": "AnnotationPage", "items": [painting] if body else []}],
        **more,
    }


@contextmanager
def serve_library() -> Iterator[Library]:
    """Run an empty library on 127.0.0.1 while the block lasts."""
    library = Library()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            library.asked.append(self.path)
            library.headers.append(dict(self.headers))
            status, headers, body = library.reply(self.path)
            self.send_response(status)
            for name, value in ({"Content-Length": str(len(body))} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        library.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield library
        finally:
            server.shutdown()
