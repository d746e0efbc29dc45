"""OAuth client credentials. gbrain mints only 50 tokens in 15 minutes, so one is kept between commands."""

import time

import httpx

from gstack.brain.address import Credentials
from gstack.brain.errors import Garbled, Rejected
from gstack.brain.gbrain import replies
from gstack.brain.gbrain.web import Web, checked, is_loopback
from gstack.store.db import Store
from gstack.text import digest


def token(credentials: Credentials, web: Web, store: Store, *, stale: str = "") -> str:
    """A token other than `stale`, the one that the server has just refused."""
    key = f"oauth {digest(' '.join(credentials))}"
    kept = store.recall(key)
    if kept and kept["until"] > time.time() and kept["token"] != stale:
        return str(kept["token"])
    minted, lifetime = _mint(credentials, web)
    store.remember(key, {"token": minted, "until": time.time() + lifetime - min(60, lifetime / 2)})
    return minted


def _mint(credentials: Credentials, web: Web) -> tuple[str, float]:
    if not credentials.client_secret:
        raise Rejected("gbrain's remote_mcp has no client secret. Export GBRAIN_REMOTE_CLIENT_SECRET.")
    form = {
        "grant_type": "client_credentials",
        "client_id": credentials.client_id,
        "client_secret": credentials.client_secret,
    }
    response = web.request("POST", _token_endpoint(credentials.issuer, web), data=form)
    if response.status_code != 200:
        raise Rejected(
            f"gbrain refused the OAuth client (HTTP {response.status_code}). Check its id and secret."
        )
    try:
        reply = replies.parse(response.content)
        return str(reply["access_token"]), float(reply.get("expires_in", 300))
    except (LookupError, TypeError, ValueError) as error:
        raise Garbled("gbrain's token reply is malformed.") from error


def _token_endpoint(issuer: str, web: Web) -> httpx.URL:
    discovery = checked(f"{issuer.rstrip('/')}/.well-known/oauth-authorization-server")
    response = web.request("GET", discovery)
    found = replies.parse(response.content) if response.status_code == 200 else None
    if not isinstance(found, dict) or "token_endpoint" not in found:
        raise Rejected(
            f"{discovery.netloc.decode()} offers no OAuth. Check issuer_url in gbrain's configuration."
        )
    endpoint = checked(str(found["token_endpoint"]))
    # gbrain calls itself localhost, wherever it was reached.
    return discovery.copy_with(path=endpoint.path) if is_loopback(endpoint) else endpoint
