"""The standing decisions on the files that an agent reads or patches."""

import contextlib
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec, RegexPattern

from gstack import config, git, globs
from gstack.api import plan_mode
from gstack.api.plan_mode import Quoted
from gstack.recall import governing, rules
from gstack.recall import mentions as named_paths
from gstack.recall.cards import decision
from gstack.recall.checkout import Checkout, folders_above, source_text
from gstack.recall.rules import Because, Rules
from gstack.records.library import Library
from gstack.workspace.workspace import Workspace

_USUAL_FOLDERS = ("docs", "doc")  # Where a repository's first record is likely to appear


class Table(NamedTuple):
    """Plain data from which to tell that no record governs a file, and what would outdate it."""

    rules: Rules  # Without `affects`, since the library that reads globs is slow to import
    patterns: list[tuple[str, str, str]]  # For each glob: its record, letters that it needs, and its regex
    awaited: list[str]  # The names of files that records name, and that are not there
    files: list[Path]
    folders: list[Path]


class Mention(NamedTuple):
    file: str
    because: Because
    decision: Quoted
    others: int  # Further standing records that govern the file


def table(folder: Path) -> Table:
    with plan_mode.opened(folder) as workspace:
        library = workspace.library
        files = [config.path(), *_moved_by_git(workspace)]
        found = governing.rules(library)
        patterns = list(_patterns(found["affects"]))
        found["affects"] = {}
        return Table(found, patterns, _awaited(library), files, _folders_of_records(library))


def mentions(files: Sequence[str], folder: Path, shown: Container[str]) -> list[Mention]:
    """Return for each file the record that now governs it most strongly, of those that have not been shown."""
    found: dict[str, Mention] = {}
    with plan_mode.opened(folder) as workspace:
        library = workspace.library
        current = governing.rules(library)
        for file in files:
            records = rules.match(current, file, source_text(library.root, file))
            path = next((path for path in records if path not in shown), "")
            record = library.get(path)
            if record and path not in found:
                quoted = plan_mode.quote(decision.of_record(library, record, ""))
                found[path] = Mention(file, records[path], quoted, len(records) - 1)
    return list(found.values())


def _patterns(affects: dict[str, list[str]]) -> Iterator[tuple[str, str, str]]:
    """Yield the globs that take files in. To leave out those that take some out again only costs a look."""
    for record, written in affects.items():
        for glob in filter(globs.is_valid, written):
            letters = max(re.findall(r"[\w.-]+", glob.partition("[")[0]), key=len, default="")
            for pattern in GitIgnoreSpec.from_lines([glob]).patterns:
                if isinstance(pattern, RegexPattern) and pattern.include and pattern.regex:
                    yield record, letters, pattern.regex.pattern


def _awaited(library: Library) -> list[str]:
    checkout = Checkout(library.root)
    names: set[str] = set()
    for source, written in named_paths.in_records(library, checkout):
        absent = [each.path for each in written if not checkout.paths.meant_by(each.path, source)]
        names.update(path.rpartition("/")[2] for path in absent)
    return sorted(names)


def _moved_by_git(workspace: Workspace) -> list[Path]:
    """Return git's files that a pull, a checkout or a commit writes. The index also changes at a mere look."""
    if workspace.project.in_repository:
        with contextlib.suppress(git.GitError):
            folder = git.run(workspace.project.worktree, "rev-parse", "--absolute-git-dir").removesuffix("\n")
            return [Path(folder, name) for name in ("HEAD", "logs/HEAD", "ORIG_HEAD")]
    return []


def _folders_of_records(library: Library) -> list[Path]:
    """Return the folders that have records, those above them, and those in which a first one is likely."""
    files = [file for record in library.all() if record.in_tree for file in record.files]
    names = {folder for file in files for folder in folders_above(file)}
    folders = {
        library.root,
        library.root / library.settings.plans_dir,
        *(library.root / name for name in names),
    }
    for name in _USUAL_FOLDERS:
        folders |= {library.root / name, *filter(Path.is_dir, (library.root / name).glob("*"))}
    return sorted(folders)
