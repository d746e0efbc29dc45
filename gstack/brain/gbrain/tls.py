"""Requests over https, by way of the proxy and the certificates that the environment names."""

import os
import ssl
import urllib.request
from urllib.parse import SplitResult

import httpx

from gstack.brain.errors import TimedOut, Unavailable
from gstack.brain.gbrain import replies
from gstack.brain.gbrain.web import CONNECT_SECONDS, Request, Response, host_and_port, is_loopback


class TlsClient:
    """Keeps one connection for each proxy, so that a command shakes hands once."""

    def __init__(self) -> None:
        self._certificates = _certificates()
        self._clients: dict[str, httpx.Client] = {}

    def exchange(self, request: Request, seconds: float) -> Response:
        """Send the request, and return the whole response."""
        variable, proxy = _proxy_for(request.url)
        if proxy not in self._clients:
            self._clients[proxy] = self._new_client(variable, proxy)
        try:
            return _exchange(self._clients[proxy], request, seconds)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            by_proxy = f" through the proxy in {variable}" if proxy else ""
            cause = str(error) or "no answer"
            raise Unavailable(
                f"gbrain at {host_and_port(request.url)} cannot be reached{by_proxy}: {cause}."
            ) from None
        except httpx.TimeoutException:
            raise TimedOut from None

    def _new_client(self, variable: str, proxy: str) -> httpx.Client:
        """Return a client that reads no proxy settings itself: httpx fails on any that it cannot parse, used or not."""
        try:
            return httpx.Client(verify=self._certificates, proxy=proxy or None, trust_env=False)
        except (ValueError, ImportError, httpx.InvalidURL):
            raise Unavailable(
                f"The proxy in {variable} cannot be used. Give an http, https, socks5 or socks5h URL, "
                "or add the brain's host to NO_PROXY."
            ) from None

    def close(self) -> None:
        for client in self._clients.values():
            client.close()


def _exchange(client: httpx.Client, request: Request, seconds: float) -> Response:
    timeout = httpx.Timeout(seconds, connect=min(CONNECT_SECONDS, seconds))
    headers = request.headers | {"Accept-Encoding": "identity"}  # So that the limit on size holds
    url = request.url.geturl()
    body = bytearray()
    with client.stream(
        request.method, url, headers=headers, content=request.body, timeout=timeout
    ) as response:
        for chunk in response.iter_raw():
            body += chunk
            if len(body) > replies.MAX_BYTES:
                raise replies.too_large()
    return Response(response.status_code, dict(response.headers), bytes(body))


def _proxy_for(url: SplitResult) -> tuple[str, str]:
    """Return the variable that names a proxy for this URL, and that proxy. Both are empty for a direct connection."""
    if is_loopback(url) or urllib.request.proxy_bypass(host_and_port(url)):
        return "", ""
    proxies = urllib.request.getproxies()
    for kind in ("https", "all"):
        if proxy := proxies.get(kind):
            if "://" not in proxy:
                proxy = f"http://{proxy}"
            return f"{kind.upper()}_PROXY", proxy
    return "", ""


def _certificates() -> ssl.SSLContext:
    """Return the authorities to trust. With both variables set httpx reads only the file, and OpenSSL both."""
    try:
        context = httpx.create_ssl_context()
    except OSError as error:
        file = os.environ.get("SSL_CERT_FILE")
        if not file:
            raise
        raise Unavailable(
            f"SSL_CERT_FILE names {file}, which gives no certificates ({error.strerror}). Mend or unset it."
        ) from None
    if folder := os.environ.get("SSL_CERT_DIR"):
        context.load_verify_locations(capath=folder)
    return context
