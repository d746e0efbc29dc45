"""Where an entry goes, and whether it may replace what is there."""

from typing import NamedTuple

from gstack import clock
from gstack.brain.errors import Rejected
from gstack.brain.protocol import Brain
from gstack.page import Page
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.text import digest, identity, slugify
from gstack.writeback import project, sections, stamp
from gstack.writeback.guards import Held, Hold


class Place(NamedTuple):
    slug: str
    copies: list[Page]  # The page that is there, and its file

    @property
    def page(self) -> Page | None:
        return next((copy for copy in self.copies if not copy.file), None)

    @property
    def live(self) -> list[Page]:
        return [copy for copy in self.copies if not copy.deleted_at and not is_blank(copy)]

    @property
    def digest(self) -> str:
        """Changes with anything that the user would be shown."""
        return digest("\0".join(f"{copy.title}\0{copy.text}\0{copy.deleted_at}" for copy in self.copies))


def is_blank(page: Page) -> bool:
    """Holds nothing but what gbrain makes up for a slug."""
    made_up = slugify(page.title) in (slugify(page.slug.rpartition("/")[2]), "untitled")
    return made_up and not (page.text.strip() or page.tags or page.hidden or page.header.keys() - {"type"})


def find(brain: Brain, entry: Entry, versions: list[Entry], copies: Pages) -> Place:
    """The slug of the last save; else the wanted one; else one beside it, if that is somebody else's."""
    known = [version.slug for version in (entry, *reversed(versions)) if version.placed]
    written = {version.slug for version in versions if version.status == "verified"}
    beside = f"{entry.wanted}-{project.short_name(entry.project)}"
    unique = f"{beside}-{digest(entry.project + identity(entry.feature), 6)}"
    for slug in dict.fromkeys([*known[:1], entry.wanted, beside, unique]):
        last = copies.get(slug, entry.source)
        # A quick read cuts tables out.
        seen = last.fingerprint if last and not sections.tables(last.text) else ""
        place = Place(slug, brain.look(slug, seen))
        if any(copy.hidden for copy in place.copies):
            if slug in written:
                raise Rejected(f"{slug} can no longer be read by this route: it may have been made private.")
        elif all(map(is_blank, place.copies)) or _is_ours(place, entry, slug in written):
            return place
    raise Rejected(
        f"{entry.wanted} and the slugs beside it belong to others. Save it under another --feature."
    )


def _is_ours(place: Place, entry: Entry, written: bool) -> bool:
    stamped = [copy for copy in place.copies if copy.stamped("project")]
    if not stamped:
        return written  # Somebody rewrote our page, stamp and all
    if not written and place.page and place.page not in stamped:
        return False
    return all(
        copy.stamped("project") in entry.aliases
        and bool(copy.stamped("skill")) == bool(entry.skill)
        and identity(copy.stamped("feature")) == identity(entry.feature)
        for copy in stamped
    )


def check(place: Place, entry: Entry) -> None:
    """Raises Held unless the page is as gstack left it before this entry, or the user approved this very text."""
    hold = _objection(place, entry)
    if hold and hold.shown not in entry.approved.values():
        raise Held(hold)


def _objection(place: Place, entry: Entry) -> Hold | None:
    moment = entry.written_at + 0.0005  # Stamps are rounded
    if any(copy.deleted_at > entry.saved_at for copy in place.copies):
        return Hold("newer", f"{place.slug} was deleted after this plan was saved.", place.digest)
    for copy in place.live:
        if clock.parse(copy.stamped("saved_at")) > moment:
            return Hold("newer", f"The brain has a newer version of {place.slug}.", place.digest)
        if not stamp.untouched(copy):
            where = f"in {copy.file}" if copy.file else "in the brain"
            return Hold("edited", f"{place.slug} was edited {where} since gstack wrote it.", place.digest)
    return None
