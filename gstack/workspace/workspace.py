"""What one command works with. Each part is worked out when it is first needed."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import Rejected
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.store import db
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages
from gstack.store.runs import Runs
from gstack.workspace import policy, project
from gstack.workspace.connections import Connections
from gstack.workspace.scope import Scope

_READER_PATIENCE = 5  # Seconds that a command which only reads waits for a busy store


class Options(NamedTuple):
    """What most commands take from their command line."""

    source: str | None = None
    timeout: float = 30
    all_projects: bool = False
    cwd: Path | None = None  # By default, the process's own


class Workspace:
    def __init__(self, store: db.Store, options: Options, deadline: Deadline) -> None:
        self.store = store
        self.entries = Entries(store)
        self.runs = Runs(store)
        self.connections = Connections(store, deadline)
        self.cwd = options.cwd or Path.cwd()
        self.deadline = deadline
        self._options = options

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
        if self.project.fault:
            return policy.while_git_fails(self.project.fault)
        return policy.for_project(self.project.aliases)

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
def open_workspace(mode: db.Mode, options: Options) -> Iterator[Workspace]:
    """Open the store for the length of a command, and close whatever brain the command used."""
    deadline = Deadline(options.timeout)
    if mode == "write":
        patience = deadline.left
    else:
        patience = min(_READER_PATIENCE, deadline.left / 2)
    with db.opened(mode, patience) as store:
        workspace = Workspace(store, options, deadline)
        with contextlib.closing(workspace.connections):
            yield workspace
