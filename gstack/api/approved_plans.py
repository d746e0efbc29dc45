"""Keeping the plans that users approve in a host's plan mode.

`keep` takes a plan as far as the outbox, and asks no brain. `deliver` does the rest, in a process of its own.
"""

import contextlib
import io
import re
import time
from pathlib import Path

from gstack import clock, config, files, plan, repository_settings, secrets
from gstack.api import approval_spool, plan_files, save
from gstack.api.approval_spool import Approval
from gstack.catalog import Skill
from gstack.delivery import guards, ownership
from gstack.delivery.dispatcher import Dispatcher
from gstack.errors import GstackError, UsageError
from gstack.git import repository_root
from gstack.repository_settings import KeepPlans
from gstack.states import Reason, State
from gstack.store.db import StoreError
from gstack.store.entries import Entry
from gstack.text import digest, path_text, slugify
from gstack.workspace import privacy
from gstack.workspace.workspace import Options, Workspace, open_workspace

KIND = Skill(name="plan-mode", prefix="plans", title="Plan", tag="plan", weight=0.5)

SECONDS_IN_HOOK = 1  # That the user may be kept waiting for a busy store
SECONDS_DETACHED = 120
COMPARED = 50  # The project's latest saves, among which the same plan is looked for
NAME_WORDS = 8  # Of a feature that is named by the plan's opening


class NotSaved(GstackError):
    """An approved plan goes no further until the user has mended something."""


def keep(approval: Approval) -> bool:
    """Store an approved plan durably, and return whether `deliver` now has work to do."""
    fault = None
    try:
        if _where_to_keep(Path(approval.folder)) is KeepPlans.OFF:
            return False
    except GstackError as error:  # Settings that cannot be read may be mended later
        fault = error
    if len(approval.text.encode(errors="replace")) > plan.MAX_BYTES:
        raise NotSaved(f"It is over the size limit of {plan.MAX_BYTES:,} bytes.")
    try:
        approval_spool.add(approval)
    except (GstackError, OSError) as error:
        raise NotSaved(f"It could not be stored: {error}. See `gstack doctor`.") from error
    if fault:
        raise NotSaved(f"It waits until the settings are mended. {fault}") from fault
    return take_in_waiting(SECONDS_IN_HOOK) or any_left_behind()


def any_left_behind() -> bool:
    """Tell whether an approved plan has not reached the store yet."""
    return bool(approval_spool.waiting())


def deliver(folder: Path) -> None:
    """Take every approved plan that still waits to its brain. What fails stays in the outbox."""
    take_in_waiting(SECONDS_DETACHED)
    options = Options(timeout=SECONDS_DETACHED, cwd=folder)
    with open_workspace("read", options) as workspace:
        if not _unsent(workspace):
            return
    with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
        sent = [outcome.entry for outcome in dispatcher.flush(_unsent(workspace))]
        works = any(entry.status is State.VERIFIED and workspace.is_current(entry) for entry in sent)
        if works and workspace.address:
            dispatcher.send_earlier(workspace.address)


def _unsent(workspace: Workspace) -> list[Entry]:
    return [
        entry
        for entry in workspace.entries.waiting()
        if entry.conversation
        and entry.status is not State.HELD
        and entry.reason is not Reason.REJECTED
        and entry.not_before <= time.time()
    ]


def _where_to_keep(folder: Path) -> KeepPlans:
    """Return `keep_plans`. If the repository's cannot be understood, it may mean `off`, so none is assumed."""
    real = folder.resolve()
    root = repository_root(real) or real
    settings = repository_settings.load(root)
    if config.stored().get("keep_plans"):
        return settings.keep_plans
    for problem in settings.problems:
        if problem.startswith("keep_plans "):
            raise GstackError(f"In {repository_settings.FILE}, {problem}")
        if problem.startswith(repository_settings.FILE) and _names_keep_plans(root):
            raise GstackError(problem)
    return settings.keep_plans


def _names_keep_plans(root: Path) -> bool:
    file = root / repository_settings.FILE
    return file.is_file() and "keep_plans" in files.read_text(file)


def take_in_waiting(seconds: float) -> bool:
    """Move the spool's plans into the store, in order. Return whether any is now to be sent."""
    if not any_left_behind():
        return False
    is_to_be_sent = False
    with contextlib.suppress(StoreError, TimeoutError), files.locked(approval_spool.folder(), seconds):
        for file in approval_spool.waiting():
            try:
                is_to_be_sent |= _take_in(approval_spool.read(file), seconds)
            except StoreError:
                raise
            except Exception:  # This one stays, and keeps no other back
                continue
            file.unlink()
    return is_to_be_sent


def _take_in(approval: Approval, seconds: float) -> bool:
    """Put one plan where the settings say. Doing so again changes nothing."""
    folder = Path(approval.folder)
    where, source = _where_to_keep(folder), _source(approval.text)
    if where is KeepPlans.OFF or source is None:
        return False
    with open_workspace("write", Options(timeout=seconds, cwd=folder)) as workspace:
        if workspace.entries.get(approval.id) or _is_saved(workspace, source):
            return False
        feature = _feature(source)
        entry = _entry(workspace, approval, source, feature)
        file = plan_files.with_same_text(workspace, source.text, approval.draft)
        if file is None and where is KeepPlans.REPO and _may_publish(workspace, source, feature, entry):
            file = plan_files.write(workspace, slugify(feature), source.text)
        if entry is None:
            return False
        if file:
            entry.file = path_text(file)
            entry.path = workspace.project.path_of(entry.file)
        return _accept(workspace, entry, source)


def _source(text: str) -> plan.Source | None:
    """Return a plan as a file would give it, or None if it is empty."""
    data = re.sub(r"\r\n?", "\n", text).replace("\0", "").removeprefix("\ufeff").encode(errors="replace")
    clean = data.decode()
    parsed = plan.parse(clean)  # A model may open with a rule that is no frontmatter
    if not parsed.body.strip():
        return None
    return plan.Source(clean, parsed, "", digest(data))


def _feature(source: plan.Source) -> str:
    """Return what the plan's heading says, or else its first words that say anything."""
    with contextlib.suppress(UsageError):
        if name := secrets.mask(plan.feature_of(source, KIND.title))[: plan.MAX_NAME].strip():
            return name
    for line in secrets.mask(source.plan.body).split("\n"):
        words = re.sub(r"^[\W\d]+|[*`]", "", line).split()[:NAME_WORDS]
        name = " ".join(words)[:80].rstrip(" .,:;")
        if name.isprintable() and plan.says_something(name, KIND.title):
            return name
    return f"Untitled {clock.day(time.time())} {source.digest[:6]}"


def _entry(workspace: Workspace, approval: Approval, source: plan.Source, feature: str) -> Entry | None:
    """Return the plan's entry, or None where the settings let no brain have it."""
    if workspace.destination is None:
        return None
    request = save.Request(io.BytesIO(), KIND.name, feature)
    entry = save.build_entry(workspace, workspace.destination, request, KIND, source)
    entry.id = approval.id
    entry.conversation = approval.conversation
    return entry


def _is_saved(workspace: Workspace, source: plan.Source) -> bool:
    """Tell whether one of the project's pages has this plan already, as when a skill has saved it."""
    latest = {}
    for entry in workspace.entries.of_projects(workspace.project.aliases)[-COMPARED:]:
        if entry.status is State.VERIFIED or entry.status.is_waiting:
            latest[entry.slug] = entry
    words = source.plan.body.split()
    return any(
        workspace.is_current(entry) and plan.parse(workspace.entries.text(entry)).body.split() == words
        for entry in latest.values()
    )


def _may_publish(workspace: Workspace, source: plan.Source, feature: str, entry: Entry | None) -> bool:
    """Tell whether a plan may lie in the repository: it has no credential, and neither it nor its page is private."""
    if source.plan.visibility == "private" or privacy.by_slug(f"{KIND.prefix}/{slugify(feature)}"):
        return False
    for version in ownership.versions(workspace.entries, entry) if entry else ():
        page = workspace.copies.get(version.slug, version.source)
        if page and page.private:
            return False
    return not secrets.scan(source.text)


def _accept(workspace: Workspace, entry: Entry, source: plan.Source) -> bool:
    """Put an entry in the outbox, and return whether it is free to go.

    A hold that needs no brain is recorded at once, so that the end of this very turn can tell of it.
    """
    address = workspace.destination
    assert address is not None
    with Dispatcher(workspace) as dispatcher:
        dispatcher.accept(entry, source.text)
        try:
            guards.check_holds(entry, source.text, source.plan, address)
        except guards.Held:
            dispatcher.send_new(entry, address)  # It stops at the same hold, before any brain is called
            return False
    return True
