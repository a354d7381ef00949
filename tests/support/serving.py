"""A running app and a browser to drive it, for the page tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright, ViewportSize

SCREEN: ViewportSize = {"width": 1280, "height": 720}

_BROWSERS = (
    "chromium-headless-shell",  # the same engine, without a window's own pages to draw
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)

# Resolves with the time at which the page last had work in hand, once it has had none for `calm`.
_SETTLED = """async ({calm, timeout}) => {
  const drawn = '[data-test-script-state="notRunning"] [data-testid="stElementContainer"]';
  const busy = () => !document.querySelector(drawn)
    || document.querySelector('.st-key-job-progress, [data-testid="stSkeleton"]');
  const start = performance.now();
  let last = start;
  while (performance.now() - last < calm) {
    if (performance.now() - start > timeout) throw new Error("The page did not settle");
    await new Promise((resolve) => setTimeout(resolve, 10));
    if (busy()) last = performance.now();
  }
  return last;
}"""


def settle(page: Page, timeout: float = 180, calm: float = 0.3) -> float:
    """Wait until the page has run, its jobs are done, and it has been still for `calm` seconds.

    Returns when it was last busy, in seconds since the browser set out to load it.
    """
    return float(page.evaluate(_SETTLED, {"calm": calm * 1000, "timeout": timeout * 1000})) / 1000


@dataclass(frozen=True)
class App:
    """A server on loopback, with its own TDCORE_HOME."""

    url: str
    home: Path
    pid: int

    def open(self, page: Page, path: str = "/") -> Page:
        """Go to a page, such as "/train?corpus=digits", and wait until it has settled."""
        page.goto(self.url + path)
        settle(page)
        return page

    def log(self) -> str:
        """All that the server has printed."""
        return (self.home / "server.log").read_text(encoding="utf-8")


@contextmanager
def serve(
    home: Path,
    *options: str,
    command: Sequence[str] = (sys.executable, "-m", "tdcore", "--no-browser", "--port"),
    environment: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> Iterator[App]:
    """Run the app while the block lasts. A free port is put between `command` and `options`."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    home.mkdir(parents=True, exist_ok=True)
    with (
        (home / "server.log").open("wb") as log,
        subprocess.Popen(
            [*command, str(port), *options],
            env={**os.environ, "TDCORE_HOME": str(home), **(environment or {})},
            cwd=folder,
            stdout=log,
            stderr=subprocess.STDOUT,
        ) as process,
    ):
        app = App(f"http://127.0.0.1:{port}", home, process.pid)
        try:
            deadline = time.monotonic() + 120
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The app did not start:\n{app.log()}")
                time.sleep(0.03)
            yield app
        finally:
            process.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_browser() -> str | None:
    """Chromium, Chrome or Edge: the one that TDCORE_BROWSER names, or else the first found."""
    return os.environ.get("TDCORE_BROWSER") or next(
        filter(None, map(shutil.which, _BROWSERS)), None
    )


def launch_browser(playwright: Playwright, *flags: str) -> Browser:
    """The installed browser, headless."""
    arguments = ["--disable-gpu", *flags]
    return playwright.chromium.launch(executable_path=find_browser(), args=arguments)
