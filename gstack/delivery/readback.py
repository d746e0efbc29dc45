"""Saved means read back."""

from gstack.brain.protocol import Brain
from gstack.delivery import sections
from gstack.page import STAMP, Page


class Mismatch(Exception):
    """The brain answered, but not with the page that was sent."""


def read_back(brain: Brain, sent: Page) -> Page:
    """Return the page as the brain has it. Raise Mismatch unless that is the page that was sent."""
    got = brain.get(sent.slug)
    if got is None or (got.partial and _differences(sent, got, brain.source)):
        got = brain.get_whole(sent.slug)  # A quick read misses private pages and cuts tables out
    if got is None:
        raise Mismatch(f"The brain took the write, but has no page {sent.slug} in the source {brain.source}.")
    if differences := _differences(sent, got, brain.source, tables_cut=got.partial):
        raise Mismatch(f"The page came back with {' and '.join(differences)}.")
    return got


def _differences(sent: Page, got: Page, source: str, *, tables_cut: bool = False) -> list[str]:
    """Name each way in which the page that came back differs, beyond what gbrain does to every page."""
    differences = []
    if got.slug != sent.slug:
        differences.append(f"the slug {got.slug}")
    if source and got.source != source:
        differences.append(f"the source '{got.source}', not '{source}'")
    if got.title != sent.title:
        differences.append("another title")
    if not set(sent.tags) <= set(got.tags):
        differences.append("tags missing")
    if not _has_same_text(sent, got, tables_cut=tables_cut):
        differences.append("other text")
    if got.private != sent.private:
        differences.append("another visibility")
    if got.header.get(STAMP) != sent.header.get(STAMP):
        differences.append("another stamp")
    return differences


def _has_same_text(sent: Page, got: Page, *, tables_cut: bool) -> bool:
    if got.text == sent.text:
        return True
    wanted = list(sections.of(sent))
    found = [got.body, got.timeline]
    if tables_cut and sections.tables(sent.text):
        return list(map(sections.without_tables, wanted)) == list(map(sections.without_tables, found))
    return wanted == found
