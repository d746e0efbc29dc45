"""The line merge, by `git merge-file`, and what every merge returns."""

import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple, TypeVar

from gstack import git

T = TypeVar("T")

OURS = "<<<<<<< yours\n"
MIDDLE = "=======\n"
THEIRS = ">>>>>>> upstream\n"
TELLING_WORDS = 3  # Shorter lines repeat by chance


class Merged(NamedTuple):
    text: str  # With conflict markers unless clean
    clean: bool


class NoGitError(Exception):
    """git is absent, or would not merge these texts."""


def clash(ours: str, theirs: str) -> Merged:
    """Return both texts between conflict markers."""
    return Merged(f"{OURS}{ours}{MIDDLE}{theirs}{THEIRS}", clean=False)


def has_markers(text: str) -> bool:
    """Return whether a conflict that gstack marked is still open. A text may quote git's own markers."""
    return re.search(f"^(?:{OURS}|{THEIRS})", text + "\n", re.M) is not None


def changed_side(base: T, ours: T, theirs: T) -> T:
    """Return the side that differs from the base, or the user's when both do."""
    return theirs if ours == base else ours


def split_lines(text: str) -> list[str]:
    """Return the lines with their ends. Unlike str.splitlines, only LF ends one, as in git and Markdown."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def merge_lines(base: str, ours: str, theirs: str) -> Merged:
    """Merge by line. Each text must be empty or end with a newline."""
    if base in (ours, theirs) or ours == theirs:
        return Merged(changed_side(base, ours, theirs), clean=True)
    merged = _merge_file(base, ours, theirs)
    if not merged.clean:
        return merged
    return _mark_doubles(merged.text, base, ours, theirs)


def _merge_file(base: str, ours: str, theirs: str) -> Merged:
    """Run `git merge-file`. The names of the files become the labels of the markers."""
    texts = {"yours": ours, "base": base, "upstream": theirs}
    try:
        with tempfile.TemporaryDirectory(prefix="gstack-merge-") as folder:
            for name, text in texts.items():
                Path(folder, name).write_bytes(text.encode())
            done = git.call(
                Path(folder), "-c", "merge.conflictStyle=merge", "merge-file", "-p", *texts, timeout=None
            )
    except (OSError, git.GitError) as error:
        raise NoGitError from error
    merged = Merged(done.stdout.decode(), clean=done.returncode == 0)
    if not merged.clean and not has_markers(merged.text):  # A failure, not a count of conflicts
        raise NoGitError
    return merged


def _mark_doubles(text: str, base: str, ours: str, theirs: str) -> Merged:
    """Mark the second copy of a line that both sides added. git keeps both unless they are in one place."""
    in_base, in_ours, in_theirs = (Counter(split_lines(side)) for side in (base, ours, theirs))
    seen: Counter[str] = Counter()
    lines = []
    for line in split_lines(text):
        seen[line] += 1
        is_doubled = line not in in_base and seen[line] > max(in_ours[line], in_theirs[line])
        if is_doubled and len(re.findall(r"\w+", line)) >= TELLING_WORDS:
            lines.append(clash("", line).text)
        else:
            lines.append(line)
    marked = "".join(lines)
    return Merged(marked, clean=marked == text)
