"""The brain that a command has open, and the lock under which it writes."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import Locked
from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.store.db import Store
from gstack.text import digest


class _Target(NamedTuple):
    brain: str
    source: str
    folder: Path


class Connections:
    """One brain is open at a time, because a local gbrain admits one process."""

    def __init__(self, store: Store, deadline: Deadline) -> None:
        self._store = store
        self._deadline = deadline
        self._open: tuple[_Target, Brain] | None = None
        self._lock = contextlib.ExitStack()
        self._locked_brain = ""

    def connect(self, address: Address, source: str, folder: Path) -> Brain:
        """Return the brain at an address, as gbrain's rules resolve it from that folder."""
        wanted = _Target(address.key, source, folder)
        if self._open:
            target, brain = self._open
            has_that_source = bool(source) and target.brain == address.key and brain.source == source
            if target == wanted or has_that_source:
                return brain
        self._close_brain()
        brain = destination.connect(address, self._store, source, folder, self._deadline)
        self._open = (wanted, brain)
        return brain

    def lock_brain(self, address: Address) -> None:
        """Keep other commands from writing to a brain until `close`, so that none comes between a look and a put."""
        if self._locked_brain == address.key:
            return
        self.close()  # Our lock always comes before gbrain's, or two commands could wait for each other
        lock_file = paths.data() / f"writing-{digest(address.key, 8)}.lock"
        lock_file.touch(0o600)
        try:
            self._lock.enter_context(files.locked(lock_file, self._deadline.left))
        except TimeoutError as error:
            raise Locked("Another gstack command is writing to this brain.") from error
        self._locked_brain = address.key

    def close(self) -> None:
        """Close the brain, then give up the lock. Either may be taken again."""
        with self._lock:
            self._locked_brain = ""
            self._close_brain()

    def _close_brain(self) -> None:
        if self._open:
            _, brain = self._open
            self._open = None
            brain.close()
