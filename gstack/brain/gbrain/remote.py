"""The route to a gbrain behind a URL: MCP over HTTP."""

import contextlib
import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Locked, Rejected, Unavailable
from gstack.brain.gbrain import locate, oauth, receipts, refusals, replies, repo_setting, shapes, transport
from gstack.brain.gbrain.program import Program
from gstack.brain.gbrain.web import Request, Response, Web, is_loopback, safe_url
from gstack.clock import Deadline
from gstack.store.db import Store


class Remote:
    can_trust = False
    resident = True

    def __init__(self, address: Address, store: Store, source: str, deadline: Deadline) -> None:
        self.source = source
        self._address = address
        self._store = store
        self._deadline = deadline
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
            self._note_folder(arguments["slug"], shapes.record(value))
        return value

    def _request(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        response = self._post(message)
        if response.status == 401 and self._address.credentials.client_id:
            response = self._post(message, refused=self._token)
        if response.status == 401:
            cause = "refused the token" if self._token else "needs a token"
            raise Rejected(f"gbrain {cause} (HTTP 401). Set {locate.TOKEN} to one from `gbrain auth create`.")
        if response.status != 200:
            raise Rejected(
                f"{self._address.label} answers HTTP {response.status}. Check the URL and its rights."
            )
        if "text/event-stream" in response.headers.get("content-type", ""):
            return replies.of_event_stream(response.body, message["id"])
        return replies.of_rpc(replies.parse(response.body))

    def _post(self, message: dict[str, Any], refused: str = "") -> Response:
        url = safe_url(self._address.url)
        if self._address.credentials.client_id and self._token == refused:
            self._token = oauth.token(self._address.credentials, self._web, self._store, refused=refused)
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Rejected(f"The token holds a space or a character that is not ASCII. Check {locate.TOKEN}.")
        headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        return self._web.send(Request("POST", url, headers, json.dumps(message).encode()))

    @cached_property
    def _tools(self) -> Any:
        tools = self._request("tools/list", {}).get("tools")
        if isinstance(tools, list) and len(tools) == 1 and "gbrain_status" in str(tools):
            raise Locked("This gbrain server has no brain open: another process holds it.")
        return tools

    def put_parameters(self) -> set[str]:
        return transport.put_parameters(self._tools)

    def check(self) -> None:
        self._source_folders()

    def _source_folders(self) -> dict[str, str]:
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
        # A create-only put is safe in any source, and the readback tells which one it went to.
        if not written and (self.source or not transport.has_revisions(self)):
            raise Rejected(
                "gbrain does not say which source this token writes to. "
                "Use a credential from `gbrain auth register-client`, which names its source."
            )
        if self.source and self.source != written:
            raise Rejected(
                f"The credential writes to the source '{written}', not '{self.source}'. "
                f"Use one from `gbrain auth register-client NAME --source {self.source}`."
            )
        self.source = written

    def _written_source(self) -> str:
        """Return the source that the credential writes to, or "". For a static token only a refusal names it."""
        has_revisions = transport.has_revisions(self)
        if self._address.credentials.client_id:
            return self._source_of_client() or refusals.source_of_links(self)
        try:
            source = refusals.source_of_links(self)
        except Rejected:  # As for an OAuth token that is confined to some slugs
            if source := self._source_of_client():
                return source
            raise
        source = source or self._source_of_client()
        if not source and not has_revisions:  # Later releases record each write that they refuse
            source = refusals.source_of_timeline(self)
        return source

    def _source_of_client(self) -> str:
        """Return the source that `whoami` gives, which it does for an OAuth client."""
        identity = self._if_allowed("whoami", {})
        if not isinstance(identity, dict):
            return ""
        return str(identity.get("source_id") or "")

    def may_hide(self, slug: str) -> bool:
        """Raises Rejected where the server will not say, since a put there could replace a private page."""
        answer = refusals.has_page(self, slug)
        if answer is None and self._release.startswith("0.46.") and not self._is_in_another_source(slug):
            answer = refusals.has_private_page_on_0_46(self, slug)
        if answer is None:
            raise Rejected(
                f"Without `add_link`, gstack cannot tell whether a private page is at {slug}, and a put would "
                "replace it. Start the server with `--surface full`, or upgrade gbrain to 0.51 or later."
            )
        return answer

    @cached_property
    def _release(self) -> str:
        server = shapes.record(self._request("initialize", transport.HELLO).get("serverInfo"), "version")
        return str(server["version"])

    def _is_in_another_source(self, slug: str) -> bool:
        """A public page at the same slug would mask a private one in our own source."""
        return self._if_allowed("get_page", {"slug": slug, "include_deleted": True}) is not None

    def folders(self) -> list[Path]:
        if not is_loopback(safe_url(self._address.url)) or transport.has_revisions(self):
            return []
        if known := self._source_folders().get(self.source) or self._store.recall(self._folder_key):
            return [Path(known)]
        if not refusals.may_have_repo(self):
            return []
        return [repo_setting.source_folder(repo, self.source) for repo in self._repos_of_own_brain()]

    def _repos_of_own_brain(self) -> list[str]:
        """Return the `sync.repo_path` of this machine's gbrain, which a server on loopback most likely serves."""
        own = locate.own_brain()
        if own.data_folder:
            return repo_setting.from_database_files(own.data_folder)
        try:
            repo = repo_setting.from_cli(Program(own, self._store, Path.home(), self._deadline))
        except Unavailable:  # Then the server is not this gbrain
            return []
        return [repo] if repo else []

    @property
    def _folder_key(self) -> str:
        return f"folder {self._address.key} {self.source}"

    def _note_folder(self, slug: str, receipt: dict[str, Any]) -> None:
        """Remember the folder that a put's receipt names, for the looks of later commands."""
        path = receipts.written_file(receipt)
        folder = path.removesuffix(f"/{slug}.md")
        if folder != path and folder != self._store.recall(self._folder_key):
            self._store.remember(self._folder_key, folder)

    def close(self) -> None:
        self._web.close()
