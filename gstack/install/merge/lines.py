"""The line merge, by `git merge-file`."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

OURS, MIDDLE, THEIRS = "<<<<<<< yours\n", "=======\n", ">>>>>>> upstream\n"


class Merged(NamedTuple):
    text: str  # With conflict markers unless clean
    clean: bool


def clash(ours: str, theirs: str) -> Merged:
    return Merged(f"{OURS}{ours}{MIDDLE}{theirs}{THEIRS}", False)


def merge_lines(base: str, ours: str, theirs: str) -> Merged:
    """Each text is empty or ends with a newline. When git cannot answer, all of it is one clash."""
    command = ["git", "-c", "merge.conflictStyle=merge", "merge-file", "-p", "yours", "base", "upstream"]
    try:
        with tempfile.TemporaryDirectory(prefix="gstack-merge-") as folder:
            for name, text in (("yours", ours), ("base", base), ("upstream", theirs)):
                Path(folder, name).write_bytes(text.encode())
            done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError:
        return clash(ours, theirs)
    if not 0 <= done.returncode <= 127:
        return clash(ours, theirs)
    return Merged(done.stdout.decode(), done.returncode == 0)
