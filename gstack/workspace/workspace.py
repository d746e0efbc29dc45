"""What one command works with: the store, the project, a deadline and, on first use, a brain."""

import contextlib
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from gstack import files, paths, secrets
from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import Locked, Rejected, Throttled
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.delivery import ownership
from gstack.delivery.inflight import InFlight
from gstack.plan import Source
from gstack.store import db
from gstack.store.entries import WAITING, Entries, Entry
from gstack.store.pages import Pages
from gstack.store.runs import Runs
from gstack.text import digest, path_text
from gstack.workspace import policy, project
from gstack.workspace.scope import Scope

OFF = "The setting `brain` is off. `gstack config set brain auto` turns it on."


class Session:
    def __init__(
        self,
        store: db.Store,
        cwd: Path,
        source: str | None,
        deadline: Deadline,
        *,
        all_projects: bool = False,
    ) -> None:
        self._all_projects = all_projects
        self.store = store
        self.entries = Entries(store)
        self.runs = Runs(store)
        self.in_flight = InFlight()
        self.cwd = cwd
        self.deadline = deadline
        self._source_flag = source
        self._brain: Brain | None = None
        self._brain_for: tuple[str, str, Path] | None = None
        self._held = contextlib.ExitStack()
        self._turn = ""

    @cached_property
    def project(self) -> project.Project:
        return project.identify(self.store, self.cwd)

    @cached_property
    def address(self) -> Address | None:
        """None when the user has turned the brain off."""
        return destination.choose(self.cwd)

    @cached_property
    def source(self) -> str:
        """The source that the user named; empty when gbrain's own rules decide."""
        return destination.named_source(self.address, self._source_flag, self.cwd) if self.address else ""

    @cached_property
    def policy(self) -> policy.Policy:
        if self.address is None:
            return policy.Policy(False, False, OFF)
        if self.project.fault:
            return policy.while_git_fails(self.project.fault)
        return policy.for_project(self.project.aliases)

    @property
    def keeps_plans(self) -> bool:
        """Whether a plan is taken in. While git fails it is, and waits in the outbox."""
        return self.policy.write or (self.address is not None and bool(self.project.fault))

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.entries, self.project.aliases, all_projects=self._all_projects)

    @property
    def brain_name(self) -> str:
        return self.address.name if self.address else "off"

    def batch(self) -> contextlib.AbstractContextManager[None]:
        """Group the writes to the current brain, where that is cheaper."""
        return self.brain.batch() if self.policy.read else contextlib.nullcontext()

    @property
    def copies(self) -> Pages:
        """What the store holds of the current brain's pages."""
        return Pages(self.store, self.address.key if self.address else "")

    @property
    def brain(self) -> Brain:
        """The current brain, if the user's settings let it be asked."""
        if self.address is None or not self.policy.read:
            raise Rejected(self.policy.why)
        return self.connect(self.address, self.source, self.cwd)

    def connect(self, address: Address, source: str, folder: Path) -> Brain:
        """One brain is open at a time, because a local gbrain admits one process."""
        wanted = (address.key, source, folder)
        if self._brain and self._brain_for:
            settled = (self._brain_for[0], self._brain.source)
            if wanted == self._brain_for or (source and settled == wanted[:2]):
                return self._brain
        self._close_brain()
        self._brain = destination.connect(address, self.store, source, folder, self.deadline)
        self._brain_for = wanted
        return self._brain

    def _close_brain(self) -> None:
        if self._brain:
            self._brain.close()
        self._brain = self._brain_for = None

    def disconnect(self) -> None:
        with self._held:
            self._turn = ""
            self._close_brain()

    def take_turn(self, address: Address) -> None:
        """Until `disconnect`, no other gstack command writes to this brain between our look and our put."""
        if self._turn == address.key:
            return
        self.disconnect()  # The turn comes before gbrain's lock, always, or two commands could wait for each other
        lock = paths.data() / f"writing-{digest(address.key, 8)}.lock"
        lock.touch(0o600)
        try:
            self._held.enter_context(files.locked(lock, self.deadline.left))
        except TimeoutError as error:
            raise Locked("Another gstack command is writing to this brain.") from error
        self._turn = address.key

    def is_current(self, entry: Entry) -> bool:
        """Whether it was made for the brain that the settings now lead to."""
        return self.address is not None and entry.brain == self.address.key

    def count_throttle(self, entry: Entry, error: Exception) -> None:
        if isinstance(error, Throttled):
            self.runs.record(entry.run, "throttle")

    def commit(self, entry: Entry, text: str) -> None:
        """From here on the text cannot be lost. It supersedes the older versions that still wait."""
        with self.store.transaction():
            entry.position = self.entries.next_position()
            entry.saved_at = round(time.time(), 3)
            entry.written_at = entry.written_at or entry.saved_at
            self.entries.add(entry, text)
            for older in ownership.versions(self.entries, entry):
                if older.status in WAITING and not older.is_later_than(entry):
                    self._supersede(older, entry)

    def _supersede(self, older: Entry, entry: Entry) -> None:
        if older.digest == entry.digest and older.status == "held":
            self.entries.delete(older)  # The same text again is no new version
        else:
            self.retire(older, "superseded")

    def retire(self, entry: Entry, status: str) -> None:
        """Takes an entry out of the outbox. Its text stays in the history, less any credential."""
        entry.status = status
        self.scrub(entry)

    def scrub(self, entry: Entry) -> None:
        """Store an entry without its credentials, unless the user approved them."""
        with self.store.transaction():
            if "secret" not in entry.approved:
                entry.options = {
                    key: list(map(secrets.mask, values)) for key, values in entry.options.items()
                }
                self.entries.set_text(entry, secrets.mask(self.entries.text(entry)))
            self.entries.update(entry)

    def new_entry(
        self,
        address: Address,
        source: Source,
        slug: str,
        title: str,
        feature: str,
        options: dict[str, list[str]],
    ) -> Entry:
        """An entry bound to this brain, source and project."""
        return Entry(
            brain=address.key,
            source=self.source,
            project=self.project.name,
            aliases=self.project.aliases,
            folder=str(self.cwd),
            skill="",
            feature=feature,
            wanted=slug,
            slug=slug,
            title=title,
            options=options,
            named_source=self.source,
            file=source.file,
            digest=source.digest,
            head=self.project.head,
            path=self.project.path_of(source.file),
            worktree=path_text(self.project.worktree),
        )


@contextlib.contextmanager
def opened(
    mode: db.Mode,
    source: str | None = None,
    timeout: float = 30,
    cwd: Path | None = None,
    *,
    all_projects: bool = False,
) -> Iterator[Session]:
    deadline = Deadline(timeout)
    with db.opened(mode, deadline.left if mode == "write" else min(5, deadline.left / 2)) as store:
        session = Session(store, cwd or Path.cwd(), source, deadline, all_projects=all_projects)
        try:
            yield session
        finally:
            with contextlib.closing(session.in_flight):
                session.disconnect()
