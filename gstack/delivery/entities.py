"""Pages for the people and organizations that a plan names."""

import re
from typing import NamedTuple

from gstack.brain.protocol import Brain
from gstack.delivery import placement, stamp
from gstack.delivery import readback as verify
from gstack.page import STUBS, Page
from gstack.store.entries import Entry
from gstack.text import digest, fold, identity, slugify
from gstack.workspace import privacy
from gstack.workspace.scope import Scope

# By option: the tag, and gbrain's type.
KINDS = {"people": ("person", "person"), "orgs": ("organization", "company")}
_LETTER = "0-9a-z\u00df-\u024f\u0370-\u052f"  # Of the scripts that put spaces between words


class Entity(NamedTuple):
    name: str
    slug: str | None
    status: str  # created, reused, not-in-plan, ambiguous, skipped or failed
    note: str = ""


def named_by(entry: Entry) -> list[tuple[str, str]]:
    """Each name once, with its kind."""
    names: dict[str, tuple[str, str]] = {}
    for kind in KINDS:
        for name in entry.options.get(kind, []):
            names.setdefault(identity(name), (name, kind))
    return list(names.values())


def occurs(name: str, folded_text: str) -> bool:
    """As whole words, whatever the case, accents, emphasis and line breaks."""
    pattern = r"[\s*_>]+".join(re.escape(word) for word in fold(name).replace("’", "'").split())
    before, after = (
        guard if re.fullmatch(f"[{_LETTER}]", end) else ""
        for guard, end in ((f"(?<![{_LETTER}])", fold(name)[:1]), (f"(?![{_LETTER}])", fold(name)[-1:]))
    )
    return bool(re.search(before + pattern.replace("'", "['’]") + after, folded_text))


def resolve(brain: Brain, name: str, kind: str, scope: Scope) -> Entity:
    """Reuses a page or makes a stub. A look-up that fails raises, so nothing is made on a guess."""
    found = [slug for slug in brain.named(name) if _may_link(brain, slug, scope)]
    found = [slug for slug in found if not slug.startswith(STUBS)] or found
    if len(found) > 1:
        return Entity(name, None, "ambiguous", f"'{name}' fits {' and '.join(found)}, so neither is linked.")
    if found:
        return Entity(name, found[0], "reused")
    slug = STUBS + slugify(name)
    place = placement.look(brain, slug)
    if (
        place.page
        and place.page.stamped("feature")
        and identity(place.page.stamped("feature")) != identity(name)
    ):
        slug += f"-{digest(identity(name), 6)}"  # Our stub for a name that differs in accents or symbols
        place = placement.look(brain, slug)
    if place.is_free:
        stub = _stub(slug, name, kind)
        brain.put(stub, place.page)
        verify.read_back(brain, stub)
        return Entity(name, slug, "created")
    if place.page and not place.page.private and not place.page.deleted_at:
        return Entity(name, place.slug, "reused")
    return Entity(
        name, None, "skipped", f"No stub for '{name}': its slug is taken by a page that cannot be linked."
    )


def _may_link(brain: Brain, slug: str, scope: Scope) -> bool:
    """Tell whether a page that bears the name is in scope. Another project may have imported one."""
    if slug.startswith(STUBS):
        return not privacy.by_slug(slug)
    page = brain.get(slug)
    return page is not None and scope.may_search(page)


def _stub(slug: str, name: str, kind: str) -> Page:
    tag, page_type = KINDS[kind]
    page = Page(slug, name, ("entity", tag), f"# {name}\n\nNamed in a plan.", {"type": page_type})
    return stamp.stamped(page, feature=name)
