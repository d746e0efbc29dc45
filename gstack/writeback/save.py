"""A save: on disk first, then to the brain, then whatever was waiting."""

from typing import NamedTuple

from gstack.brain.address import Address
from gstack.brain.errors import Locked
from gstack.catalog import Skill
from gstack.errors import UsageError
from gstack.store.entries import Entry
from gstack.text import one_line, slugify
from gstack.writeback import outbox, plan, runs, secrets
from gstack.writeback.delivery import Delivery
from gstack.writeback.outcome import Outcome
from gstack.writeback.session import Session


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
    options = {
        "tags": [request.skill.tag, slugify(feature), *(_name("--tag", tag) for tag in request.tags)],
        "people": [_name("--person", name) for name in request.people],
        "orgs": [_name("--org", name) for name in request.orgs],
        "related": [_name("--related", related).strip("[]").lower() for related in request.related],
    }
    entry = session.new_entry(
        address, request.source, slug, f"{request.skill.title}: {feature}", feature, options
    )
    entry.skill = request.skill.name
    session.in_flight.claim(entry)
    with session.store.transaction():
        entry.run = runs.for_save(session, entry.skill).id
        session.commit(entry, request.source.text)
    return entry


def _name(option: str, value: str) -> str:
    name = one_line(value)
    if not name or len(name) > plan.MAX_NAME:
        raise UsageError(f"{option} takes 1 to {plan.MAX_NAME} characters. Give a short name.")
    return name


def deliver(session: Session, address: Address, entry: Entry) -> Outcome:
    delivery = Delivery(session, address, entry)
    if delivery.cleared():
        with delivery.recorded():
            earlier = [older for older in session.entries.versions(entry) if older.saved_at < entry.saved_at]
            if not session.in_flight.wait_for(earlier, session.deadline):
                raise Locked("An earlier save of this page is still running.")
            session.take_turn(address)
            delivery.run()
            if entry.status == "verified":
                delivery.outcome.notes += outbox.send_along(session, address)
    return delivery.outcome
