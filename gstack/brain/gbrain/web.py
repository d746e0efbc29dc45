"""HTTP requests that carry a credential: bounded in time and size, never in the clear, never redirected."""

import ipaddress
import queue
import threading
import time
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from gstack.brain.address import without_credentials
from gstack.brain.errors import BrainError, Garbled, Rejected, Throttled, TimedOut, Unavailable
from gstack.brain.gbrain import replies
from gstack.clock import Deadline


def is_loopback(url: httpx.URL) -> bool:
    try:
        return url.host == "localhost" or ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return False


def checked(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if not url.host or url.scheme not in ("http", "https"):
        raise Rejected(f"'{without_credentials(text)}' is not an http(s) URL. Mend the brain's address.")
    if url.scheme == "http" and not is_loopback(url):
        raise Rejected(f"Nothing is sent to {url.host} over plain HTTP. Use an https URL.")
    return url


class Web:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._clients: dict[str, httpx.Client] = {}

    def request(self, method: str, url: httpx.URL, **content: Any) -> httpx.Response:
        """httpx limits each read and not the whole, so a thread waits for it."""
        if not self._deadline.left:
            raise TimedOut
        done: queue.SimpleQueue[httpx.Response | Exception] = queue.SimpleQueue()

        def work() -> None:
            try:
                done.put(self._exchange(method, url, content))
            except Exception as error:
                done.put(error)

        threading.Thread(target=work, daemon=True).start()
        try:
            response = done.get(timeout=self._deadline.left)
        except queue.Empty:
            raise TimedOut from None
        if isinstance(response, Exception):
            raise _translated(response, url) from None  # The cause may quote a header
        return _unless_refused(response, url)

    def _exchange(self, method: str, url: httpx.URL, content: dict[str, Any]) -> httpx.Response:
        if url.scheme not in self._clients:
            # A proxy would see a plain request whole; and loading certificates is slow, so only https does.
            secure = url.scheme == "https"
            self._clients[url.scheme] = httpx.Client(
                trust_env=secure, verify=secure, headers={"Accept-Encoding": "identity"}
            )
        left = self._deadline.left
        timeout = httpx.Timeout(left, connect=min(5, left))
        with self._clients[url.scheme].stream(method, url, timeout=timeout, **content) as response:
            body = bytearray()
            for chunk in response.iter_raw():
                body += chunk
                if len(body) > replies.MAX_BYTES:
                    raise replies.too_large()
        kept = {name: response.headers.get(name, "") for name in ("content-type", "retry-after")}
        return httpx.Response(response.status_code, headers=kept, content=bytes(body))

    def close(self) -> None:
        for client in self._clients.values():
            client.close()


def _translated(error: Exception, url: httpx.URL) -> Exception:
    where = url.netloc.decode()
    if isinstance(error, BrainError):
        return error
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return Unavailable(f"gbrain at {where} cannot be reached: {error or 'no answer'}.")
    if isinstance(error, httpx.TimeoutException):
        return TimedOut()
    return Garbled(f"The exchange with gbrain at {where} broke off ({type(error).__name__}).")


def _unless_refused(response: httpx.Response, url: httpx.URL) -> httpx.Response:
    status, where = response.status_code, url.netloc.decode()
    if status == 429:
        wait = _seconds(response.headers["retry-after"])
        raise Throttled(
            f"gbrain at {where} is throttling (HTTP 429){f' for {wait:.0f} s' if wait else ''}.", wait
        )
    if 300 <= status < 400:
        raise Rejected(
            f"gbrain at {where} redirects (HTTP {status}), and no token follows. Use the final URL."
        )
    if status >= 500:  # Any but 503 may come from a gateway, after the write
        raise (Unavailable if status == 503 else Garbled)(f"gbrain at {where} failed with HTTP {status}.")
    return response


def _seconds(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return min(float(retry_after), 86_400)
    try:
        return min(max(0, parsedate_to_datetime(retry_after).timestamp() - time.time()), 86_400)
    except ValueError:
        return 0
