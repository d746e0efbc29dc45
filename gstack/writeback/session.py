"""What one command works with: the store, the project, a deadline and, on first use, a brain."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from gstack import files, paths
from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import Locked, Rejected, Throttled
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.store import db
from gstack.store.entries import WAITING, Entries, Entry
from gstack.store.pages import Pages
from gstack.store.runs import Runs
from gstack.text import digest
from gstack.writeback import policy, project, secrets
from gstack.writeback.inflight import InFlight
from gstack.writeback.plan import Source

OFF = "The setting `brain` is off. `gstack config set brain auto` turns it on."


class Session:
    def __init__(self, store: db.Store, cwd: Path, source: str | None, deadline: Deadline) -> None:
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
        return policy.for_project(self.project.aliases) if self.address else policy.Policy(False, False, OFF)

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
            entry.saved_at = self.entries.next_moment()
            entry.written_at = entry.written_at or entry.saved_at
            self.entries.add(entry, text)
            for older in self.entries.versions(entry):
                if older.status in WAITING and older.written_at <= entry.written_at:
                    self.retire(older, "superseded")

    def retire(self, entry: Entry, status: str) -> None:
        """Takes an entry out of the outbox. Its text stays in the history, less any credential that held it."""
        entry.status = status
        with self.store.transaction():
            if "secret" in entry.shown and "secret" not in entry.approved:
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
        )


@contextlib.contextmanager
def opened(
    mode: db.Mode, source: str | None = None, timeout: float = 30, cwd: Path | None = None
) -> Iterator[Session]:
    deadline = Deadline(timeout)
    with db.opened(mode, deadline.left if mode == "write" else min(5, deadline.left / 2)) as store:
        session = Session(store, cwd or Path.cwd(), source, deadline)
        try:
            yield session
        finally:
            with contextlib.closing(session.in_flight):
                session.disconnect()
