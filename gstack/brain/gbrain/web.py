"""HTTP requests that carry a credential: bounded in time and size, never in the clear, never redirected."""

import contextlib
import http.client
import ipaddress
import queue
import threading
import time
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import SplitResult, urlsplit

from gstack.brain.address import without_credentials
from gstack.brain.errors import BrainError, Garbled, Rejected, Throttled, TimedOut, Unavailable
from gstack.brain.gbrain import replies
from gstack.clock import Deadline

if TYPE_CHECKING:
    from gstack.brain.gbrain.tls import TlsClient

CONNECT_SECONDS = 5
_LONGEST_WAIT = 86_400  # Seconds


class Request(NamedTuple):
    method: str
    url: SplitResult
    headers: dict[str, str]
    body: bytes | None = None


class Response(NamedTuple):
    status: int
    headers: dict[str, str]  # Their names in lower case
    body: bytes


def is_loopback(url: SplitResult) -> bool:
    """Return whether the URL's host is this machine."""
    try:
        return url.hostname == "localhost" or ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False


def safe_url(text: str) -> SplitResult:
    """Return the URL in parts. Raises Rejected unless a credential can be sent to it unseen."""
    try:
        url = urlsplit(text)
        usable = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise Rejected(f"'{without_credentials(text)}' is not an http(s) URL. Mend the brain's address.")
    if url.scheme == "http" and not is_loopback(url):
        raise Rejected(f"Nothing is sent to {url.hostname} over plain HTTP. Use an https URL.")
    return url


def host_and_port(url: SplitResult) -> str:
    """Return the part of a URL that an error may name."""
    return url.netloc.rpartition("@")[2]


class Web:
    """Sends the requests of one command, within its deadline."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._tls: TlsClient | None = None

    def send(self, request: Request) -> Response:
        """Return the response. Raises for a throttle, a redirect or a server's failure.

        A socket's timeout limits each read and not the whole, so the exchange runs in a thread that we can abandon.
        """
        if not self._deadline.left:
            raise TimedOut
        outcomes: queue.SimpleQueue[Response | Exception] = queue.SimpleQueue()

        def exchange() -> None:
            try:
                outcomes.put(self._exchange(request))
            except Exception as error:
                outcomes.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=self._deadline.left)
        except queue.Empty:
            raise TimedOut from None
        server = host_and_port(request.url)
        if isinstance(outcome, Exception):
            raise _as_brain_error(outcome, server) from None  # The cause may quote a header
        _raise_for_status(outcome, server)
        return outcome

    def _exchange(self, request: Request) -> Response:
        if request.url.scheme == "http":
            return _exchange_on_loopback(request, self._deadline.left)
        if self._tls is None:
            from gstack.brain.gbrain.tls import TlsClient

            self._tls = TlsClient()
        return self._tls.exchange(request, self._deadline.left)

    def close(self) -> None:
        if self._tls:
            self._tls.close()


def _exchange_on_loopback(request: Request, seconds: float) -> Response:
    """Send a plain request, past any proxy. Importing httpx would take longer than a local server's answers."""
    url = request.url
    connection = http.client.HTTPConnection(url.hostname or "", url.port or 80, timeout=seconds)
    with contextlib.closing(connection):
        try:
            connection.connect()
        except OSError as error:
            raise Unavailable(f"gbrain at {host_and_port(url)} cannot be reached: {error}.") from None
        target = url._replace(scheme="", netloc="", fragment="").geturl()
        connection.request(request.method, target, request.body, request.headers)
        with connection.getresponse() as response:
            body = response.read(replies.MAX_BYTES + 1)
    if len(body) > replies.MAX_BYTES:
        raise replies.too_large()
    return Response(response.status, {name.lower(): value for name, value in response.getheaders()}, body)


def _as_brain_error(error: Exception, server: str) -> BrainError:
    if isinstance(error, BrainError):
        return error
    if isinstance(error, TimeoutError):
        return TimedOut()
    return Garbled(f"The exchange with gbrain at {server} broke off ({type(error).__name__}).")


def _raise_for_status(response: Response, server: str) -> None:
    status = response.status
    if status == 429:
        wait = _seconds_to_wait(response.headers.get("retry-after", ""))
        duration = f" for {wait:.0f} s" if wait else ""
        raise Throttled(f"gbrain at {server} is throttling (HTTP 429){duration}.", wait)
    if 300 <= status < 400:
        raise Rejected(
            f"gbrain at {server} redirects (HTTP {status}), and no token follows. Use the final URL."
        )
    if status == 503:
        raise Unavailable(f"gbrain at {server} failed with HTTP 503.")
    if status >= 500:  # It may come from a gateway, after the write
        raise Garbled(f"gbrain at {server} failed with HTTP {status}.")


def _seconds_to_wait(retry_after: str) -> float:
    """Return the wait that a Retry-After header asks for, which is a number of seconds or a date."""
    if retry_after.strip().isdecimal():
        return min(float(retry_after), _LONGEST_WAIT)
    try:
        seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(0, seconds), _LONGEST_WAIT)
