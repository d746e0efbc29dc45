"""The built-in brain out as Markdown, which `import` takes to another brain."""

from collections.abc import Iterator
from pathlib import Path

from gstack import files, plan
from gstack.api.importing import Item
from gstack.brain import destination
from gstack.delivery import stamp
from gstack.errors import GstackError
from gstack.page import Page
from gstack.store.db import Store
from gstack.store.pages import Pages
from gstack.workspace import privacy


def export(store: Store, folder: Path) -> Iterator[Item]:
    """Write each page, a private one for the user alone. A file that is no untouched export is left as it is."""
    for page in Pages(store, destination.builtin().key).all():
        file, text = folder / f"{page.slug}.md", page.markdown()
        is_private = page.private or privacy.by_slug(page.slug)
        is_unchanged = file.exists() and file.read_bytes() == text.encode()
        if file.exists() and not is_unchanged and not _is_export(file, page):
            yield Item(
                file, page.slug, "failed", f"{file} holds other text and was left alone. Move it away."
            )
            continue
        if is_private and file.exists():  # An earlier export's mode would be kept
            file.chmod(0o600)
        if is_unchanged:
            yield Item(file, page.slug, "unchanged")
        else:
            files.write_atomic(file, text, 0o600 if is_private else 0o666)
            yield Item(file, page.slug, "exported")


def _is_export(file: Path, page: Page) -> bool:
    try:
        old = plan.parse(files.read_text(file))
    except GstackError:
        return False
    header = {key: value for key, value in old.header.items() if key not in ("title", "tags")}
    copy = Page(page.slug, old.title, tuple(old.tags), old.body, header)
    same_page = all(copy.stamped(key) == page.stamped(key) for key in ("project", "feature"))
    return same_page and stamp.untouched(copy) and copy.markdown().encode() == file.read_bytes()
