"""Whether a file descends from the version of its page that somebody else saved."""

from collections.abc import Iterator
from pathlib import Path

from gstack import files, git, plan
from gstack.delivery import draft, sections
from gstack.errors import GstackError
from gstack.page import Page
from gstack.store.entries import Entry

MAX_VERSIONS = 50  # Of the file, newest first


def descends_from(page: Page, entry: Entry, text: str) -> bool:
    """Tell whether the page's text is the entry's own, or one that its file had earlier on this branch."""
    wanted = draft.own_lines(sections.of(page).main)
    if _lines_of_file(text) == wanted:
        return True
    try:
        return any(_lines_of_file(earlier) == wanted for earlier in _committed_versions(entry))
    except GstackError:
        return False


def _lines_of_file(text: str) -> list[str]:
    return draft.own_lines(sections.split(plan.parse(text).body).main)


def _committed_versions(entry: Entry) -> Iterator[str]:
    """Yield the file's text at each commit that changed it, through renames."""
    if not entry.path:
        return
    root = Path(entry.worktree)
    log = ["log", f"-{MAX_VERSIONS}", "--follow", "-m", "--raw", "--no-abbrev", "--format="]
    changes = git.run(root, "--literal-pathspecs", *log, "HEAD", "--", entry.path)
    # Each line reads `:old-mode new-mode old-blob new-blob status<TAB>path`.
    blobs = [line.split()[3] for line in changes.splitlines() if line.startswith(":")]
    for blob in dict.fromkeys(blobs):
        shown = git.call(root, "cat-file", "blob", blob)
        if shown.returncode == 0:
            yield files.decode(shown.stdout, entry.path)
