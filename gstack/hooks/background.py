"""Starting the work that nobody should wait for."""

import sys
from pathlib import Path


def start(root: Path) -> None:
    """Run `gstack.hooks.errands` in a process that outlives the hook and holds none of the host's pipes."""
    import subprocess

    subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "gstack.hooks.errands",
            str(root),
        ],  # -P: no code from the working folder
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
