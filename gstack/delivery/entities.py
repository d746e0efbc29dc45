"""Pages for the people and organizations that a plan names."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from gstack.brain.protocol import Brain, Receipt
from gstack.delivery import placement, stamp
from gstack.delivery.readback import read_back
from gstack.page import STUBS, Page
from gstack.store.entries import Flags
from gstack.text import digest, fold, identity, slugify
from gstack.workspace import privacy
from gstack.workspace.scope import Scope

_LETTER = "[0-9a-z\u00df-\u024f\u0370-\u052f]"  # Of the scripts that put spaces between words


class Kind(NamedTuple):
    tag: str
    gbrain_type: str


PERSON = Kind("person", "person")
ORGANIZATION = Kind("organization", "company")


class EntityState(StrEnum):
    CREATED = "created"
    REUSED = "reused"
    NOT_IN_PLAN = "not-in-plan"
    AMBIGUOUS = "ambiguous"
    SKIPPED = "skipped"
    FAILED = "failed"


class Entity(NamedTuple):
    name: str
    slug: str | None
    status: EntityState
    note: str = ""


def named_by(flags: Flags) -> list[tuple[str, Kind]]:
    """Return each name once, with its kind."""
    names: dict[str, tuple[str, Kind]] = {}
    for given, kind in ((flags.people, PERSON), (flags.orgs, ORGANIZATION)):
        for name in given:
            names.setdefault(identity(name), (name, kind))
    return list(names.values())


def occurs(name: str, folded_text: str) -> bool:
    """Tell whether a name is in a text as whole words, whatever the case, accents, emphasis and line breaks."""
    folded = fold(name).replace("’", "'")
    pattern = r"[\s*_>]+".join(re.escape(word) for word in folded.split()).replace("'", "['’]")
    if re.match(_LETTER, folded[:1]):
        pattern = f"(?<!{_LETTER}){pattern}"
    if re.match(_LETTER, folded[-1:]):
        pattern = f"{pattern}(?!{_LETTER})"
    return bool(re.search(pattern, folded_text))


def resolve(
    brain: Brain, name: str, kind: Kind, scope: Scope, after_put: Callable[[Page, Receipt], None]
) -> Entity:
    """Reuse the page that bears a name, or make a stub. A look-up that fails raises, so nothing is made on a guess.

    `after_put` gets the stub and its receipt at once, since the readback may fail.
    """
    found = [slug for slug in brain.named(name) if _may_link(brain, slug, scope)]
    real_pages = [slug for slug in found if not slug.startswith(STUBS)]
    found = real_pages or found
    if len(found) > 1:
        note = f"'{name}' fits {' and '.join(found)}, so neither is linked."
        return Entity(name, None, EntityState.AMBIGUOUS, note)
    if found:
        return Entity(name, found[0], EntityState.REUSED)
    place = _place_for_stub(brain, name)
    if place.is_free:
        stub = _stub(place.slug, name, kind)
        after_put(stub, brain.put(stub, place.page))
        read_back(brain, stub)
        return Entity(name, place.slug, EntityState.CREATED)
    if place.page and not place.page.private and not place.page.deleted_at:
        return Entity(name, place.slug, EntityState.REUSED)
    note = f"No stub for '{name}': its slug is taken by a page that cannot be linked."
    return Entity(name, None, EntityState.SKIPPED, note)


def _may_link(brain: Brain, slug: str, scope: Scope) -> bool:
    """Tell whether a page that bears the name is in scope. Another project may have imported one."""
    if slug.startswith(STUBS):
        return not privacy.by_slug(slug)
    page = brain.get(slug)
    return page is not None and scope.may_search(page)


def _place_for_stub(brain: Brain, name: str) -> placement.Place:
    """Return the name's slug, or one beside it if we made that stub for a name that differs in accents or symbols."""
    slug = STUBS + slugify(name)
    place = placement.look(brain, slug)
    made_for = place.page.stamped("feature") if place.page else ""
    if made_for and identity(made_for) != identity(name):
        return placement.look(brain, f"{slug}-{digest(identity(name), 6)}")
    return place


def _stub(slug: str, name: str, kind: Kind) -> Page:
    page = Page(slug, name, ("entity", kind.tag), f"# {name}\n\nNamed in a plan.", {"type": kind.gbrain_type})
    return stamp.stamped(page, feature=name)
