"""Setting a plan, or the files that have changed, against what was decided."""

import posixpath
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from gstack import files, plan
from gstack.errors import GstackError, UsageError
from gstack.printable import short
from gstack.recall import governing, published
from gstack.recall.cards import decision, from_pages, merit, own_feature, report, sifting, touching
from gstack.recall.cards.decision import PageText
from gstack.recall.cards.report import Report
from gstack.recall.checkout import Checkout
from gstack.recall.problems import find_problems
from gstack.records.library import Library
from gstack.records.record import Record
from gstack.text import path_text, plural
from gstack.workspace import policy
from gstack.workspace.workspace import Options, Workspace, open_workspace

Render = Callable[[Report], str]


def check_plan(
    given: Path | BinaryIO,
    options: Options,
    render: Render,
    *,
    within: Sequence[str] = (),
    budget: int = 3000,
    tracked_only: bool = False,
) -> Report:
    """Return the decisions that a plan touches and its problems, cut to what `render` prints in `budget` tokens.

    `within` confines the search to some records or folders. With that or `tracked_only`, no brain is asked.
    """
    text, file = _read(given)
    with open_workspace("try", options, store_optional=True) as workspace:
        # The brain comes first, so that a first reading of the records does not use up its time.
        pages, notes = ([], []) if within or tracked_only else _pages(workspace, text, file)
        library = workspace.library
        checkout = Checkout(library.root)
        path = workspace.project.path_of(file)
        visible = _tracked(library, checkout) if tracked_only else library.all()
        picks = [_records_at(workspace, name) for name in within]

        itself = library.owner_of(path) or library.parse(text, path)
        own = own_feature.among(library, [*visible, *(page.record for page in pages)], itself)
        own -= {records[0].path for records in picks if len(records) == 1}  # Asked for by name
        pages = [page for page in pages if page.record.path not in own]
        touched = touching.touched_by(
            library,
            text,
            path=path or _from_home(file),
            visible=visible,
            picked=list(dict.fromkeys(record for records in picks for record in records)),
            pages=pages,
            unsearched=own,
            sift=sifting.each_record_first if picks else sifting.without_chance,
        )
        notes += _left_unread(touched, own)
        notes += published.gaps(library, checkout, tracked_only=tracked_only)
        found = Report(
            searched=touched.searched,
            pages=sum(page.record.path not in touched.copies for page in pages),
            problems=find_problems(library, text, path, tracked_only=tracked_only),
            notes=[short(note, 300) for note in notes],
            faint=touched.faint,
            over_limit=touched.over_limit,
            named=[record for record in touched.before_sifting if not record.superseded_by],
        )
        decisions = sifting.for_reading(touched.decisions, text)
        return report.fit(found, decisions, budget, render, picked=bool(picks))


def check_diff(
    rev: str | None, options: Options, render: Render, *, budget: int = 3000, tracked_only: bool = False
) -> Report:
    """Return the decisions that govern the files changed since `rev`, or since the merge base."""
    with open_workspace("try", options, store_optional=True) as workspace:
        library = workspace.library
        answer = governing.for_diff(library, rev, tracked_only=tracked_only)
        decisions = [decision.of_record(library, each.record, _why(each)) for each in answer.governing]
        gaps = published.gaps(library, Checkout(library.root), tracked_only=tracked_only)
        found = Report(
            searched=answer.searched,
            changes=short(f"{plural(len(answer.files), 'file')} changed since {answer.since}", 120),
            notes=[short(note, 300) for note in [*answer.notes, *gaps]],
        )
        return report.fit(found, decisions, budget, render)


def _read(given: Path | BinaryIO) -> tuple[str, str]:
    """Return a plan's text and its file's full path. Its frontmatter need not be sound, as it must for a save."""
    if isinstance(given, Path):
        name, file = str(given), path_text(given.resolve())
        with given.open("rb") as stream:
            data = files.read_bytes(stream, name)
    else:
        name, file = "Standard input", ""
        data = files.read_bytes(given, name)
    text = files.decode(data, name) if data else ""
    if len(text.encode()) > plan.MAX_BYTES:
        raise GstackError(f"{name} is over the size limit of {plan.MAX_BYTES:,} bytes. Split it.")
    if not text.strip():
        raise GstackError(f"{name} is empty. Write the plan first.")
    return text, file


def _from_home(file: str) -> str:
    """Return the path of a file outside the tree as a record there would have it."""
    if file and Path(file).is_relative_to(Path.home()):
        return f"~/{Path(file).relative_to(Path.home())}"
    return file


def _tracked(library: Library, checkout: Checkout) -> list[Record]:
    return [seen for record in library.all() if (seen := published.as_tracked(library, checkout, record))]


def _records_at(workspace: Workspace, name: str) -> list[Record]:
    """Return the record that has a file, or those in a folder. The path is from the root or the working folder."""
    library = workspace.library
    from_here = path_text((workspace.cwd / name).resolve())
    for path in (posixpath.normpath(name), workspace.project.path_of(from_here), _from_home(from_here)):
        if record := library.owner_of(path):
            return [record]
        folder = "" if path == "." else f"{path}/"
        inside = [each for each in library.all() if any(file.startswith(folder) for file in each.files)]
        if inside and path and (path != "." or Path(from_here) == library.root):
            return inside
    raise UsageError(f"--in {short(name, 300)}: no record is there. `gstack decisions` lists their paths.")


def _pages(workspace: Workspace, text: str, file: str) -> tuple[list[PageText], list[str]]:
    """Return the brain's pages and notes. Whatever is wrong with the brain, the records are still checked."""
    if not workspace.policy.read and workspace.policy != policy.BRAIN_OFF:
        return [], [f"The brain's pages were not searched. {workspace.policy.why}"]
    try:
        return from_pages.for_plan(workspace, text, file)
    except (GstackError, OSError) as error:
        return [], [f"The brain's pages were not searched. {error}"]


def _left_unread(touched: touching.Touched, own: set[str]) -> list[str]:
    """Return notes on what a limit left out, and on the plan's own documents that were not searched."""
    notes = []
    if touched.unread_from:
        notes.append(
            f"The plan was read only as far as line {touched.unread_from}. Check the rest by itself."
        )
    if touched.crowded:
        lines = short(", ".join(map(str, touched.crowded)), 60)
        notes.append(
            f"Left out: plain matches beyond a sentence's best {merit.KEPT}, at plan line {lines}. --in shows them."
        )
    if touched.copies:
        notes.append(f"Left out: {plural(len(touched.copies), 'copy', 'copies')} of the plan itself.")
    if own:
        documents = plural(len(own), "document")
        notes.append(f"Not searched: {documents} of this same feature. `gstack status` lists them.")
    return notes


def _why(found: governing.Governing) -> str:
    reason = found.reasons[0]
    more = f" and {len(found.reasons) - 1} more" if len(found.reasons) > 1 else ""
    why = f"{reason.because}: {reason.file}{more}"
    return f"successor; {why}" if found.in_place_of else why
