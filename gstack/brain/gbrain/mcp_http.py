"""MCP over HTTP, with a static token or one from OAuth."""

import json
import re
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Rejected
from gstack.brain.gbrain import oauth, replies
from gstack.brain.gbrain.locate import TOKEN_VARIABLE
from gstack.brain.gbrain.web import Request, Response, Web, safe_url
from gstack.clock import Deadline
from gstack.store.db import Store

_REQUEST_ID = 1  # gbrain's server keeps no session, and each request has its own response


class McpClient:
    def __init__(self, address: Address, store: Store, deadline: Deadline) -> None:
        self._address = address
        self._store = store
        self._web = Web(deadline)
        self._token = address.credentials.token
        self._uses_oauth = bool(address.credentials.client_id)

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        """Return the value of a tool call. An error never holds the token, though a server may echo it."""
        try:
            result = self.request("tools/call", {"name": name, "arguments": arguments})
            return replies.of_tool(result, arguments)
        except BrainError as error:
            if self._token:
                error.args = (str(error).replace(self._token, "[token]"),)
            raise

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Send a JSON-RPC request, and return its result."""
        message = {"jsonrpc": "2.0", "id": _REQUEST_ID, "method": method, "params": params}
        if self._uses_oauth and not self._token:
            self._renew_token()
        response = self._post(message)
        if response.status == 401 and self._uses_oauth:
            self._renew_token()
            response = self._post(message)
        if response.status == 401:
            cause = "refused the token" if self._token else "needs a token"
            raise Rejected(
                f"gbrain {cause} (HTTP 401). Set {TOKEN_VARIABLE} to one from `gbrain auth create`."
            )
        if response.status != 200:
            raise Rejected(
                f"{self._address.label} answers HTTP {response.status}. Check the URL and its rights."
            )
        if "text/event-stream" in response.headers.get("content-type", ""):
            return replies.of_event_stream(response.body, _REQUEST_ID)
        return replies.of_rpc(replies.parse(response.body))

    def _renew_token(self) -> None:
        self._token = oauth.token(self._address.credentials, self._web, self._store, refused=self._token)

    def _post(self, message: dict[str, Any]) -> Response:
        url = safe_url(self._address.url)
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Rejected(
                f"The token holds a space or a character that is not ASCII. Check {TOKEN_VARIABLE}."
            )
        headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        return self._web.send(Request("POST", url, headers, json.dumps(message).encode()))

    def close(self) -> None:
        self._web.close()
