"""Why files are as they are: the records that govern them, each with its reason and its deciding words."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.errors import UsageError, nearest
from gstack.printable import short
from gstack.recall import published
from gstack.recall.checkout import Checkout
from gstack.recall.deciding import deciding_words
from gstack.recall.governing import Governing, Search
from gstack.recall.rules import Because
from gstack.records.library import Library
from gstack.records.record import Status
from gstack.workspace.workspace import Options, open_workspace

MAX_FILES = 5000
MAX_TITLE = 200  # Bytes
MAX_LINE = 1000


class Decision(NamedTuple):
    """Every text in it is safe to print."""

    path: str
    title: str
    status: Status
    date: str
    because: Because
    reason: str  # The evidence, as a clause whose subject is the record
    text: str  # Its deciding words
    text_path: str  # The file of the record that has them
    line: int
    files: list[str]  # Those asked about that it governs
    superseded_by: list[str]
    amended_by: list[str]
    in_place_of: str  # The dead record that governs the file, if this one is here as its successor


class Explanation(NamedTuple):
    decisions: list[Decision]
    paths: list[str]  # As asked, but from the root
    searched: int  # Records
    left_out: int  # Decisions beyond the limit
    notes: list[str]


def why(typed: Sequence[str], options: Options, *, limit: int, tracked_only: bool = False) -> Explanation:
    """Return the records that govern these files and folders, which are given from the working folder."""
    with open_workspace("read", options, store_optional=True) as workspace:
        library = workspace.library
        search = Search(library, tracked_only=tracked_only)
        paths = list(dict.fromkeys(_from_root(library.root, workspace.cwd, each) for each in typed))
        files, notes, unknown = _files_at(search, paths, tracked_only)
        answer = search.about(files)
        governed = {file for each in answer.governing for file in each.files}
        if mistyped := [path for path in unknown if path not in governed]:
            raise _no_such_file(search, mistyped[0])

        notes += answer.notes
        notes += published.gaps(library, search.checkout, tracked_only=tracked_only)
        shown = answer.governing[:limit]
        return Explanation(
            decisions=[_decision(library, each) for each in shown],
            paths=_safe(paths),
            searched=answer.searched,
            left_out=len(answer.governing) - len(shown),
            notes=_safe(notes),
        )


def _from_root(root: Path, cwd: Path, typed: str) -> str:
    if not typed or "\0" in typed:
        raise UsageError("A PATH is empty. Name a file or folder, as in `gstack why src/app.py`.")
    path = Path(os.path.normpath(cwd / typed))
    for spelling in (Path(os.path.realpath(path.parent), path.name), Path(os.path.realpath(path))):
        if spelling.is_relative_to(root):
            return spelling.relative_to(root).as_posix()
    raise UsageError(f"{typed} is outside {root}. Run `gstack why` in the repository that holds it.")


def _files_at(search: Search, paths: list[str], tracked_only: bool) -> tuple[list[str], list[str], list[str]]:
    """Return the files that these paths stand for, notes on the absent ones, and those that git never knew."""
    checkout = search.checkout
    absent = [path for path in paths if not checkout.has(path)]
    fates = {}
    if checkout.has_git:
        with contextlib.suppress(git.GitError):  # The answer notes the same failure
            fates = search.history.fates(absent)

    files, notes = [], []
    for path in paths:
        if path == "." or path in checkout.paths.folders:
            files += _files_in(checkout, path, tracked_only)
        elif path in fates and fates[path].now:
            files.append(fates[path].now)
            notes.append(f"{path} is now {fates[path].now}.")
        else:
            files.append(path)
            if path in absent:
                notes.append(f"{path} was deleted." if path in fates else f"{path} does not exist.")
    files = list(dict.fromkeys(files))
    if len(files) > MAX_FILES:
        raise UsageError(
            f"That is {len(files):,} files, and `why` takes {MAX_FILES:,}. Name a smaller folder."
        )
    return files, notes, [path for path in absent if path not in fates]


def _files_in(checkout: Checkout, folder: str, tracked_only: bool) -> list[str]:
    prefix = "" if folder == "." else f"{folder}/"
    files = sorted(file for file in checkout.paths.files if file.startswith(prefix))
    return [file for file in files if checkout.is_tracked(file) or not tracked_only]


def _no_such_file(search: Search, path: str) -> UsageError:
    paths = search.checkout.paths
    folder, _, name = path.rpartition("/")
    beside = [file for file in paths.files if file.rpartition("/")[0] == folder]
    close = nearest(path, paths.ending_in(name), 0) or nearest(path, beside, 0.8)
    advice = f"Did you mean {close}, from the root?" if close else "Give a path from the working folder."
    return UsageError(f"There is no file {path}, and no record governs that path. {advice}")


def _decision(library: Library, governing: Governing) -> Decision:
    record = governing.record
    quote = deciding_words(library, record)
    reason = governing.reasons[0].detail
    if governing.in_place_of:
        reason = f"took the place of {governing.in_place_of}, which {reason}"
    return Decision(
        path=short(record.path, MAX_LINE),
        title=short(record.title, MAX_TITLE),
        status=record.status,
        date=record.date,
        because=governing.because,
        reason=short(reason, MAX_LINE),
        text=short(quote.text, MAX_LINE),
        text_path=short(quote.path, MAX_LINE),
        line=quote.line,
        files=_safe(governing.files),
        superseded_by=_safe(record.superseded_by),
        amended_by=_safe(record.amended_by),
        in_place_of=short(governing.in_place_of, MAX_LINE),
    )


def _safe(texts: Sequence[str]) -> list[str]:
    return [short(text, MAX_LINE) for text in texts]
