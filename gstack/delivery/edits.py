"""Whether a save would undo what somebody changed in the brain's page."""

from gstack import plan
from gstack.delivery import draft, sections, stamp
from gstack.page import Page
from gstack.store.entries import Entries, Entry


def are_taken_in(edited: Page, entry: Entry, entries: Entries) -> bool:
    """Tell whether an entry has every line that was added to the page, and none that was taken out of it.

    The user has then copied the edit into their file, and saving it loses nothing. The answer is no
    where the store lacks the text as it was before the edit, or the edit touched the links or the timeline.
    """
    writer = entries.get(edited.stamped("entry"))
    if writer is None or not stamp.has_our_timeline_and_tables(edited):
        return False
    written = draft.page(writer, plan.parse(entries.text(writer)), draft.related_in(edited.text))
    if written.stamped("digest") != edited.stamped("digest"):
        return False
    before, theirs, ours = _lines(written), _lines(edited), _lines(draft.stored_page(entries, entry))
    added = _lacking(theirs, before)
    removed = _lacking(before, theirs)
    return added.isdisjoint(_lacking(theirs, ours)) and removed <= _lacking(before, ours)


def _lines(page: Page) -> list[str]:
    return [page.title, *draft.own_lines(sections.of(page).main)]


def _lacking(lines: list[str], other: list[str]) -> set[int]:
    """Return the indexes of the lines that the other text does not have in that order."""
    import difflib

    lacking = set(range(len(lines)))
    for start, _, length in difflib.SequenceMatcher(None, lines, other).get_matching_blocks():
        lacking.difference_update(range(start, start + length))
    return lacking
