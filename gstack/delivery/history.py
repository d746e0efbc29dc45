"""What the store keeps of versions that are no longer, or never were, the page."""

from gstack import secrets
from gstack.brain.protocol import Receipt
from gstack.delivery import ownership, stamp
from gstack.page import Page
from gstack.states import Reason, State
from gstack.store import index
from gstack.store.entries import Entries, Entry, Flags


def supersede(entries: Entries, older: Entry, newer: Entry) -> None:
    """Take a waiting version out of the outbox in favour of a newer one."""
    if older.digest == newer.digest and older.status is State.HELD:
        entries.delete(older)  # The same text again is no new version
    else:
        retire(entries, older, State.SUPERSEDED)


def retire(entries: Entries, entry: Entry, status: State) -> None:
    """Take an entry out of the outbox. Its text stays in the history, less any credential."""
    entry.status = status
    _store_without_credentials(entries, entry)


def _store_without_credentials(entries: Entries, entry: Entry) -> None:
    with entries.store.transaction():
        if Reason.SECRET not in entry.approved:
            entry.flags = Flags(*(tuple(map(secrets.mask, values)) for values in entry.flags))
            entry.file, entry.path = secrets.mask(entry.file), secrets.mask(entry.path)
            entries.set_text(entry, secrets.mask(entries.text(entry)))
        entries.update(entry)


def scrub_earlier_versions(entries: Entries, entry: Entry) -> None:
    """Take out of a page's earlier versions, and the index, a credential that a weaker scan let in."""
    for version in ownership.versions(entries, entry):
        _store_without_credentials(entries, version)
    index.scrub(entries.store.db)


def keep_unknown_texts(entries: Entries, entry: Entry, replaced: list[Page]) -> None:
    """Keep each text that an entry is about to replace and the history lacks: an edit, or another machine's save."""
    for page in {page.text.strip(): page for page in replaced}.values():
        if not (stamp.untouched(page) and entries.get(page.stamped("entry"))):
            keep_text(entries, entry, page)


def keep_text(entries: Entries, entry: Entry, page: Page) -> None:
    """Keep a page's text in the history, just before the entry that replaces it."""
    entries.add(entry.for_overwritten_text(secrets.mask(page.title)), secrets.mask(page.markdown()))


def keep_displaced(entries: Entries, entry: Entry, receipt: Receipt) -> list[str]:
    """Keep each edit that a put at the entry's slug replaced unseen, and return all that the user must be told."""
    notes = list(receipt.notes)
    for edit in receipt.displaced:
        keep_text(entries, entry, edit)
        notes.append(
            f"Somebody edited {entry.slug} just before this save replaced it. "
            f"`gstack get {entry.slug} --history` has their text."
        )
    return notes


def is_repeat(entries: Entries, entry: Entry, writer: Entry) -> bool:
    """Tell whether an entry says just what the one that wrote the page said."""
    facts = ("project", "skill", "feature", "title", "flags", "path", "conversation", "imported")
    has_same_facts = all(getattr(writer, fact) == getattr(entry, fact) for fact in facts)
    return has_same_facts and writer.status is State.VERIFIED and entries.text(writer) == entries.text(entry)


def merge_repeat(entries: Entries, entry: Entry, writer: Entry) -> None:
    """Let the entry that wrote the page stand for its repeat, since an unchanged save is no new version."""
    for fact in ("run", "position", "slug", "file", "digest", "worktree"):
        setattr(writer, fact, getattr(entry, fact))
    with entries.store.transaction():
        entries.update(writer)
        entries.delete(entry)
