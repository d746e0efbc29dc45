"""The faults of a plan that can be proved from the records and from git. In doubt there is none."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from gstack import git
from gstack.printable import printable
from gstack.recall import citations, mentions, published, wording
from gstack.recall.checkout import Checkout, folders_above, readings
from gstack.recall.file_history import Fate, History
from gstack.records import names, outline
from gstack.records.library import Library
from gstack.records.outline import Block
from gstack.records.record import Record, Relation
from gstack.text import one_line

MAX_PATHS = 300  # Absent paths of one plan that git is asked about


class Kind(StrEnum):
    DEAD_REFERENCE = "dead-reference"
    MOVED_PATH = "moved-path"
    BROKEN_LINK = "broken-link"


class Problem(NamedTuple):
    kind: Kind
    line: int
    message: str  # One line, with credentials masked


class _Passage(NamedTuple):
    block: Block
    headings: tuple[str, ...]  # Those above it but the title, and the line that introduces its list


class _Place(NamedTuple):
    """Where a plan names a path or a record."""

    passage: _Passage
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.passage.block.line + self.passage.block.text.count("\n", 0, self.start)

    @property
    def words(self) -> wording.Context:
        return wording.context(self.passage.block.text, self.start, self.end, self.passage.headings)

    @property
    def is_prose(self) -> bool:
        """Return whether the plan speaks for itself here. Code may be a sample, and struck words are past."""
        block = self.passage.block
        is_struck = block.text.count("~~", 0, self.start) % 2 == 1
        return block.kind not in (outline.Kind.CODE, outline.Kind.FRONTMATTER) and not is_struck


def find_problems(
    library: Library, plan_text: str, plan_path: str = "", *, tracked_only: bool = False
) -> list[Problem]:
    """Return a plan's problems, by line. `plan_path` is its path from the root, or empty if it has none."""
    plan = library.parse(plan_text, plan_path)
    passages = list(_passages(plan_text, plan_path))
    checkout = Checkout(library.root)
    found = list(_broken_links(plan, checkout))
    taken = {problem.line for problem in found}
    found += _dead_references(library, checkout, plan, passages, tracked_only)
    moved = _moved_paths(checkout, plan, passages, tracked_only)
    found += [problem for problem in moved if problem.line not in taken]
    found.sort(key=lambda problem: problem.line)
    return [problem._replace(message=one_line(printable(problem.message))) for problem in found]


def _passages(text: str, path: str) -> Iterator[_Passage]:
    headings: list[Block] = []
    lead_in: tuple[str, ...] = ()
    for block in outline.blocks(text, path):
        if block.kind is outline.Kind.HEADING:
            headings = [*(above for above in headings if above.level < block.level), block]
            lead_in = ()
        elif block.kind is outline.Kind.PARAGRAPH:
            lead_in = ()
        yield _Passage(block, (*(heading.text for heading in headings if heading.level > 1), *lead_in))
        if re.search(r":\**$|^\*\*[^*]+\*\*$", block.text):
            lead_in = (block.text[-wording.REACH :],)


def _broken_links(plan: Record, checkout: Checkout) -> Iterator[Problem]:
    for reference in plan.references:
        is_own_claim = reference.declared and reference.relation in (Relation.REPLACES, Relation.AMENDS)
        target = reference.target
        if not is_own_claim or reference.resolved or not _is_meant_as_record(target):
            continue
        if not any(map(checkout.has, readings(target.partition("#")[0], plan.path))):
            message = f"The plan says that it {reference.relation} {target}, which leads to no record."
            yield Problem(
                Kind.BROKEN_LINK, reference.line, f"{message} `gstack decisions` lists their paths."
            )


def _is_meant_as_record(target: str) -> bool:
    """Return whether a target is a record's path, name or number, and not an address, an issue or prose."""
    if re.search(r"://|^#[1-9]|^(?i:pr|issue|gh)\W|/(?:pull|issues)/\d", target):
        return False
    if target.lower().partition("#")[0].endswith(names.TEXT_SUFFIXES):
        return True
    if re.fullmatch(r"(?i)(?:adr|rfc|rfd|decision)?[-_ #]*\d+", target):
        return True
    return " " not in target and ("/" in target or names.is_numbered(target)) and "." not in target[-5:]


def _dead_references(
    library: Library, checkout: Checkout, plan: Record, passages: list[_Passage], tracked_only: bool
) -> Iterator[Problem]:
    itself = library.owner_of(plan.path) or plan
    if itself.status.dead or not any(record.status.dead for record in library.all()):
        return
    keys = citations.keys_of(library.all())
    cited = defaultdict(list)
    for passage in passages:
        for citation in citations.find(keys, passage.block.text, plan.path):
            cited[citation.record].append(_Place(passage, citation.start, citation.end))

    amended = {each.path: each.line for each in plan.references if each.relation is Relation.AMENDS}
    settled = {itself.path, *(each.path for each in plan.references if each.path not in amended)}
    for path in {**cited, **amended}:
        record = library.get(path)
        if record and tracked_only:
            record = published.as_tracked(library, checkout, record)
        if not record or not record.status.dead or path in settled or itself.path in record.superseded_by:
            continue
        successors = [place for successor in record.superseded_by for place in cited.get(successor, [])]
        if line := amended.get(path) or _first_leaning(cited.get(path, []), successors):
            message = f"The plan leans on a {record.status} record, {path}."
            if record.superseded_by:
                message += f" Read {' and '.join(record.superseded_by)}, which replaced it."
            yield Problem(Kind.DEAD_REFERENCE, line, message)


def _first_leaning(places: list[_Place], successors: list[_Place]) -> int:
    """Return the line on which a plan leans on a dead record, or 0. `successors` name what replaced it."""
    beside_successor = {place.passage for place in successors}
    open_places = [
        place
        for place in places
        if place.is_prose
        and place.passage not in beside_successor
        and not wording.is_under_history(place.words)
    ]
    for place in open_places:
        if wording.relies_on_record(place.words):
            return place.line
    if successors or any(wording.knows_record_is_dead(place.words) for place in places):
        return 0
    return next((place.line for place in open_places if not wording.is_only_listed(place.words)), 0)


def _moved_paths(
    checkout: Checkout, plan: Record, passages: list[_Passage], tracked_only: bool
) -> Iterator[Problem]:
    if not checkout.has_git:
        return
    written = defaultdict(list)
    for passage in passages:
        for mention in mentions.find(passage.block.text):
            if not mention.repository:  # An address may be of an earlier commit
                written[mention.path].append(_Place(passage, mention.start, mention.end))

    absent = _absent(checkout, plan, written)
    try:
        history = History(checkout.root, () if tracked_only else checkout.untracked)
        fates = history.fates(list(absent)[:MAX_PATHS])
        ignored = _ignored(checkout, list(fates))
    except git.GitError:
        return  # Nothing is proved
    for path, fate in fates.items():
        if path in ignored or _is_expected(path, fate, plan, written, absent[path]):
            continue
        places = [place for place in absent[path] if place.is_prose]
        if place := next((each for each in places if not wording.is_under_history(each.words)), None):
            yield Problem(Kind.MOVED_PATH, place.line, _what_became_of(path, fate))


def _absent(checkout: Checkout, plan: Record, written: dict[str, list[_Place]]) -> dict[str, list[_Place]]:
    """Return the paths from the root that the plan may mean by names which fit no file that is there."""
    absent: dict[str, list[_Place]] = defaultdict(list)
    for name, places in written.items():
        paths = list(readings(name, plan.path))
        if not paths or name.endswith("/") or any(map(checkout.has, paths)):
            continue
        if any(map(checkout.has, checkout.paths.ending_in(name))):
            continue
        path = paths[0] if name.startswith(("./", "../")) else name.lstrip("/")
        # git lists a submodule or a link as one file, and cannot tell what is in it.
        if checkout.paths.files.isdisjoint(folders_above(path)):
            absent[path] += places
    return absent


def _ignored(checkout: Checkout, paths: list[str]) -> set[str]:
    """Return the paths that git now ignores. Such a file left the repository, but may well be made again."""
    if not paths:
        return set()
    asked = b"\0".join(os.fsencode(f"./{path}") for path in paths)
    answer = git.call(checkout.root, "check-ignore", "-z", "--stdin", stdin=asked).stdout
    return {path.removeprefix("./") for path in os.fsdecode(answer).split("\0")}


def _is_expected(
    path: str, fate: Fate, plan: Record, written: dict[str, list[_Place]], places: list[_Place]
) -> bool:
    """Return whether the plan knows that the file is gone, or came in the very commit that took it."""
    if fate.now in written:
        return True
    if fate.commit.id and any(each.path == plan.path and each.kind == "A" for each in fate.commit.changes):
        return True
    shortened = [place for name in written if path.endswith(f"/{name}") for place in written[name]]
    return any(wording.knows_file_is_absent(place.words) for place in (*places, *shortened))


def _what_became_of(path: str, fate: Fate) -> str:
    when = f"in commit {fate.commit.id[:8]}" if fate.commit.id else "in the working tree"
    if fate.now:
        return f"The plan names {path}, which was renamed {when}. It is now {fate.now}."
    if any(change.old == path for change in fate.commit.changes):
        return f"The plan names {path}, which was renamed {when} and later deleted."
    return f"The plan names {path}, which was deleted {when}."
