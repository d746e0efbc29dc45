"""What one command works with. Each part is worked out when it is first needed."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import Rejected
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.store import db
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages
from gstack.store.runs import Runs
from gstack.workspace import policy, private_files, project
from gstack.workspace.connections import Connections
from gstack.workspace.scope import Scope

if TYPE_CHECKING:
    from gstack.records.library import Library

_READER_PATIENCE = 5  # Seconds that a command which only reads waits for a busy store


class Options(NamedTuple):
    """What most commands take from their command line."""

    source: str | None = None
    timeout: float = 30
    all_projects: bool = False
    cwd: Path | None = None  # By default, the process's own


class Workspace:
    def __init__(self, store: db.Store, options: Options, deadline: Deadline, store_fault: str = "") -> None:
        self.store = store
        self.entries = Entries(store)
        self.runs = Runs(store)
        self.connections = Connections(store, deadline)
        self.cwd = options.cwd or Path.cwd()
        self.deadline = deadline
        self._options = options
        self._store_fault = store_fault
        self._opened = contextlib.ExitStack()

    @cached_property
    def project(self) -> project.Project:
        return project.identify(self.store, self.cwd)

    @cached_property
    def scope(self) -> Scope:
        return Scope(self.entries, self.project.aliases, all_projects=self._options.all_projects)

    @cached_property
    def address(self) -> Address | None:
        """The brain that the settings lead to, or None when the user has turned it off."""
        return destination.choose(self.cwd)

    @cached_property
    def source(self) -> str:
        """The source that the user named. It is empty when gbrain's own rules decide."""
        if self.address is None:
            return ""
        return destination.named_source(self.address, self._options.source, self.cwd)

    @cached_property
    def policy(self) -> policy.Policy:
        if self.address is None:
            return policy.BRAIN_OFF
        if self._store_fault:
            return policy.Policy(False, False, self._store_fault)
        if self.project.fault:
            return policy.while_git_fails(self.project.fault)
        return policy.for_project(self.project.aliases)

    @cached_property
    def library(self) -> "Library":
        """The records of this worktree, less those whose page is private."""
        from gstack.records.library import open_library

        project = self.project
        if self._store_fault:
            private = private_files.as_listed()
        else:
            private = private_files.in_store(self.entries, self.scope.made_here)
        hidden = private_files.hiding(project.worktree, private)
        return self._opened.enter_context(
            open_library(project.worktree, project_names=project.aliases, hidden=hidden)
        )

    def close(self) -> None:
        with self._opened:
            self.connections.close()
        if self.store.db.total_changes and not self._store_fault:
            private_files.update_list(self.entries)

    @property
    def destination(self) -> Address | None:
        """The brain that new plans are meant for, or None if none are taken. While git fails they are, and wait."""
        if self.address and (self.policy.write or self.project.fault):
            return self.address
        return None

    @property
    def brain_name(self) -> str:
        return self.address.name if self.address else "off"

    @property
    def brain(self) -> Brain:
        """The current brain. Raises Rejected if the user's settings do not let it be asked."""
        if self.address is None or not self.policy.read:
            raise Rejected(self.policy.why)
        return self.connections.connect(self.address, self.source, self.cwd)

    @property
    def copies(self) -> Pages:
        """What the store holds of the current brain's pages."""
        return Pages(self.store, self.address.key if self.address else "")

    def is_current(self, entry: Entry) -> bool:
        """Tell whether an entry was made for the brain that the settings now lead to."""
        return self.address is not None and entry.brain == self.address.key

    def is_in_source(self, entry: Entry) -> bool:
        """Tell whether an entry is in the source that the user named, if they named one."""
        return self.source in ("", entry.source)


@contextlib.contextmanager
def open_workspace(mode: db.Mode, options: Options, *, store_optional: bool = False) -> Iterator[Workspace]:
    """Open the store for the length of a command, and close whatever the command opened.

    With `store_optional`, a store that cannot be opened gives way to an empty one, so that the records still answer.
    """
    deadline = Deadline(options.timeout)
    if mode == "write":
        patience = deadline.left
    else:
        patience = min(_READER_PATIENCE, deadline.left / 2)
    with contextlib.ExitStack() as stack:
        fault = ""
        try:
            store = stack.enter_context(db.opened(mode, patience))
        except db.StoreError as error:
            if not store_optional:
                raise
            store, fault = db.Store(stack.enter_context(contextlib.closing(db.blank()))), str(error)
        yield stack.enter_context(contextlib.closing(Workspace(store, options, deadline, fault)))
