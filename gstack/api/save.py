"""Saving a plan."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from gstack import catalog, files, plan, secrets
from gstack.brain.address import Address
from gstack.catalog import Skill
from gstack.delivery import draft
from gstack.delivery.dispatcher import Dispatcher
from gstack.delivery.outcome import Outcome
from gstack.errors import GstackError, UsageError
from gstack.states import Reason, State
from gstack.store.entries import Entry, Flags
from gstack.store.runs import NO_RUN, Event
from gstack.text import one_line, plural, slugify
from gstack.workspace import visible
from gstack.workspace.origins import Origins
from gstack.workspace.policy import Policy
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Request(NamedTuple):
    plan: Path | BinaryIO  # A file, or a stream such as standard input
    skill: str
    feature: str | None = None  # By default, what the plan's heading says
    flags: Flags = Flags()


class Saved(NamedTuple):
    """The plan is in the store. The outcome's entry says whether it is in the brain too."""

    outcome: Outcome
    run: Counter[Event]


class Skipped(NamedTuple):
    """The settings forbid saving."""

    reason: Reason
    why: str
    run: Counter[Event]


class SaveFailed(GstackError):
    """The message gives the cause, and says where the plan still is."""


def save(request: Request, options: Options) -> Saved | Skipped:
    """Store a plan, take it to the brain, read it back, and then send what was waiting.

    `Delivery.run` has the steps between the store and the brain.
    """
    entry = source = None
    try:
        skill = catalog.find(request.skill)
        source = _read(request.plan)
        with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
            address = workspace.destination
            if address is None:
                return _skipped(workspace, skill, workspace.policy)
            if source.file and not (allowed := Origins(workspace).policy_of(Path(source.file))).write:
                return _skipped(workspace, skill, allowed)
            new = build_entry(workspace, address, request, skill, source)
            entry = _accept(workspace, dispatcher, new, source.text)
            outcome = dispatcher.send_new(entry, address)
            if outcome.entry.status is State.VERIFIED:
                outcome.notes += _send_earlier(workspace, dispatcher, address)
            return Saved(outcome, workspace.runs.counts(entry.run))
    except UsageError:
        raise
    except (GstackError, OSError) as error:
        raise SaveFailed(f"{_cause(error)} {_where_it_is(request, source, entry)}.") from error


def _read(given: Path | BinaryIO) -> plan.Source:
    if isinstance(given, Path):
        with given.open("rb") as stream:
            return plan.read(stream, given)
    return plan.read(given, None)


def _skipped(workspace: Workspace, skill: Skill, policy: Policy) -> Skipped:
    run = workspace.runs.current(str(workspace.project.worktree), skill.name)
    reason = Reason.POLICY if workspace.address else Reason.OFF
    return Skipped(reason, policy.why, workspace.runs.counts(run.id if run else NO_RUN))


def build_entry(
    workspace: Workspace, address: Address, request: Request, skill: Skill, source: plan.Source
) -> Entry:
    """Return the entry for a plan: its slug, title, tags and links."""
    given = request.feature if request.feature is not None else plan.feature_of(source, skill.title)
    # Titles and slugs are printed, so a credential never becomes part of one.
    feature = secrets.mask(_checked_name("--feature", given))
    slug = f"{skill.prefix}/{slugify(feature)}"
    entry = draft.new_entry(
        workspace, address, source, slug=slug, title=f"{skill.title}: {feature}", feature=feature
    )
    entry.skill = skill.name
    entry.flags = _checked_flags(request.flags, [skill.tag, slugify(feature)])
    entry.path = entry.path or _path_with_same_text(workspace, entry)
    return entry


def _checked_flags(given: Flags, first_tags: list[str]) -> Flags:
    """Return the flags as they are stored. A value that holds a credential is never stored, only that fact."""
    withheld: list[str] = []

    def clean(flag: str, values: Sequence[str]) -> tuple[str, ...]:
        kept = tuple(_checked_name(flag, value) for value in values if not secrets.scan(value))
        if len(kept) < len(values):
            withheld.append(flag)
        return kept

    return Flags(
        tags=(*first_tags, *clean("--tag", given.tags)),
        people=clean("--person", given.people),
        orgs=clean("--org", given.orgs),
        related=tuple(slug.strip("[]").lower() for slug in clean("--related", given.related)),
        withheld=tuple(withheld),
    )


def _checked_name(flag: str, value: str) -> str:
    name = one_line(value)
    if not name or len(name) > plan.MAX_NAME:
        raise UsageError(f"{flag} takes 1 to {plan.MAX_NAME} characters. Give a short name.")
    return name


def _path_with_same_text(workspace: Workspace, entry: Entry) -> str:
    """Return the saved file that now holds this very text, as after `cat FILE | gstack save -`."""
    for path in {other.path for other in workspace.entries.namesakes(entry)} - {""}:
        file = workspace.project.worktree / path
        if file.is_file() and files.file_digest(file) == entry.digest:
            return path
    return ""


def _accept(workspace: Workspace, dispatcher: Dispatcher, entry: Entry, text: str) -> Entry:
    """Commit the entry to the store as a part of the current run. From here on the text cannot be lost."""
    dispatcher.claim(entry)
    with workspace.store.transaction():
        project = workspace.project
        entry.run = workspace.runs.join_or_open(project.name, str(project.worktree), entry.skill).id
        dispatcher.accept(entry, text)
    return entry


def _send_earlier(workspace: Workspace, dispatcher: Dispatcher, address: Address) -> list[str]:
    """Send what was waiting, and say what went out or was held. A failure here is no failure of this save."""
    try:
        outcomes = dispatcher.send_earlier(address)
    except (GstackError, OSError, sqlite3.Error) as error:
        return [f"The outbox could not be sent: {error}"]
    notes = []
    of_others = 0
    for entry in (outcome.entry for outcome in outcomes):
        if not visible.is_visible(workspace, entry):
            of_others += entry.status is State.VERIFIED
        elif entry.status in (State.VERIFIED, State.HELD):
            notes.append(f"From the outbox: {entry.slug} is {entry.status}.")
    if of_others:
        notes.append(f"From the outbox: {plural(of_others, 'plan')} of other projects went out.")
    return notes


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'The plan'}: {error.strerror}."
    return str(error)


def _where_it_is(request: Request, source: plan.Source | None, entry: Entry | None) -> str:
    if source is None:
        return "Nothing was saved"
    places = []
    if isinstance(request.plan, Path):
        places.append(str(request.plan))
    if entry:
        places.append(f"the outbox, as entry {entry.id}")
    if not places:
        return "Standard input was not kept: write it to a file"
    return f"The plan is still in {' and '.join(places)}"
