"""The route to a gbrain behind a URL."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import Locked, Rejected, Unavailable
from gstack.brain.gbrain import locate, receipts, refusals, repo_setting, shapes, transport
from gstack.brain.gbrain.mcp_http import McpClient
from gstack.brain.gbrain.program import Program
from gstack.brain.gbrain.web import is_loopback, safe_url
from gstack.clock import Deadline
from gstack.store.db import Store


class Remote:
    """A `Transport` over HTTP. The credential fixes the source that it writes to, and the tools that it may call."""

    has_cli = False
    uses_server = True

    def __init__(self, address: Address, store: Store, source: str, deadline: Deadline) -> None:
        self.source = source
        self._address = address
        self._store = store
        self._deadline = deadline
        self._client = McpClient(address, store, deadline)

    def call(self, operation: str, arguments: dict[str, Any], *, prefer_cli: bool = False) -> Any:
        value = self._client.call_tool(operation, arguments)
        if operation == "put_page":
            self._remember_folder(arguments["slug"], shapes.record(value))
        return value

    def expect(self, calls: Sequence[transport.Call]) -> None:
        self._client.ask_ahead(calls)

    def _call_if_allowed(self, operation: str, arguments: dict[str, Any]) -> Any:
        """Return the operation's value, or None if gbrain refuses it, as where the surface lacks the tool."""
        self.put_parameters()  # Raises for a bad token, which must not pass for a missing tool
        try:
            return self.call(operation, arguments)
        except Rejected:
            return None

    @cached_property
    def _tools(self) -> Any:
        tools = self._client.request("tools/list", {}).get("tools")
        if isinstance(tools, list) and len(tools) == 1 and "gbrain_status" in str(tools):
            raise Locked("This gbrain server has no brain open: another process holds it.")
        return tools

    def put_parameters(self) -> set[str]:
        return transport.put_parameters(self._tools)

    def check(self) -> None:
        self._list_sources()

    def _list_sources(self) -> dict[str, str]:
        """Return each source's folder, or nothing if the credential may not list them."""
        listed = self._call_if_allowed("sources_list", {})
        return transport.source_folders(listed, self.source) if listed else {}

    def resolve_source(self) -> None:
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
        identity = self._call_if_allowed("whoami", {})
        if not isinstance(identity, dict):
            return ""
        return str(identity.get("source_id") or "")

    def may_hide(self, slug: str) -> bool:
        """Return the server's answer. If it gives none, raise Rejected: a put could replace a private page."""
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
        server = shapes.record(
            self._client.request("initialize", transport.HANDSHAKE).get("serverInfo"), "version"
        )
        return str(server["version"])

    def _is_in_another_source(self, slug: str) -> bool:
        """Return whether another source has a public page at this slug, which would mask a private one in ours."""
        return self._call_if_allowed("get_page", {"slug": slug, "include_deleted": True}) is not None

    def mirror_folders(self, *, even_if_guarded: bool = False) -> list[Path]:
        is_guarded = transport.has_revisions(self)
        if not is_loopback(safe_url(self._address.url)) or (is_guarded and not even_if_guarded):
            return []
        if known := self._list_sources().get(self.source) or self._store.recall(self._folder_key):
            return [Path(known)]
        if not is_guarded and not refusals.may_have_repo(self):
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

    def _remember_folder(self, slug: str, receipt: dict[str, Any]) -> None:
        """Remember the folder that a put's receipt names, for the looks of later commands."""
        path = receipts.written_file(receipt)
        folder = path.removesuffix(f"/{slug}.md")
        if folder != path and folder != self._store.recall(self._folder_key):
            self._store.remember(self._folder_key, folder)

    def close(self) -> None:
        self._client.close()
