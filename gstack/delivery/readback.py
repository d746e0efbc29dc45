"""Saved means read back."""

from gstack.brain.protocol import Brain
from gstack.delivery import sections
from gstack.page import STAMP, Page


class Mismatch(Exception):
    """The brain answered, but not with the page that was sent."""


def read_back(brain: Brain, sent: Page) -> Page:
    """The page as the brain has it, if that is the page that was sent."""
    got = brain.get(sent.slug)
    if got is None or (got.partial and _differences(sent, got, brain.source)):
        got = brain.get_whole(sent.slug)
    if got is None:
        raise Mismatch(f"The brain took the write, but has no page {sent.slug} in the source {brain.source}.")
    if differences := _differences(sent, got, brain.source, tables_cut=got.partial):
        raise Mismatch(f"The page came back with {' and '.join(differences)}.")
    return got


def _differences(sent: Page, got: Page, source: str, *, tables_cut: bool = False) -> list[str]:
    wanted, found = list(sections.of(sent)), [got.body, got.timeline]
    if tables_cut and sections.tables(sent.text):
        wanted, found = ([sections.without_tables(text) for text in texts] for texts in (wanted, found))
    checks = {
        f"the slug {got.slug}": got.slug == sent.slug,
        f"the source '{got.source}', not '{source}'": not source or got.source == source,
        "another title": got.title == sent.title,
        "tags missing": set(sent.tags) <= set(got.tags),
        "other text": got.text == sent.text or found == wanted,
        "another visibility": got.private == sent.private,
        "another stamp": got.header.get(STAMP) == sent.header.get(STAMP),
    }
    return [difference for difference, same in checks.items() if not same]
