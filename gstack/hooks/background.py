"""Starting the work that nobody should wait for."""

import sys
from pathlib import Path


def start(root: Path) -> None:
    """Deliver what waits, and read the worktree's records ahead of need."""
    _detach("gstack.hooks.errands", root)


def renew_table(root: Path) -> None:
    """Make the worktree's table of governed files anew, and do nothing else."""
    _detach("gstack.hooks.governed", root)


def _detach(module: str, root: Path) -> None:
    """Run a module in a process that outlives the hook and holds none of the host's pipes."""
    import subprocess

    subprocess.Popen(
        [sys.executable, "-P", "-m", module, str(root)],  # -P: no code from the working folder
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
