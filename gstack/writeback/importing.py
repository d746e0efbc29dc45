"""Markdown in, guarded and read back like a save."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack import clock
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Locked
from gstack.errors import GstackError, UsageError
from gstack.page import STAMP, STUBS, Page
from gstack.store.entries import Entry
from gstack.text import digest, fold, one_line, slugify
from gstack.writeback import outbox, plan, privacy, runs, secrets, stamp
from gstack.writeback.session import Session

SUFFIXES = (".md", ".markdown", ".mdx")
DEFAULT_PREFIX = "imported"
BATCH = 50


class Item(NamedTuple):
    file: Path
    slug: str
    status: str = ""  # An entry's, or unchanged or failed
    detail: str = ""
    entry: Entry | None = None
    replaced: bool = False

    def document(self) -> dict[str, Any]:
        fields = {"file": str(self.file), "slug": self.slug, "status": self.status, "detail": self.detail}
        entry = {"entry": self.entry and self.entry.id, "reason": (self.entry and self.entry.reason) or None}
        return fields | entry | {"replaced": self.replaced}


def gather(paths: list[Path], prefix: str | None) -> list[Item]:
    """Each file with its slug: the path below its folder, or its stem. Hidden files and folders are left out."""
    found: dict[Path, Item] = {}
    for path in paths:
        if not path.exists():
            raise GstackError(f"{path} does not exist. Check the path.")
        below = [file.relative_to(path) for file in sorted(path.rglob("*")) if _is_markdown(file, path)]
        root, names = (path, below) if path.is_dir() else (path.parent, [Path(path.name)])
        above = [*filter(None, (prefix or _private_folder(root)).split("/"))]
        for name in names:
            file, folders = root / name, [*above, *name.parent.parts] or [DEFAULT_PREFIX]
            found.setdefault(file.resolve(), Item(file, "/".join(map(_segment, [*folders, name.stem]))))
    if not found:
        raise UsageError(f"No Markdown file is in {paths[0].absolute()}. Name files, or a folder of them.")
    return list(found.values())


def _private_folder(root: Path) -> str:
    """A folder such as `journal` keeps its name, which is what keeps its pages out of searches."""
    name = root.absolute().name
    return name if privacy.by_slug(f"{name}/") else ""


def _is_markdown(file: Path, root: Path) -> bool:
    """A link out of the folder may lead to anything, so it is imported only by name."""
    hidden = any(part.startswith(".") or part == "node_modules" for part in file.relative_to(root).parts)
    inside = file.suffix.lower() in SUFFIXES and file.resolve().is_relative_to(root.resolve())
    return inside and not hidden and file.is_file()


def _segment(name: str) -> str:
    plain = re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,200}", fold(name)) and not re.search(
        r"\.\.|\.mdx?$", fold(name)
    )
    return fold(name) if plain else slugify(name)


def take_in(session: Session, address: Address, items: list[Item]) -> Iterator[Item]:
    """Yields each file's result. Every file is in the store before the first is sent."""
    with contextlib.suppress(Locked):  # Each entry then records it
        session.take_turn(address)
    entries: dict[str, Item] = {}
    for item in _accepted(session, address, items):
        if item.entry:
            entries[item.entry.id] = item
        else:
            yield item
    # A link needs its target to be there first.
    queue = sorted(
        (item.entry for item in entries.values() if item.entry),
        key=lambda entry: (not entry.slug.startswith(STUBS), entry.written_at),
    )
    unlinked = []
    outcomes = outbox.flush(session, queue)
    for _ in range(0, len(queue), BATCH):
        with session.brain.batch():
            batch = list(itertools.islice(outcomes, BATCH))
        for outcome in batch:
            entry = outcome.entry
            unlinked += [outcome] if outcome.unresolved and entry.status == "verified" else []
            yield entries[entry.id]._replace(
                slug=entry.slug,
                status=entry.status,
                detail=entry.detail,
                entry=entry,
                replaced=outcome.replaced,
            )
    with contextlib.suppress(BrainError):
        for outcome in unlinked:
            session.brain.link(outcome.entry.slug, outcome.linked + outcome.unresolved)


def _accepted(session: Session, address: Address, items: list[Item]) -> list[Item]:
    results = []
    unchanged = _Unchanged(session)
    for start in range(0, len(items), BATCH):
        batch = [_read(session, address, item, unchanged) for item in items[start : start + BATCH]]
        with session.store.transaction():
            for item, source in batch:
                results.append(
                    item._replace(entry=_commit(session, address, item, source)) if source else item
                )
    return results


class _Unchanged:
    """Whether the brain still has the page that the last import of a file made."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._answers = True

    def page(self, slug: str) -> Page | None:
        try:
            return self._session.brain.get(slug) if self._answers else None
        except BrainError:
            self._answers = False
            return None


def _read(
    session: Session, address: Address, item: Item, brain: _Unchanged
) -> tuple[Item, plan.Source | None]:
    try:
        earlier = session.entries.wanting(item.slug, address.key)
        same = runs.file_digest(item.file) if earlier else ""
        for entry in reversed(earlier):
            if entry.digest == same and entry.status == "verified" and session.source in ("", entry.source):
                page = brain.page(entry.slug) or _private_copy(session, entry)
                if page and page.stamped("entry") == entry.id:
                    return item._replace(slug=entry.slug, status="unchanged"), None
                break
        with item.file.open("rb") as stream:
            source = plan.read(stream, item.file, bare=True)
    except OSError as error:
        return item._replace(status="failed", detail=f"{item.file}: {error.strerror}."), None
    except GstackError as error:
        return item._replace(status="failed", detail=str(error)), None
    if item.slug.startswith(STUBS) and STAMP in source.plan.header and brain.page(item.slug):
        return item._replace(status="unchanged"), None  # An exported stub, and the brain knows the name
    return item, source


def _private_copy(session: Session, entry: Entry) -> Page | None:
    """A quick read misses a private page."""
    copy = session.copies.get(entry.slug, entry.source)
    return copy if copy and copy.private else None


def _commit(session: Session, address: Address, item: Item, source: plan.Source) -> Entry:
    heading = "" if source.plan.title else plan.first_heading(source.plan.body)
    stem = one_line(re.sub(r"[-_]+", " ", item.file.stem)) or item.slug
    title = secrets.mask(source.plan.title or (heading if plan.says_something(heading) else stem))
    feature = _feature(session, address, item, source)
    entry = session.new_entry(address, source, item.slug, title, feature, {})
    entry.imported = True
    entry.head = ""  # The file may be far older than this commit
    exported = Page(item.slug, header=source.plan.header)
    if exported.stamped("format") == stamp.FORMAT and exported.stamped("project"):  # It stays its project's
        entry.project, entry.skill, entry.feature, entry.head = (
            one_line(exported.stamped(key)) for key in ("project", "skill", "feature", "commit")
        )
        entry.written_at = clock.parse(exported.stamped("saved_at"))
        entry.aliases = entry.aliases if entry.project in entry.aliases else frozenset({entry.project})
    session.commit(entry, source.text)
    return entry


def _feature(session: Session, address: Address, item: Item, source: plan.Source) -> str:
    """What makes two imports versions of one page. Two files that share a slug are two pages."""
    earlier = [
        e for e in session.entries.wanting(item.slug, address.key) if e.project in session.project.aliases
    ]
    if same_file := [entry for entry in earlier if entry.file == source.file]:
        return same_file[-1].feature
    name = item.slug.rpartition("/")[2]
    rivals = [entry for entry in earlier if entry.digest != source.digest and Path(entry.file).is_file()]
    return f"{name} {digest(source.file, 6)}" if rivals else name
