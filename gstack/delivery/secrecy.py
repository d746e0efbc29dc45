"""Keeping a plan private on every page that it has had or gets.

A file gets a second page when its heading, feature or skill changes, or when it is both imported and saved.
"""

from collections.abc import Iterator
from dataclasses import replace

from gstack import likeness, plan, wishes
from gstack.delivery import ownership
from gstack.states import State
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages
from gstack.text import slugify
from gstack.workspace import privacy


def is_private(entry: Entry, parsed: plan.Plan) -> bool:
    """Tell whether an entry's page is to be private, whatever the brain has at its slug."""
    return parsed.visibility == "private" or bool(entry.flags.private) or privacy.by_slug(entry.slug)


def apply(entries: Entries, entry: Entry, text: str) -> None:
    """Make a new entry private if its plan was, and hide the plan's earlier pages if it now is."""
    if entry.is_export:  # It brings the visibility that its page had
        return
    parsed = plan.parse(text)
    earlier = _saves_of_same_plan(entries, entry, parsed)
    because = [f"--tag {tag}" for tag in _private_tags(entry)]
    if earlier and not parsed.visibility and _was_private(entries, earlier[-1]):
        because.append(earlier[-1].wanted)
    entry.flags = entry.flags._replace(private=tuple(because[:1]))
    if is_private(entry, parsed):
        replaced = {version.id for version in ownership.versions(entries, entry)}
        for other in earlier:
            _hide(entries, other, entry, is_replaced=other.id in replaced)


def _private_tags(entry: Entry) -> list[str]:
    """Return the tags among the options that ask for privacy. A feature may just be called "Private"."""
    tags = set(map(str.lower, entry.flags.tags)) - {slugify(entry.feature)}
    return sorted(tags & wishes.PRIVATE_TAGS)


def _saves_of_same_plan(entries: Entries, entry: Entry, parsed: plan.Plan) -> list[Entry]:
    """Return the earlier saves of this page or this file, and private ones from before a move, oldest first."""
    saves = {other.id: other for other in ownership.versions(entries, entry) if _counts(other)}
    of_file = entries.of_file(entry.file, entry.path) if entry.file else []
    for other in filter(_counts, of_file):
        is_our_file = other.file == entry.file or bool(other.aliases & entry.aliases)
        if is_our_file and other.id not in saves:
            earlier_text = likeness.of(plan.parse(entries.text(other)).body)
            if earlier_text.overlaps(likeness.of(parsed.body)):
                saves[other.id] = other
    if not saves and not entry.imported:
        saves = {other.id: other for other in _private_copies(entries, entry, parsed)}
    return sorted(saves.values(), key=lambda other: other.position)


def _private_copies(entries: Entries, entry: Entry, parsed: plan.Plan) -> Iterator[Entry]:
    """Yield the saves of this project's private pages that have much the same text."""
    for page in Pages.private_ones(entries.store):
        writer = entries.get(page.stamped("entry"))
        if (
            writer
            and writer.aliases & entry.aliases
            and likeness.of(parsed.body).is_copy_of(likeness.of(page.text))
        ):
            yield writer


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
        entries.update(replace(earlier, flags=flags))
        return
    pages = Pages(entries.store, earlier.brain)
    page = pages.get(earlier.slug, earlier.source)
    if page is None or page.private or page.stamped("entry") != earlier.id:
        return
    pages.put(replace(page, header=page.header | {"visibility": "private"}))
    if earlier.brain_name == "gbrain" and not is_replaced:
        entries.add(replace(earlier.to_send_again(), flags=flags), entries.text(earlier))
