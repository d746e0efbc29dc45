"""Writing the built-in brain out as Markdown, which an import takes to another brain."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from gstack import files, plan, secrets
from gstack.delivery import stamp
from gstack.errors import GstackError
from gstack.page import Page
from gstack.store import db
from gstack.store.entries import Entries
from gstack.store.pages import Pages
from gstack.workspace import privacy, stale
from gstack.workspace.scope import is_private


class Written(StrEnum):
    EXPORTED = "exported"
    UNCHANGED = "unchanged"
    FAILED = "failed"  # The file holds other text, and was left alone


class Exported(NamedTuple):
    file: Path
    slug: str
    status: Written


def export(folder: Path) -> list[Exported]:
    """Write every project's pages into a folder, but for imports that a later save took the place of."""
    results = []
    with db.opened("read") as store:
        entries = Entries(store)
        for page in Pages(store, "builtin").all():
            writer = entries.get(page.stamped("entry"))
            if stale.is_outdated_import(entries, writer):
                continue
            if privacy.by_file(writer):
                page = page.made_private()
            file = folder / f"{page.slug}.md"
            results.append(Exported(file, page.slug, _write(page, file)))
    return results


def _write(page: Page, file: Path) -> Written:
    """Write one page. One that is private, or holds a credential, is for the user's eyes alone."""
    text = page.markdown()
    is_for_user_alone = is_private(page) or bool(secrets.scan(text))
    if file.exists():
        is_unchanged = file.read_bytes() == text.encode()
        if not is_unchanged and not _is_untouched_export(file, page):
            return Written.FAILED
        if is_for_user_alone:  # An earlier export's mode would be kept
            file.chmod(0o600)
        if is_unchanged:
            return Written.UNCHANGED
    files.write_atomic(file, text, 0o600 if is_for_user_alone else 0o666)
    return Written.EXPORTED


def _is_untouched_export(file: Path, page: Page) -> bool:
    """Tell whether a file is just what an export of an earlier version of this page wrote."""
    try:
        old = plan.parse(files.read_text(file))
    except GstackError:
        return False
    header = {key: value for key, value in old.header.items() if key not in ("title", "tags")}
    copy = Page(page.slug, old.title, tuple(old.tags), old.body, header)
    is_same_page = all(copy.stamped(key) == page.stamped(key) for key in ("project", "feature"))
    return is_same_page and stamp.untouched(copy) and copy.markdown().encode() == file.read_bytes()
