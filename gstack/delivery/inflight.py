"""Which entries a running `gstack save` is still working on, so that overlapping saves keep their order.

Each holds a lock on one byte of a shared file, which the kernel frees when its process ends.
"""

import fcntl
import os
import time

from gstack import paths
from gstack.clock import Deadline
from gstack.store.entries import Entry


class InFlight:
    def __init__(self) -> None:
        self._descriptor: int | None = None

    def _lock(self, entry: Entry, how: int) -> None:
        if self._descriptor is None:
            self._descriptor = os.open(paths.data() / "saving.lock", os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.lockf(self._descriptor, how, 1, int(entry.id, 16))

    def claim(self, entry: Entry) -> None:
        """Mark an entry as this process's, until `close`."""
        self._lock(entry, fcntl.LOCK_EX)

    def has(self, entry: Entry) -> bool:
        """Tell whether another process has claimed an entry."""
        try:
            self._lock(entry, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
        self._lock(entry, fcntl.LOCK_UN)
        return False

    def wait_for(self, entries: list[Entry], deadline: Deadline) -> bool:
        """Wait until no command works on these entries. Return False if the time runs out first."""
        for entry in entries:
            while self.has(entry):
                if not deadline.left:
                    return False
                time.sleep(0.01)
        return True

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
