"""What the gbrain backend needs of a route."""

from pathlib import Path
from typing import Any, Protocol

from gstack.brain.errors import Garbled, Rejected

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "gstack", "version": "1"},
}


class Transport(Protocol):
    source: str
    can_trust: bool  # Whether calls can be made with the rights of the local CLI

    @property
    def resident(self) -> bool:
        """Whether a further call costs no gbrain start. Such calls have remote rights."""

    def call(self, operation: str, arguments: dict[str, Any], *, trusted: bool = False) -> Any:
        """One operation. `trusted` asks for the CLI's rights, where `can_trust`."""

    def put_parameters(self) -> set[str]:
        """What `put_page` accepts, which tells the generations apart."""

    def check(self) -> None: ...

    def settle(self) -> None:
        """Settles `source`. Writes nothing."""

    def folders(self) -> list[Path]:
        """Return where gbrain may mirror the source's pages, if we can see that and it does not guard the files."""

    def may_hide(self, slug: str) -> bool:
        """Return whether a private page may be at a slug that reads as missing. Writes nothing."""

    def close(self) -> None: ...


def put_parameters(tools: Any) -> set[str]:
    """From MCP's `tools/list` or from `gbrain --tools-json`."""
    for tool in tools if isinstance(tools, list) else []:
        if isinstance(tool, dict) and tool.get("name") == "put_page":
            schema = tool.get("inputSchema") or tool.get("schema") or {}
            return set(schema.get("properties") or tool.get("parameters") or ())
    return set()


def has_revisions(route: Transport) -> bool:
    """The newer generation: its puts are create-only, and it guards a source's files itself."""
    return "expected_revision" in route.put_parameters()


def sources(listed: Any, named: str) -> dict[str, str]:
    """Each source's folder. A server sends writes for an unknown source to `default`, so one is refused here."""
    try:
        folders = {str(source["id"]): str(source.get("local_path") or "") for source in listed["sources"]}
    except (LookupError, TypeError, AttributeError) as error:
        raise Garbled("gbrain's list of sources is malformed.") from error
    if named and named not in folders:
        raise Rejected(f"gbrain has no source '{named}'. It has: {', '.join(folders)}.")
    return folders
