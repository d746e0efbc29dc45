"""A save: on disk first, then to the brain, then whatever was waiting."""

from typing import NamedTuple

from gstack import plan, secrets
from gstack.api import outbox, runs
from gstack.brain.address import Address
from gstack.brain.errors import Locked
from gstack.catalog import Skill
from gstack.delivery import guards, ownership
from gstack.delivery.delivery import Delivery
from gstack.delivery.outcome import Outcome
from gstack.errors import UsageError
from gstack.store.entries import Entry
from gstack.text import one_line, slugify
from gstack.workspace.workspace import Session


class Request(NamedTuple):
    source: plan.Source
    skill: Skill
    feature: str | None = None
    people: tuple[str, ...] = ()
    orgs: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


def accept(session: Session, address: Address, request: Request) -> Entry:
    """Commits the plan to the store."""
    given = (
        request.feature
        if request.feature is not None
        else plan.feature_of(request.source, request.skill.title)
    )
    # Titles and slugs are printed, so a credential never becomes part of one.
    feature = secrets.mask(_name("--feature", given))
    slug = f"{request.skill.prefix}/{slugify(feature)}"
    withheld: list[str] = []

    def names(option: str, values: tuple[str, ...]) -> list[str]:
        """Return the option's values. One that holds a credential is never stored, only the fact."""
        clean = [_name(option, value) for value in values if not secrets.scan(value)]
        if len(clean) < len(values):
            withheld.append(option)
        return clean

    options = {
        "tags": [request.skill.tag, slugify(feature), *names("--tag", request.tags)],
        "people": names("--person", request.people),
        "orgs": names("--org", request.orgs),
        "related": [slug.strip("[]").lower() for slug in names("--related", request.related)],
    }
    if withheld:
        options[guards.WITHHELD] = withheld
    entry = session.new_entry(
        address, request.source, slug, f"{request.skill.title}: {feature}", feature, options
    )
    entry.skill = request.skill.name
    entry.path = entry.path or _path_with_same_text(session, entry)
    session.in_flight.claim(entry)
    with session.store.transaction():
        entry.run = runs.for_save(session, entry.skill).id
        session.commit(entry, request.source.text)
    return entry


def _path_with_same_text(session: Session, entry: Entry) -> str:
    """Return the saved file that now holds this very text, as after `cat FILE | gstack save -`."""
    for other in reversed(session.entries.namesakes(entry)):
        file = session.project.worktree / other.path
        if other.path and file.is_file() and runs.file_digest(file) == entry.digest:
            return other.path
    return ""


def _name(option: str, value: str) -> str:
    name = one_line(value)
    if not name or len(name) > plan.MAX_NAME:
        raise UsageError(f"{option} takes 1 to {plan.MAX_NAME} characters. Give a short name.")
    return name


def deliver(session: Session, address: Address, entry: Entry) -> Outcome:
    delivery = Delivery(session, address, entry)
    if delivery.cleared():
        with delivery.recorded():
            versions = ownership.versions(session.entries, entry)
            earlier = [older for older in versions if older.position < entry.position]
            if not session.in_flight.wait_for(earlier, session.deadline):
                raise Locked("An earlier save of this page is still running.")
            session.take_turn(address)
            delivery.run()
            if delivery.outcome.entry.status == "verified":
                delivery.outcome.notes += outbox.send_along(session, address)
    return delivery.outcome
