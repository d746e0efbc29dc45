"""Keeping a plan private on every page that it has had or gets.

A file gets a second page when its heading, feature or skill changes, or when it is both imported and saved.
"""

import functools
from collections.abc import Iterator
from dataclasses import replace

from gstack import likeness, plan, wishes
from gstack.likeness import Likeness
from gstack.states import State
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages
from gstack.text import slugify
from gstack.workspace import privacy


def is_private(entry: Entry, parsed: plan.Plan) -> bool:
    """Tell whether an entry's page is to be private, whatever the brain has at its slug."""
    return parsed.visibility == "private" or bool(entry.flags.private) or privacy.by_slug(entry.slug)


def apply(entries: Entries, entry: Entry, text: str, versions: list[Entry]) -> None:
    """Make a new entry private if its plan was, and hide the plan's earlier pages if it now is.

    `versions` are the other saves of the entry's own page.
    """
    if entry.is_export:  # It brings the visibility that its page had
        return
    parsed = plan.parse(text)
    earlier = _saves_of_same_plan(entries, entry, parsed, versions)
    because: tuple[str, ...] = ()
    if tags := _private_tags(entry):
        because = (f"--tag {tags[0]}",)
    elif earlier and not parsed.visibility and _was_private(entries, earlier[-1]):
        because = (earlier[-1].wanted,)
    entry.flags = entry.flags._replace(private=because)
    if is_private(entry, parsed):
        replaced = {version.id for version in versions}
        for other in earlier:
            _hide(entries, other, entry, is_replaced=other.id in replaced)


def _private_tags(entry: Entry) -> list[str]:
    """Return the tags among the options that ask for privacy. A feature may just be called "Private"."""
    tags = set(map(str.lower, entry.flags.tags)) - {slugify(entry.feature)}
    return sorted(tags & wishes.PRIVATE_TAGS)


def _saves_of_same_plan(
    entries: Entries, entry: Entry, parsed: plan.Plan, versions: list[Entry]
) -> list[Entry]:
    """Return the earlier saves of this page or this file, and private ones from before a move, oldest first."""
    own_text = functools.cache(
        lambda: likeness.of(parsed.body)
    )  # Most saves have nothing to be compared with
    saves = {other.id: other for other in versions if _counts(other)}
    of_file = entries.of_file(entry.file, entry.path) if entry.file else []
    for other in filter(_counts, of_file):
        is_our_file = other.file == entry.file or bool(other.aliases & entry.aliases)
        if is_our_file and other.id not in saves:
            earlier_text = likeness.of(plan.parse(entries.text(other)).body)
            if earlier_text.overlaps(own_text()):
                saves[other.id] = other
    if not saves and not entry.imported:
        for writer, private_text in _private_saves(entries, entry):
            if own_text().is_copy_of(private_text):
                saves[writer.id] = writer
    return sorted(saves.values(), key=lambda other: other.position)


def _private_saves(entries: Entries, entry: Entry) -> Iterator[tuple[Entry, Likeness]]:
    """Yield the save that wrote each of this project's private pages, with the page's text."""
    for page in Pages.private_ones(entries.store):
        writer = entries.get(page.stamped("entry"))
        if writer and writer.aliases & entry.aliases:
            yield writer, likeness.of(page.text)


def _counts(entry: Entry) -> bool:
    return entry.status is State.VERIFIED or entry.status.is_waiting


def _was_private(entries: Entries, entry: Entry) -> bool:
    copy = Pages(entries.store, entry.brain).get(entry.slug, entry.source)
    if copy and copy.stamped("entry") == entry.id and copy.private:
        return True
    return is_private(entry, plan.parse(entries.text(entry)))


def _hide(entries: Entries, earlier: Entry, entry: Entry, *, is_replaced: bool) -> None:
    """Make an earlier save private. In gbrain that takes another save, unless the new entry replaces its page."""
    flags = earlier.flags._replace(private=(entry.wanted,))
    if earlier.status.is_waiting:
        earlier.flags = flags  # In place, since the caller may store this version again
        entries.update(earlier)
        return
    pages = Pages(entries.store, earlier.brain)
    page = pages.get(earlier.slug, earlier.source)
    if page is None or page.private or page.stamped("entry") != earlier.id:
        return
    pages.put(page.made_private())
    if earlier.brain_name == "gbrain" and not is_replaced:
        entries.add(replace(earlier.to_send_again(), flags=flags), entries.text(earlier))
