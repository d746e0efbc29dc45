"""The line merge, by `git merge-file`, and what every merge returns."""

import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")

OURS, MIDDLE, THEIRS = "<<<<<<< yours\n", "=======\n", ">>>>>>> upstream\n"
TELLING_WORDS = 3  # Shorter lines repeat by chance


class Merged(NamedTuple):
    text: str  # With conflict markers unless clean
    clean: bool


class NoGitError(Exception):
    """git is absent, or would not merge these texts."""


def clash(ours: str, theirs: str) -> Merged:
    return Merged(f"{OURS}{ours}{MIDDLE}{theirs}{THEIRS}", False)


def has_markers(text: str) -> bool:
    """Whether a conflict of ours is still open. A text may quote git's own markers."""
    return re.search(f"^(?:{OURS}|{THEIRS})", text + "\n", re.M) is not None


def changed(base: T, ours: T, theirs: T) -> T:
    """The side that differs from the base; the user's when both do."""
    return theirs if ours == base else ours


def split_lines(text: str) -> list[str]:
    """Unlike str.splitlines, breaks at LF alone, as git and Markdown do."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def merge_lines(base: str, ours: str, theirs: str) -> Merged:
    """Each text is empty or ends with a newline."""
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed(base, ours, theirs), True)
    merged = _merge_file(base, ours, theirs)
    return _mark_doubles(merged.text, base, ours, theirs) if merged.clean else merged


def _merge_file(base: str, ours: str, theirs: str) -> Merged:
    command = ["git", "-c", "merge.conflictStyle=merge", "merge-file", "-p", "yours", "base", "upstream"]
    try:
        with tempfile.TemporaryDirectory(prefix="gstack-merge-") as folder:
            for name, text in (("yours", ours), ("base", base), ("upstream", theirs)):
                Path(folder, name).write_bytes(text.encode())
            done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise NoGitError from error
    merged = Merged(done.stdout.decode(), done.returncode == 0)
    if not merged.clean and not has_markers(merged.text):  # A failure, not a count of conflicts
        raise NoGitError
    return merged


def _mark_doubles(text: str, base: str, ours: str, theirs: str) -> Merged:
    """git keeps both copies of a line that both sides added, unless they are in the very same place."""
    old, mine, new = (Counter(split_lines(side)) for side in (base, ours, theirs))
    seen: Counter[str] = Counter()
    marked = []
    for line in split_lines(text):
        seen[line] += 1
        doubled = line not in old and seen[line] > max(mine[line], new[line])
        telling = doubled and len(re.findall(r"\w+", line)) >= TELLING_WORDS
        marked.append(clash("", line).text if telling else line)
    return Merged("".join(marked), "".join(marked) == text)
