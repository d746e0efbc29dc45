"""The repository's records among the results: searched like pages, and winning over the pages made from them."""

import contextlib
import sqlite3
from dataclasses import replace
from pathlib import Path

from gstack import clock, likeness
from gstack.errors import GstackError
from gstack.fulltext import feedback, ranking
from gstack.page import STAMP, Match, Page
from gstack.recall import absent_files
from gstack.recall.absent_files import Absent
from gstack.recall.request import Request
from gstack.recall.standing import Result
from gstack.records.record import Record, Status
from gstack.text import identity, slugify
from gstack.workspace import files_of_pages, privacy
from gstack.workspace.workspace import Workspace

NOT_IN_CHECKOUT = "is not in this checkout"
HOLDS_ANOTHER_PLAN = "now holds another plan"


def best(workspace: Workspace, request: Request, limit: int) -> list[Result]:
    """Return the records that best match a request, best first."""
    library = workspace.library

    def matches(db: sqlite3.Connection) -> list[Match]:
        scores = ranking.judged(db, request.terms, lambda row: library.at_row(row) is not None)
        boosts = feedback.boosts(db, {row: score.value for row, score in scores.items()})
        return [
            Match(_head(workspace, record), score.value, score.strength, boosts[row])
            for row, score in scores.items()
            if (record := library.at_row(row))
        ]

    if not library.all():
        return []
    heads = request.best_of(library.query(matches))[:limit]
    return [result for head in heads if (result := result_for(workspace, library.get(head.slug)))]


def _head(workspace: Workspace, record: Record) -> Page:
    """Return a record as a page without its text, stamped as this project's so that it is preferred like one."""
    stamp = {"project": workspace.project.name, "skill": record.skill, "feature": record.feature}
    noon = clock.parse(f"{record.date}T12:00:00") if record.date else 0
    return Page(record.path, record.title, header={STAMP: stamp}, updated_at=noon)


def result_for(workspace: Workspace, record: Record | None, slug: str = "") -> Result | None:
    """Return a record as its files now read, under the slug of its page if it has one."""
    if record is None:
        return None
    try:
        texts = [workspace.library.text_of(file) for file in record.files]
    except GstackError:  # It changed under this very command
        return None
    body = "\n\n".join(_without_frontmatter(text) for text in texts).strip("\n")
    entry = None if slug else files_of_pages.last_entry(workspace, record.path)
    slug = slug or (entry.slug if entry else record.path)
    return Result(replace(_head(workspace, record), slug=slug, body=body), record, record.path)


def _without_frontmatter(text: str) -> str:
    if text.startswith("---"):
        from gstack import frontmatter  # It loads YAML

        with contextlib.suppress(GstackError):
            return frontmatter.read(text, "the record").body
    return text


def results_of_pages(workspace: Workspace, pages: list[Page]) -> list[tuple[Page, Result]]:
    """Return each page with how it is shown: as its file now reads if that is a record.

    A page whose file has turned private since it was saved is left out, wherever that file now is.
    """
    paths = [files_of_pages.path_of(workspace, page) for page in pages]
    absent = _absent_among(workspace, paths)
    results = [
        _result_of_page(workspace, page, path, absent) for page, path in zip(pages, paths, strict=True)
    ]
    return [(page, result) for page, result in zip(pages, results, strict=True) if result]


def _absent_among(workspace: Workspace, paths: list[str]) -> dict[str, Absent]:
    root = workspace.project.worktree

    def is_here(path: str) -> bool:
        file = root / path  # The path may come from a stamp that somebody else wrote
        return file.is_file() and file.resolve().is_relative_to(root)

    return absent_files.trace(root, {path for path in paths if path and not is_here(path)})


def _result_of_page(workspace: Workspace, page: Page, path: str, absent: dict[str, Absent]) -> Result | None:
    if not path:
        return None if _is_private_at_origin(workspace, page) else Result(page)
    if files_of_pages.holds_another_plan(workspace, page, path):
        return Result(page, path=path, absence=HOLDS_ANOTHER_PLAN)
    if record := workspace.library.owner_of(path):
        return result_for(workspace, record, page.slug if path == record.path else "")
    if path in absent:
        is_private = absent[path].is_private or _is_private_elsewhere(workspace, page)
    else:
        is_private = privacy.by_wish_of(workspace.project.worktree / path)
    return None if is_private else _with_ending(workspace, page, path, absent.get(path))


def _is_private_elsewhere(workspace: Workspace, page: Page) -> bool:
    """Tell whether an absent file asks for privacy in another worktree, or here after a move that git never saw."""
    if privacy.by_file(workspace.entries.get(page.stamped("entry"))):
        return True
    library, text = workspace.library, likeness.of(page.text)
    private_texts = (likeness.rough_text_at(library.root / path) for path in library.private_files)
    return any(likeness.of(other).is_copy_of(text) for other in private_texts)


def _is_private_at_origin(workspace: Workspace, page: Page) -> bool:
    """Tell whether the file of another project's page, or of an imported note, asks for privacy."""
    writer = workspace.entries.get(page.stamped("entry"))
    if writer and writer.path and not Path(writer.file).exists():
        return absent_files.trace(Path(writer.worktree), {writer.path})[writer.path].is_private
    return privacy.by_file(writer)


def without_record(workspace: Workspace, page: Page, path: str) -> Result:
    """Return a page that was asked for by its slug, and whose file is no record here."""
    return _with_ending(workspace, page, path, _absent_among(workspace, [path]).get(path))


def _with_ending(workspace: Workspace, page: Page, path: str, absent: Absent | None) -> Result:
    """Return a page whose file is no record here. Moving or deleting a dead record does not revive its page."""
    library = workspace.library
    result = Result(page, path=path)
    if absent is not None:
        result = result._replace(absence=NOT_IN_CHECKOUT)
        moved = library.owner_of(absent.moved_to) or _namesake(workspace, page, path)
        if moved and moved.status.dead:
            return result._replace(ending=moved.status, replaced_by=moved.superseded_by)
    if successors := library.replacing(path, page.title):
        return result._replace(ending=Status.SUPERSEDED, replaced_by=successors)
    return result


def _namesake(workspace: Workspace, page: Page, path: str) -> Record | None:
    """Return the record with this file's name and the page's title, for a move that git does not know of."""
    record = workspace.library.resolve(path, path)
    if record and identity(record.title) in identity(page.title):
        return record
    return None


def files_of_feature(workspace: Workspace, feature: str) -> list[Record]:
    """Return the records of one feature: our plans for it, and a file or folder that bears its name."""
    if not feature:
        return []
    saved = files_of_pages.saved_as(workspace, feature)
    return [
        record
        for record in workspace.library.all()
        if record.in_tree
        and (
            identity(record.feature) == identity(feature)
            or record.path in saved
            or Path(record.path).stem == slugify(feature)
            or _is_folder_for(record, feature)
        )
    ]


def _is_folder_for(record: Record, feature: str) -> bool:
    folder = record.path.rpartition("/")[0].rpartition("/")[2]
    return len(record.files) > 1 and folder.lstrip("0123456789-") == slugify(feature)


def with_successors(workspace: Workspace, results: list[Result]) -> list[Result]:
    """Return the results with each dead record's successors ahead of it, whether or not they matched."""
    found = {result.record.path: result for result in results if result.record}
    ordered: list[Result] = []
    placed: set[str] = set()
    for result in results:
        if result.record:
            line = _latest_first(workspace, result.record)
        else:
            successors = filter(None, map(workspace.library.get, result.replaced_by))
            line = [record for successor in successors for record in _latest_first(workspace, successor)]
        for record in line:
            if record.path not in placed:
                placed.add(record.path)
                if successor := found.get(record.path) or result_for(workspace, record):
                    ordered.append(successor)
        if result.record is None:
            ordered.append(result)
    return ordered


def _latest_first(workspace: Workspace, record: Record) -> list[Record]:
    """Return the records that have followed this one, the last first, and then the record itself.

    Of a long line only the ends are given, so that the record which matched keeps its place near the top.
    """
    line = [record]
    seen = {record.path}
    for earlier in line:  # It grows as successors are found
        for path in earlier.superseded_by:
            successor = workspace.library.get(path)
            if successor and path not in seen:
                seen.add(path)
                line.append(successor)
    kept = [each for each in line[1:] if not each.superseded_by or each.path in record.superseded_by]
    return [*reversed(kept), record]
