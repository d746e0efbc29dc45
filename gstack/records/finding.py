"""Finding the files that may be records, by where they lie. Their text settles it later."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gstack import globs
from gstack.records import formats, names, pointers
from gstack.records.evidence import Evidence
from gstack.records.formats import Format, Proof
from gstack.records.pointers import Pointer
from gstack.records.record import Gap
from gstack.records.tree import Tree
from gstack.repository_settings import RepositorySettings

MAX_CANDIDATES = 20_000
MAX_PARTS = 200  # Files in one folder record


class Candidate(NamedTuple):
    files: tuple[str, ...]  # The lead first
    format: Format
    name: str  # The stem of the file, or of the folder that is the record
    folder: str  # Where it lies with its fellows
    data_file: str = ""
    governs: str = ""

    @property
    def path(self) -> str:
        return self.files[0]


class _Place(NamedTuple):
    """A folder as a format sees it."""

    format: Format
    top: str  # The folder that the format matched, with a closing slash: this one, or one above it
    governs: str = ""


def find(tree: Tree, settings: RepositorySettings, project_names: Iterable[str] = ()) -> list[Candidate]:
    """Return the candidates in the tree, in the order of their paths."""
    users_folder = tree.from_root(settings.users_plans_dir)
    tree.list_files(even_if_ignored=users_folder)
    named = pointers.find(tree)
    for folder in (tree.from_root(settings.plans_dir), users_folder):
        if folder:
            named.append(Pointer(folder, formats.PLAN))

    is_excluded = globs.matcher(settings.records_exclude)
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path in sorted(tree.listed):
        if path.lower().endswith(names.TEXT_SUFFIXES) and not is_excluded(path):
            by_folder[path[: path.rfind("/") + 1]].append(path)

    evidence = Evidence(tree, by_folder, [tree.root.name, *sorted(project_names)])
    found = list(_in_folders(tree, by_folder, named, evidence))
    if settings.records:
        found = _with_listed(tree, found, by_folder, settings.records)
    return _within_limits(tree, found)


def _in_folders(
    tree: Tree, by_folder: dict[str, list[str]], named: list[Pointer], evidence: Evidence
) -> Iterator[Candidate]:
    folder_records: dict[tuple[str, _Place], list[str]] = defaultdict(list)
    for folder, paths in by_folder.items():
        place = _place_of(folder, named)
        if place is None:
            _pass_over(tree, paths, _named_place(folder, named) or _known_place(folder)[0])
        elif place.format.leads:
            folder_records[place.top, place] += paths
        elif not _is_numbered_folder(folder, place, paths):
            yield from _single_files(tree, paths, place, evidence)
        elif not _is_no_log(folder, place):
            row = evidence.format_of_folder(folder, place.format)
            folder_records[folder, place._replace(format=row)] += paths

    for (folder, place), paths in folder_records.items():
        present = [path for path in paths if tree.stat(path)]
        if candidate := _folder_record(tree, folder, place, present):
            yield candidate
        elif place.format is formats.SPEC_KIT:  # Another tool's `specs/`
            yield from _single_files(tree, present, _Place(formats.PROPOSAL, folder), evidence)


def _place_of(folder: str, named: list[Pointer]) -> _Place | None:
    """Return the format that has this folder, or None if no record can lie in it."""
    place = _named_place(folder, named)
    known, above = _known_place(folder)
    is_more_exact = known.format.leads or known.format is formats.ADR
    if place is None or (place.format is formats.PLAN and is_more_exact):
        place = known
        if names.is_foreign(above):
            return None
    if not place.format.leads and names.is_supporting(folder.removeprefix(place.top)):
        return None
    return place


def _named_place(folder: str, named: list[Pointer]) -> _Place | None:
    if not folder:
        folder = "./"
    holding = [pointer for pointer in named if folder.startswith(f"{pointer.folder}/")]
    if not holding:
        return None
    nearest = max(holding, key=lambda pointer: len(pointer.folder))
    return _Place(nearest.format, f"{nearest.folder}/", nearest.governs)


def _known_place(folder: str) -> tuple[_Place, str]:
    """Return the place that the folder's names make it, and the part of it that must not be foreign."""
    lowered = names.without_own_vendor(folder.lower())
    for row in formats.FORMATS:
        if match := re.search(f"(?:^|(?<=/)){row.folder}", lowered):
            top = "".join(f"{part}/" for part in folder.split("/")[: lowered.count("/", 0, match.end())])
            if row.proof is Proof.STATUS:
                return _Place(row, top), lowered
            return _Place(row, top), lowered[: match.start()]
    return _Place(formats.NUMBERED, folder), folder


def _is_numbered_folder(folder: str, place: _Place, paths: list[str]) -> bool:
    """Return whether the folder is one record, such as `adr/0004-queues/README.md`."""
    if not names.is_numbered(folder) or (folder == place.top and place.format is not formats.NUMBERED):
        return False
    stems = [names.stem(path) for path in paths]
    numbered_files = [name for name in stems if names.is_numbered(name) and name != names.stem(folder)]
    has_lead = any(name in names.LEADS for name in stems) or (
        _lead_names(folder)[-1] in stems and names.stem(folder) not in stems
    )
    return has_lead and not numbered_files


def _lead_names(folder: str) -> tuple[str, ...]:
    """Return the stems that speak for a numbered folder. The last is `queues` for `0004-queues/`."""
    return (*names.LEADS, re.sub(r"^\d+[-_]", "", names.stem(folder), count=1))


def _folder_record(tree: Tree, folder: str, place: _Place, paths: list[str]) -> Candidate | None:
    name = names.stem(folder)
    if name.strip("_.") == "template" and place.format is not formats.OPENSPEC_SPEC:
        return None
    by_name = {path.removeprefix(folder).lower(): path for path in paths}
    leads = place.format.leads or [
        lead + suffix for lead in _lead_names(folder) for suffix in names.TEXT_SUFFIXES
    ]
    lead = next((by_name[lead] for lead in leads if lead in by_name), None)
    if lead is None:
        return None

    parts = sorted((path for path in paths if path != lead), key=lambda path: (path.count("/"), path))
    if place.format is formats.CONSTITUTION:
        return Candidate((lead,), place.format, "constitution", folder)
    if len(parts) >= MAX_PARTS:
        tree.gaps.append(Gap(f"A record has more than {MAX_PARTS} files, and the rest were left out."))
    data_file = folder + place.format.data_file
    if data_file not in tree.listed or not tree.stat(data_file):
        data_file = ""
    files = (lead, *parts[: MAX_PARTS - 1])
    return Candidate(files, place.format, name, names.parent(folder), data_file, place.governs)


def _single_files(tree: Tree, paths: list[str], place: _Place, evidence: Evidence) -> Iterator[Candidate]:
    is_one_page = bool(paths) and _has_folder_to_itself(paths)
    for path in paths[-1:] if is_one_page else paths:
        name, folder = names.stem(path), names.parent(path)
        if is_one_page and evidence.may_hold_decisions(folder):
            name, folder = names.stem(folder), names.parent(folder)
            row: Format | None = formats.LOOSE
        elif is_one_page and place.format is formats.PLAN and folder != place.top:
            name, folder = names.stem(folder), names.parent(folder)
            row = _needing_proof(place.format)
        else:
            row = evidence.format_of(name, folder, place.format)
        if row is None or names.is_signpost(name) or _is_no_log(names.parent(path), place):
            continue
        row = _format_by_name(name, folder, row)
        if row is None:
            _pass_over(tree, [path], place)
        elif tree.stat(path):
            yield Candidate((path,), row, name, folder, governs=place.governs)


def _format_by_name(name: str, folder: str, row: Format) -> Format | None:
    """Return the format with the proof that a page of this name needs, or None if the name rules it out."""
    if names.is_template(name) and row is not formats.PLAN:  # A plan may be for an `email-template`
        return None
    if names.is_common_page(name):
        if names.is_numbered(name) or row.proof is Proof.STATUS or row.among_other_pages:
            return None
        return _needing_proof(row)
    is_in_adr_folder = row.folder == formats.ADR.folder and re.fullmatch(row.folder, f"{names.stem(folder)}/")
    if (is_in_adr_folder or row is formats.COMPOUND) and not names.is_numbered(name):
        return row if names.suggests_guide(name) else row._replace(proof=Proof.PLACE)
    return row


def _needing_proof(row: Format) -> Format:
    """Return a format for a page that is a record only if it has a status or a decision's sections."""
    return row._replace(proof=Proof.SHAPE, among_other_pages=True)


def _pass_over(tree: Tree, paths: list[str], place: _Place) -> None:
    """Note the pages that are left out of a known folder, but for those that are surely no records."""
    if place.format.proof is Proof.STATUS:
        return
    for path in paths:
        name = names.stem(path)
        if not names.is_signpost(name) and not names.suggests_template(name):
            tree.passed_over.append(path)


def _has_folder_to_itself(paths: list[str]) -> bool:
    """Return whether a folder's only page is its index, as `use-queues/index.md` is on a docs site."""
    if any(names.stem(path) not in names.INDEXES for path in paths):
        return False
    name = names.stem(names.parent(paths[0]))
    return bool(name) and not names.is_numbered(name) and not re.fullmatch(formats.ADR.folder, f"{name}/")


def _is_no_log(folder: str, place: _Place) -> bool:
    """Return whether the folder is a blog or the like, and not one of a log's usual folders."""
    if place.format.proof is not Proof.STATUS:
        return False
    above = folder if place.format is formats.NUMBERED else place.top
    return bool(re.search(f"(?:^|/){formats.NOT_LOGS}", above.lower()))


def _with_listed(
    tree: Tree, found: list[Candidate], by_folder: dict[str, list[str]], listed: tuple[str, ...]
) -> list[Candidate]:
    """Return the candidates with those that `records` names, which need no further proof."""
    is_listed = globs.matcher(listed)

    def is_meant(path: str, name: str) -> bool:
        if not is_listed(path):
            return False
        named_outright = any(glob.lower().endswith(path.rpartition("/")[2].lower()) for glob in listed)
        return named_outright or not (
            names.is_signpost(name) or names.is_common_page(name) or names.is_template(name)
        )

    taken = {path for candidate in found for path in candidate.files}
    candidates = []
    for candidate in found:
        if is_meant(candidate.path, candidate.name):
            candidate = candidate._replace(format=candidate.format._replace(proof=Proof.PLACE))
        candidates.append(candidate)
    for folder, paths in by_folder.items():
        for path in paths:
            name = names.stem(path)
            if path not in taken and is_meant(path, name) and tree.stat(path):
                candidates.append(Candidate((path,), formats.LISTED, name, folder))
    return candidates


def _within_limits(tree: Tree, found: list[Candidate]) -> list[Candidate]:
    if len(found) > MAX_CANDIDATES:
        sentence = f"Only {MAX_CANDIDATES:,} of {len(found):,} possible records were read."
        tree.gaps.append(Gap(f"{sentence} Leave some folders out with records_exclude in .gstack.yaml."))
        found = sorted(found, key=lambda candidate: candidate.format.proof is Proof.STATUS)[:MAX_CANDIDATES]
    return sorted(found, key=lambda candidate: candidate.path)
