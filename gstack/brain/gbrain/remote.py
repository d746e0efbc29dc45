"""The route to a gbrain behind a URL: MCP over HTTP."""

import contextlib
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import httpx
from httpx_sse import EventSource

from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Garbled, Locked, Rejected
from gstack.brain.gbrain import locate, oauth, replies, transport
from gstack.brain.gbrain.web import Web, checked, is_loopback
from gstack.clock import Deadline
from gstack.store.db import Store

PROBE = "gstack/folder-check"


class Remote:
    can_trust = False
    resident = True

    def __init__(self, address: Address, store: Store, source: str, deadline: Deadline) -> None:
        self.source = source
        self._address = address
        self._store = store
        self._web = Web(deadline)
        self._token = address.credentials.token

    def call(self, operation: str, arguments: dict[str, Any], *, trusted: bool = False) -> Any:
        try:
            result = self._request("tools/call", {"name": operation, "arguments": arguments})
            value = replies.of_tool(result, arguments)
        except BrainError as error:
            if self._token:  # A server may echo it
                error.args = (str(error).replace(self._token, "[token]"),)
            raise
        if operation == "put_page":
            self._note_folder(arguments["slug"], value)
        return value

    def _request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = self._post(message)
        if response.status_code == 401 and self._address.credentials.client_id:
            response = self._post(message, stale=self._token)
        if response.status_code == 401:
            cause = "refused the token" if self._token else "needs a token"
            raise Rejected(f"gbrain {cause} (HTTP 401). Set {locate.TOKEN} to one from `gbrain auth create`.")
        if response.status_code != 200:
            raise Rejected(
                f"{self._address.label} answers HTTP {response.status_code}. Check the URL and its rights."
            )
        if "text/event-stream" not in response.headers["content-type"]:
            return replies.of_rpc(replies.parse(response.content))
        for event in EventSource(response).iter_sse():
            reply = replies.parse(event.data) if event.data else None
            if isinstance(reply, dict) and reply.get("id") == 1 and "method" not in reply:
                return replies.of_rpc(reply)
        raise Garbled("gbrain's event stream ended without a reply.")

    def _post(self, message: dict[str, Any], stale: str = "") -> httpx.Response:
        url = checked(self._address.url)
        if self._address.credentials.client_id and self._token == stale:
            self._token = oauth.token(self._address.credentials, self._web, self._store, stale=stale)
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Rejected(f"The token holds a space or a character that is not ASCII. Check {locate.TOKEN}.")
        headers = {"Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token else {}
        return self._web.request("POST", url, json=message, headers=headers)

    @cached_property
    def _tools(self) -> Any:
        tools = self._request("tools/list", {}).get("tools")
        if isinstance(tools, list) and len(tools) == 1 and "gbrain_status" in str(tools):
            raise Locked("This gbrain server has no brain open: another process holds it.")
        return tools

    def put_parameters(self) -> set[str]:
        return transport.put_parameters(self._tools)

    def check(self) -> None:
        self._folders()

    def _folders(self) -> dict[str, str]:
        listed = self._if_allowed("sources_list", {})
        return transport.sources(listed, self.source) if listed else {}

    def _if_allowed(self, operation: str, arguments: dict[str, Any]) -> Any:
        """None where the surface or the grant lacks the tool. A bad token still raises."""
        self.put_parameters()
        with contextlib.suppress(Rejected):
            return self.call(operation, arguments)
        return None

    def settle(self) -> None:
        written = self._written_source()
        if self.source and self.source != written:
            raise Rejected(
                f"The credential writes to the source '{written}', not '{self.source}'. "
                f"Use one from `gbrain auth register-client NAME --source {self.source}`."
            )
        self.source = written

    def folder(self) -> Path | None:
        if not is_loopback(checked(self._address.url)) or transport.has_revisions(self):
            return None
        if own := self._folders().get(self.source):
            return Path(own)
        if not self._store.recall(self._folder_key) and transport.has_repo(self):
            # Only a put's receipt names `sync.repo_path`, so a page of our own goes first, once.
            self.call("put_page", {"slug": PROBE, "content": "Finds this brain's folder. Safe to delete."})
            self._if_allowed("delete_page", {"slug": PROBE})
            if found := self._store.recall(self._folder_key):
                with contextlib.suppress(OSError):
                    Path(found, f"{PROBE}.md").unlink(missing_ok=True)
                    Path(found, PROBE).parent.rmdir()
        known = self._store.recall(self._folder_key)
        return Path(known) if known else None

    @property
    def _folder_key(self) -> str:
        return f"folder {self._address.key} {self.source}"

    def _note_folder(self, slug: str, receipt: Any) -> None:
        written = receipt.get("write_through") if isinstance(receipt, dict) else None
        path = str(written.get("path")) if isinstance(written, dict) else ""
        folder = path.removesuffix(f"/{slug}.md")
        if folder != path and folder != self._store.recall(self._folder_key):
            self._store.remember(self._folder_key, folder)

    def _written_source(self) -> str:
        identity = self._if_allowed("whoami", {})
        if isinstance(identity, dict) and identity.get("source_id"):
            return str(identity["source_id"])
        # For a static token only this refusal names it.
        try:
            self.call("add_link", {"from": transport.NOWHERE, "to": transport.NOWHERE})
        except Rejected as error:
            if named := re.search(rf"\(source=({locate.ID})\)", str(error)):
                return named[1]
        return "default"

    def close(self) -> None:
        self._web.close()
