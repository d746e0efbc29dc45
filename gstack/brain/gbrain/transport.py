"""What the gbrain backend needs of a route to gbrain, and what the two routes share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from gstack.brain.errors import Garbled, Rejected

# The parameters of MCP's `initialize`.
HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "gstack", "version": "1"},
}


class Call(NamedTuple):
    operation: str
    arguments: dict[str, Any]


class Transport(Protocol):
    """A route to gbrain. Its CLI sees everything; a call over MCP sees no private page, and no takes table."""

    source: str  # Empty while it is unknown
    has_cli: bool

    @property
    def uses_server(self) -> bool:
        """Whether calls go over MCP to a running server. If not, each call costs a start of gbrain."""

    def call(self, operation: str, arguments: dict[str, Any], *, prefer_cli: bool = False) -> Any:
        """Run one operation, and return its value. `prefer_cli` asks for the CLI's rights, if the route has one."""

    def expect(self, calls: Sequence[Call]) -> None:
        """Say which calls come next, so that they may be sent together. None of them may change the brain."""

    def put_parameters(self) -> set[str]:
        """Return the parameters that `put_page` accepts, which tell gbrain's releases apart."""

    def check(self) -> None:
        """Raise unless gbrain answers, and has the source that was named."""

    def resolve_source(self) -> None:
        """Set `source` to where writes will go, if that can be known. Writes nothing."""

    def mirror_folders(self, *, even_if_guarded: bool = False) -> list[Path]:
        """Return where a put writes a page's file, if we can see that.

        From 0.51 gbrain guards its files, so a folder that takes a call to find is left out unless it is asked for.
        """

    def may_hide(self, slug: str) -> bool:
        """Return whether a private page may be at a slug that reads as missing. Writes nothing."""

    def close(self) -> None: ...


def page_read(slug: str, source: str, *, include_deleted: bool = False) -> Call:
    """Return the call that reads a page."""
    arguments: dict[str, Any] = {"slug": slug}
    if include_deleted:
        arguments["include_deleted"] = True
    if source:  # Without one, a read may return another source's page
        arguments["source_id"] = source
    return Call("get_page", arguments)


def put_parameters(tools: Any) -> set[str]:
    """Return the parameters of `put_page` in a list of tools, from MCP's `tools/list` or `gbrain --tools-json`."""
    if not isinstance(tools, list):
        return set()
    for tool in tools:
        if isinstance(tool, dict) and tool.get("name") == "put_page":
            schema = tool.get("inputSchema") or tool.get("schema") or {}
            return set(schema.get("properties") or tool.get("parameters") or ())
    return set()


def has_revisions(route: Transport) -> bool:
    """Return whether pages have revisions, as from 0.51. Then a put never replaces a page or file unseen."""
    return "expected_revision" in route.put_parameters()


def source_folders(listed: Any, named_source: str) -> dict[str, str]:
    """Return each listed source's folder, or "" for one that has none.

    Raises Rejected if the named source is not listed, since a server would send its writes to `default`.
    """
    try:
        folders = {str(source["id"]): str(source.get("local_path") or "") for source in listed["sources"]}
    except (LookupError, TypeError, AttributeError) as error:
        raise Garbled("gbrain's list of sources is malformed.") from error
    if named_source and named_source not in folders:
        raise Rejected(f"gbrain has no source '{named_source}'. It has: {', '.join(folders)}.")
    return folders
