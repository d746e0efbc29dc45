"""Where an entry goes, and whether it may replace what is there."""

from typing import NamedTuple

from gstack import clock
from gstack.brain.errors import Rejected
from gstack.brain.protocol import Brain
from gstack.delivery import edits, lineage, ownership, sections, stamp
from gstack.delivery.guards import Held, Hold
from gstack.page import Page
from gstack.states import Reason, State
from gstack.store.entries import NO_PROJECT, STAMP_ROUNDING, Entries, Entry
from gstack.store.pages import Pages
from gstack.text import digest, identity, slugify
from gstack.workspace import project


class Place(NamedTuple):
    """A slug, and all that a put there would replace."""

    slug: str
    copies: list[Page]  # The page that is there, and its file in gbrain's folder

    @property
    def page(self) -> Page | None:
        return next((copy for copy in self.copies if not copy.file), None)

    @property
    def live(self) -> list[Page]:
        return [copy for copy in self.copies if not copy.deleted_at and not is_blank(copy)]

    @property
    def is_free(self) -> bool:
        return all(map(is_blank, self.copies))

    @property
    def digest(self) -> str:
        """A hash that changes with anything that the user would be shown."""
        return digest("\0".join(f"{copy.title}\0{copy.text}\0{copy.deleted_at}" for copy in self.copies))


def look(brain: Brain, slug: str, seen: str = "") -> Place:
    """Return what is at a slug. If the page there was renamed, the place is its new slug."""
    place = Place(slug, brain.look(slug, seen))
    if place.page:
        return place._replace(slug=place.page.slug)
    return place


def is_blank(page: Page) -> bool:
    """Tell whether a page holds nothing but what gbrain makes up for a slug."""
    title_is_made_up = slugify(page.title) in (slugify(page.slug.rpartition("/")[2]), "untitled")
    has_content = page.text.strip() or page.tags or page.hidden or page.header.keys() - {"type"}
    return title_is_made_up and not has_content


def find(brain: Brain, entry: Entry, entries: Entries, copies: Pages) -> Place:
    """Return the place of the last save, else the wanted one, else one beside it that is nobody else's."""
    versions = ownership.versions(entries, entry)
    written = {version.slug for version in versions if version.status is State.VERIFIED}
    for slug in _candidates(entry, versions):
        place = look(brain, slug, _last_seen(copies.get(slug, entry.source)))
        if any(copy.hidden for copy in place.copies):
            if slug in written:
                raise Rejected(f"{slug} can no longer be read by this route: it may have been made private.")
        elif place.is_free or _is_ours(place, entry, entries, versions, written=slug in written):
            return place
    raise Rejected(
        f"{entry.wanted} and the slugs beside it belong to others. Save it under another --feature."
    )


def _candidates(entry: Entry, versions: list[Entry]) -> list[str]:
    """Return the slugs to try, in order."""
    placed = [version for version in (entry, *reversed(versions)) if version.placed]
    placed.sort(key=lambda version: version.path != entry.path)  # Its own file's page comes first
    beside = f"{entry.wanted}-{project.short_name(entry.project or 'global')}"
    owner = entry.project + identity(entry.feature)
    of_feature = f"{beside}-{digest(owner, 6)}"
    of_origin = f"{beside}-{digest(f'{owner}/{entry.path}/{entry.conversation}', 6)}"
    last = [version.slug for version in placed[:1]]
    return list(dict.fromkeys([*last, entry.wanted, beside, of_feature, of_origin]))


def _last_seen(copy: Page | None) -> str:
    """Return the fingerprint that lets a quick read stand for a whole one. A quick read cuts tables out."""
    if copy is None or sections.tables(copy.text):
        return ""
    return copy.fingerprint


def _is_ours(place: Place, entry: Entry, entries: Entries, versions: list[Entry], *, written: bool) -> bool:
    """Tell whether the place holds an earlier version of this entry. `written` means that we saved there before."""
    stamped = [copy for copy in place.copies if copy.stamped("format")]
    if not stamped:
        return written  # Somebody rewrote our page, stamp and all
    if not written and place.page and place.page not in stamped:
        return False
    known = {entry.id, *(version.id for version in versions)}
    return all(copy.stamped("entry") in known or _is_same_plan(copy, entry, entries) for copy in stamped)


def _is_same_plan(copy: Page, entry: Entry, entries: Entries) -> bool:
    owners = entry.aliases if entry.project else {NO_PROJECT}
    return (
        copy.stamped("project") in owners
        and bool(copy.stamped("skill")) == bool(entry.skill)
        and identity(copy.stamped("feature")) == identity(entry.feature)
        and ownership.may_replace(entry, ownership.origin_of_page(copy, entries))
    )


def check(place: Place, entry: Entry, entries: Entries) -> None:
    """Raise Held if the entry would undo somebody's change to the page, unless the user approved that very thing."""
    hold = _objection(place, entry, entries)
    approved = (entry.approved.get(Reason.EDITED), entry.approved.get(Reason.NEWER))
    if hold and hold.shown not in approved:
        raise Held(hold)


def _objection(place: Place, entry: Entry, entries: Entries) -> Hold | None:
    if any(copy.deleted_at > entry.saved_at for copy in place.copies):
        return Hold(Reason.NEWER, f"{place.slug} was deleted after this plan was saved.", place.digest)
    for copy in place.live:
        if why := _why_newer(copy, entry, entries):
            return Hold(Reason.NEWER, why, place.digest)
        if not stamp.untouched(copy) and not edits.are_taken_in(copy, entry, entries):
            where = f"in {copy.file}" if copy.file else "in the brain"
            return Hold(
                Reason.EDITED, f"{place.slug} was edited {where} since gstack wrote it.", place.digest
            )
    return None


def _why_newer(copy: Page, entry: Entry, entries: Entries) -> str:
    """Say why the brain's version should not give way to the entry, if it should not.

    Clocks can be wrong, so they decide only where neither the store's order nor git's history can.
    """
    newer = f"The brain has a newer version of {copy.slug}."
    if writer := entries.get(copy.stamped("entry")):
        return newer if writer.is_later_than(entry) else ""
    if entry.file and not entry.is_export and stamp.untouched(copy):
        if lineage.descends_from(copy, entry, entries.text(entry)):
            return ""
        return (
            f"The brain has a version of {copy.slug}, saved elsewhere, that this file does not descend from."
        )
    return newer if clock.parse(copy.stamped("saved_at")) > entry.written_at + STAMP_ROUNDING else ""
