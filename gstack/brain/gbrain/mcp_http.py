"""MCP over HTTP, with a static token or one from OAuth."""

import json
import re
from collections.abc import Sequence
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Rejected, Throttled
from gstack.brain.gbrain import oauth, replies
from gstack.brain.gbrain.locate import TOKEN_VARIABLE
from gstack.brain.gbrain.transport import Call
from gstack.brain.gbrain.web import Request, Response, Web, safe_url
from gstack.clock import Deadline
from gstack.store.db import Store

_REQUEST_ID = 1  # gbrain's server keeps no session, and each request has its own response


class McpClient:
    def __init__(self, address: Address, store: Store, deadline: Deadline) -> None:
        self._address = address
        self._store = store
        self._deadline = deadline
        self._web = Web(deadline)
        self._token = address.credentials.token
        self._uses_oauth = bool(address.credentials.client_id)
        self._takes_batches = True
        self._answered_ahead: list[tuple[Call, Any]] = []  # Each call, with its JSON-RPC reply

    def call_tool(self, name: str, arguments: dict[str, Any]) -> Any:
        """Return the value of a tool call. An error never holds the token, though a server may echo it."""
        try:
            return replies.of_tool(self._result_of(Call(name, arguments)), arguments)
        except BrainError as error:
            if self._token:
                error.args = (str(error).replace(self._token, "[token]"),)
            raise

    def _result_of(self, call: Call) -> dict[str, Any]:
        """Return a call's result. A reply that came ahead is used once, and only if no other call came between."""
        for place, (asked, reply) in enumerate(self._answered_ahead):
            if asked == call:
                del self._answered_ahead[place]
                return replies.of_rpc(reply)
        self._answered_ahead = []
        return self.request("tools/call", _parameters(call))

    def ask_ahead(self, calls: Sequence[Call]) -> None:
        """Send calls that change nothing as one JSON-RPC batch, and keep their replies for `call_tool`.

        gbrain spends as long on taking a request as on reading a page. Not every MCP server takes batches, so
        after one that fails each call goes alone, and reports its own error.
        """
        self._answered_ahead = []
        if len(calls) < 2 or not self._takes_batches:
            return
        batch = [_message(number, "tools/call", _parameters(call)) for number, call in enumerate(calls, 1)]
        try:
            with self._deadline.within(
                self._deadline.left / 3
            ):  # One call that hangs must not cost the others
                messages = _messages_in(self._send(batch))
        except Throttled:
            raise
        except BrainError:
            messages = []
        for number, call in enumerate(calls, 1):
            self._answered_ahead += [(call, reply) for reply in messages if replies.answers(reply, number)][
                :1
            ]
        self._takes_batches = bool(self._answered_ahead)

    def request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        """Send a JSON-RPC request, and return its result."""
        response = self._send(_message(_REQUEST_ID, method, params))
        if _is_event_stream(response):
            return replies.of_event_stream(response.body, _REQUEST_ID)
        return replies.of_rpc(replies.parse(response.body))

    def _send(self, message: Any) -> Response:
        """Post a request or a batch with a valid token. Raises unless the status is 200."""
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
        return response

    def _renew_token(self) -> None:
        self._token = oauth.token(self._address.credentials, self._web, self._store, refused=self._token)

    def _post(self, message: Any) -> Response:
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


def _message(number: int, method: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def _parameters(call: Call) -> dict[str, Any]:
    return {"name": call.operation, "arguments": call.arguments}


def _is_event_stream(response: Response) -> bool:
    return "text/event-stream" in response.headers.get("content-type", "")


def _messages_in(response: Response) -> list[Any]:
    """Return the messages in the response to a batch, which come in any order."""
    if _is_event_stream(response):
        return list(replies.events(response.body))
    messages = replies.parse(response.body)
    return messages if isinstance(messages, list) else []
