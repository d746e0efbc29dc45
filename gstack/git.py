"""Running git. Every other module goes through here.

A failure raises, because an empty answer would read as "no repository" or "no remote" and so change
which project, policy or files a command works with.
"""

import os
import subprocess
from pathlib import Path

from gstack.errors import GstackError
from gstack.text import one_line

TIMEOUT = 20  # Seconds

# A git hook exports these for its own repository, and they would override the folder that we name.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(GstackError):
    """git is missing, ran out of time or failed. `cause` holds its own words."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"git failed in {folder}: {cause}")
        self.cause = cause


def repository_root(folder: Path) -> Path | None:
    """Return the nearest folder, from this one upwards, that holds a `.git`. git itself is not started."""
    for candidate in (folder, *folder.parents):
        if os.path.lexists(candidate / ".git"):
            return candidate
    return None


def environment() -> dict[str, str]:
    """Return the variables to run git with: it takes no optional lock, and prompts only at a terminal."""
    variables = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    variables["GIT_OPTIONAL_LOCKS"] = "0"
    if not os.isatty(0):
        variables["GIT_TERMINAL_PROMPT"] = "0"
    return variables


def call(
    folder: Path, *arguments: str, stdin: bytes = b"", timeout: float | None = TIMEOUT
) -> subprocess.CompletedProcess[bytes]:
    """Run git and return how it ended, for commands whose exit status is an answer."""
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *arguments],
            input=stdin,
            capture_output=True,
            env=environment(),
            timeout=timeout,
            check=False,
        )
    except FileNotFoundError as error:
        raise GitError(folder, "git is not on PATH.") from error
    except subprocess.TimeoutExpired as error:
        raise GitError(folder, f"git did not answer within {timeout} seconds.") from error


def run(folder: Path, *arguments: str, stdin: bytes = b"", timeout: float | None = TIMEOUT) -> str:
    """Run git and return what it printed. Raise GitError, quoting git, unless it succeeds."""
    done = call(folder, *arguments, stdin=stdin, timeout=timeout)
    if done.returncode != 0:
        raise GitError(folder, complaint(done))
    return os.fsdecode(done.stdout)


def succeeds(folder: Path, *arguments: str) -> bool:
    """Ask git a question that it answers by its exit status, such as `merge-base --is-ancestor`."""
    return call(folder, *arguments).returncode == 0


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """Return the line in which git says why it failed."""
    lines = done.stderr.decode(errors="replace").strip().split("\n")
    for line in lines:
        if line.startswith(("fatal:", "error:")):
            return one_line(line)
    return one_line(lines[0]) or f"exit status {done.returncode}"


def start_object_reader(folder: Path) -> subprocess.Popen[bytes]:
    """Start `git cat-file --batch`, which answers many requests in one process. The caller ends it."""
    try:
        return subprocess.Popen(
            ["git", "-C", str(folder), "cat-file", "--batch"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
        )
    except FileNotFoundError as error:
        raise GitError(folder, "git is not on PATH.") from error
