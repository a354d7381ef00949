"""Starts the app: on loopback, or for a whole classroom."""

import argparse
import os
import socket
import threading
import time
lazy import webbrowser

lazy import psutil
lazy from streamlit.web import cli

from tdcore.errors import InputError
from tdcore.limits import MAX_UPLOAD_BYTES
from tdcore.paths import app_folder

LOOPBACK = "127.0.0.1"
EVERY_INTERFACE = "0.0.0.0"  # noqa: S104
USUAL_PORTS = range(8501, 8601)
CLASSROOM_MINUTES = "TDCORE_CLASSROOM_MINUTES"
"""The variable that tells the app it serves a classroom, and how long an idle workspace lasts."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of `tdcore` with no command."""
    parser.add_argument(
        "--port", type=int, metavar="N", help="listen on this port (default: first free from 8501)"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    room = parser.add_argument_group("classroom")
    room.add_argument(
        "--classroom",
        action="store_true",
        help="serve other computers too, with a private, temporary workspace for each visitor",
    )
    room.add_argument(
        "--address", metavar="IP", help="listen on this address of the computer (default: all)"
    )
    room.add_argument(
        "--expire",
        type=float,
        default=120,
        metavar="MINUTES",
        help="delete a workspace after so long unused (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> None:
    """Serve the app until Ctrl-C."""
    if args.address and not args.classroom:
        raise InputError(
            "--address needs --classroom. Without it the app serves only this computer."
        )
    if not 0 < args.expire < float("inf"):
        raise InputError("--expire must be a number of minutes above zero.")
    address = (args.address or EVERY_INTERFACE) if args.classroom else LOOPBACK
    port = _free_port(address, args.port)
    os.environ[CLASSROOM_MINUTES] = str(args.expire) if args.classroom else ""
    threading.Thread(target=_announce, args=(address, port, args), daemon=True).start()

    # Flags outrank any Streamlit settings in the user's environment.
    flags = [
        f"--server.address={address}",
        f"--server.port={port}",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
        "--logger.hideWelcomeMessage=true",
    ]
    if args.classroom:
        flags += ["--server.allowedHosts=*", f"--server.maxUploadSize={MAX_UPLOAD_BYTES >> 20}"]
    # Invoked this way, Streamlit's command leaves Ctrl-C to our own.
    with cli.main.make_context("streamlit", ["run", str(app_folder() / "app.py"), *flags]) as call:
        cli.main.invoke(call)


def _free_port(address: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 2**16:
        raise InputError("--port must be between 1 and 65535.")
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            socket.create_server((address, port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
        else:
            return port
    raise InputError(f"Cannot listen on {address}, port {port}: {reason}. Try another --port.")


def _announce(address: str, port: int, args: argparse.Namespace) -> None:
    """Once the server is listening, say where, and open the browser."""
    host = LOOPBACK if address == EVERY_INTERFACE else address
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                break
        time.sleep(0.05)
    url = f"http://{host}:{port}"
    print(f"Tangent Scriptorium is at {url}  (Ctrl-C stops it)", flush=True)
    if address == EVERY_INTERFACE:
        for other in _network_addresses():
            print(f"The class can open http://{other}:{port}", flush=True)
    if not args.no_browser:
        webbrowser.open(url)


def _network_addresses() -> list[str]:
    return [
        entry.address
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family == socket.AF_INET and not entry.address.startswith(("127.", "169.254."))
    ]
