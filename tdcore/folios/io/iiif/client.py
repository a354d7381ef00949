"""Fetching from a library: politely, with retries, and never from where a stranger points."""

import ipaddress
import socket
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy
from urllib3.util import Retry

from tdcore import __version__
from tdcore.errors import InputError

AGENT = f"TangentScriptorium/{__version__} (paleography research tool)"
PAUSE_SECONDS = 0.25
"""The least time between two requests to a library."""

_SILENCE_SECONDS, _WHOLE_SECONDS = 30, 600
_RETRY = Retry(
    total=4,
    connect=2,
    status_forcelist=(429, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=120,
    raise_on_status=False,
)


class RefusedError(InputError):
    """The server answered, but not with what was asked for."""


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet."""
    ip = ipaddress.ip_address(address)
    ip = getattr(ip, "ipv4_mapped", None) or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def _public_address(host: str) -> str:
    found = sorted(socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))  # IPv4 first
    addresses = [str(each[4][0]) for each in found]
    if not all(map(is_public, addresses)):
        raise InputError(f"Refused: {host} is a private or local address that you did not give.")
    return addresses[0]


class _PublicAdapter(HTTPAdapter):
    """Connects to public addresses only, except on one trusted host. Redirects pass here too."""

    def __init__(self, trusted_host: str | None) -> None:
        super().__init__(max_retries=_RETRY)
        self._trusted_host = trusted_host

    def get_connection_with_tls_context(
        self, request: Any, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        place, options = self.build_connection_pool_key_attributes(request, verify, cert)
        host = place["host"]
        request.headers["Host"] = urlsplit(request.url).netloc.rpartition("@")[2]
        address = host if host == self._trusted_host else _public_address(host)
        if select_proxy(request.url, proxies):
            return super().get_connection_with_tls_context(request, verify, proxies, cert)
        # Connect to the address that was checked, since a second look-up could give another.
        named = {"server_hostname": host} if place["scheme"] == "https" else {}
        return self.poolmanager.connection_from_host(
            address, place["port"], place["scheme"], {**options, **named}
        )


class _AnonymousSession(requests.Session):
    """Never sends the passwords of the user's `.netrc`, and never reads a redirect's body."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request
        self.headers["User-Agent"] = AGENT
        self.max_redirects = 10
        self.hooks["response"].append(
            lambda answer, **_: answer.close() if answer.is_redirect else None
        )

    def rebuild_auth(self, prepared_request: Any, response: Any) -> None:
        pass


class Client:
    """One book's requests, one at a time. `typed` is the address that the user gave, if any."""

    def __init__(self, typed: str = "") -> None:
        self._session = _AnonymousSession()
        adapter = _PublicAdapter(urlsplit(typed).hostname)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, adapter)
        self._turn, self._last = threading.Lock(), -PAUSE_SECONDS

    def get(self, address: str, limit: int, accept: str = "*/*") -> bytes:
        """What is at an address, which may be at most `limit` bytes once unpacked."""
        with self._turn:
            time.sleep(max(0.0, self._last + PAUSE_SECONDS - time.monotonic()))
            self._last = time.monotonic()
            try:
                with self._session.get(
                    address, headers={"Accept": accept}, timeout=_SILENCE_SECONDS, stream=True
                ) as answer:
                    return _body(answer, limit)
            except InputError:
                raise
            except ValueError as error:  # so is each of the library's errors for a bad address
                raise InputError("Only http and https addresses are followed.") from error
            except OSError as error:
                raise InputError(
                    f"{urlsplit(address).hostname} could not be reached, or broke off. "
                    "Check the internet connection, and try again."
                ) from error


def _body(answer: requests.Response, limit: int) -> bytes:
    host, status = urlsplit(answer.url).hostname, answer.status_code
    if status in (_RETRY.status_forcelist or ()):
        raise InputError(f"{host} is busy or down (error {status}). Try again later.")
    if status != requests.codes.ok:
        raise RefusedError(f"{host} answered with error {status}.")
    body, deadline = bytearray(), time.monotonic() + _WHOLE_SECONDS
    for chunk in answer.iter_content(64 * 1024):
        body += chunk
        if len(body) > limit:
            raise InputError(f"{host} sent more than the limit of {limit // 1024**2} MB.")
        if time.monotonic() > deadline:
            raise InputError(f"{host} is too slow. Try again later.")
    return bytes(body)
