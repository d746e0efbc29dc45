"""Reading what gbrain says of a put. A put can succeed and store nothing, or only part."""

from typing import Any

from gstack.brain.errors import Rejected
from gstack.text import one_line

_NOT_SEARCHABLE = {
    "quarantined": "gbrain stored the page but hides it from search (quarantined): it reads like a blocked web page.",
    "embed_skip": "gbrain stored the page but does not search its body, which is over 500,000 bytes.",
}
# gbrain's other reasons to skip the file mean that the brain is set up to keep none.
_FILE_NOT_WRITTEN = {
    "repo_not_found": "the repository's folder is missing",
    "source_repo_belongs_to_other_source": "the repository belongs to another source",
    "path_escapes_source_root": "its path leads out of the repository",
    "case_insensitive_collision": "another file has the same name in another case",
    "page_not_found_after_write": "the page was gone when the file was due",
}


def require_stored(receipt: dict[str, Any], slug: str) -> None:
    """Raise Rejected unless the receipt says that the page is stored at this slug."""
    if receipt.get("error") or receipt.get("status") == "error":
        first_line = str(receipt.get("error")).splitlines()[0]
        raise Rejected(f"gbrain stored nothing: {first_line[:200]}")
    if receipt.get("status") == "duplicate" or receipt.get("slug", slug) != slug:
        raise Rejected(f"gbrain stored nothing: it takes the page for a duplicate of {receipt.get('slug')}.")


def notes(receipt: dict[str, Any]) -> list[str]:
    """Return what the user should know about a page that was stored."""
    found = []
    if note := _NOT_SEARCHABLE.get(str(receipt.get("chunk_skip_reason"))):
        found.append(note)
    file = _part(receipt, "write_through")
    if cause := file.get("error") or _FILE_NOT_WRITTEN.get(str(file.get("skipped"))):
        found.append(
            "gbrain stored the page in its database, but did not write its file in the brain's repository: "
            f"{one_line(str(cause))[:200]}. Mend that, and save again."
        )
    return found


def written_file(receipt: dict[str, Any]) -> str:
    """Return the path, on the server's machine, of the file that the put wrote, or ""."""
    file = _part(receipt, "write_through")
    if not file.get("written"):
        return ""
    return str(file.get("path", ""))


def made_edges(receipt: dict[str, Any]) -> bool:
    """Return whether the put itself turned the page's links into edges, without a fault."""
    return _part(receipt, "auto_links").get("errors") == 0


def _part(receipt: dict[str, Any], key: str) -> dict[str, Any]:
    part = receipt.get(key)
    return part if isinstance(part, dict) else {}
