"""OAuth client credentials. gbrain mints only 50 tokens in 15 minutes, so one is kept between commands."""

import time
from urllib.parse import SplitResult, urlencode

from gstack.brain.address import Credentials
from gstack.brain.errors import Garbled, Rejected
from gstack.brain.gbrain import replies
from gstack.brain.gbrain.web import Request, Web, host_and_port, is_loopback, safe_url
from gstack.store.db import Store
from gstack.text import digest


def token(credentials: Credentials, web: Web, store: Store, *, refused: str = "") -> str:
    """Return the kept token, or a new one if that has expired or is the one that the server has just `refused`."""
    key = f"oauth {digest(' '.join(credentials))}"
    kept = store.recall(key)
    if kept and kept["until"] > time.time() and kept["token"] != refused:
        return str(kept["token"])
    minted, lifetime = _mint(credentials, web)
    margin = min(60, lifetime / 2)  # So that it does not expire in the middle of a command
    store.remember(key, {"token": minted, "until": time.time() + lifetime - margin})
    return minted


def _mint(credentials: Credentials, web: Web) -> tuple[str, float]:
    """Return a new token, and its lifetime in seconds."""
    if not credentials.client_secret:
        raise Rejected("gbrain's remote_mcp has no client secret. Export GBRAIN_REMOTE_CLIENT_SECRET.")
    form = {
        "grant_type": "client_credentials",
        "client_id": credentials.client_id,
        "client_secret": credentials.client_secret,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    endpoint = _token_endpoint(credentials.issuer, web)
    response = web.send(Request("POST", endpoint, headers, urlencode(form).encode()))
    if response.status != 200:
        raise Rejected(f"gbrain refused the OAuth client (HTTP {response.status}). Check its id and secret.")
    try:
        reply = replies.parse(response.body)
        return str(reply["access_token"]), float(reply.get("expires_in", 300))
    except (LookupError, TypeError, ValueError) as error:
        raise Garbled("gbrain's token reply is malformed.") from error


def _token_endpoint(issuer: str, web: Web) -> SplitResult:
    """Return the URL at which the issuer mints tokens."""
    discovery = safe_url(f"{issuer.rstrip('/')}/.well-known/oauth-authorization-server")
    response = web.send(Request("GET", discovery, {}))
    metadata = replies.parse(response.body) if response.status == 200 else None
    if not isinstance(metadata, dict) or "token_endpoint" not in metadata:
        raise Rejected(
            f"{host_and_port(discovery)} offers no OAuth. Check issuer_url in gbrain's configuration."
        )
    endpoint = safe_url(str(metadata["token_endpoint"]))
    if is_loopback(endpoint):  # gbrain calls itself localhost, wherever it was reached
        return discovery._replace(path=endpoint.path)
    return endpoint
