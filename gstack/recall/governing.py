"""Which records govern a file, and why.

`Search` and `for_diff` give every reason, and follow renames. `rules` gives the part that needs no history.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gstack import git, globs
from gstack.recall import changes, citations, naming, published, same_commit
from gstack.recall.checkout import MAX_READ, Checkout, as_source
from gstack.recall.file_history import History, Past
from gstack.recall.rules import Because, Rules, affected
from gstack.records.library import Library
from gstack.records.record import Record, Status

MAX_DELETED = 200  # Deleted files of a diff whose last text is searched for citations


class Reason(NamedTuple):
    because: Because
    file: str  # The governed one
    detail: str  # The evidence, as a clause such as "names src/billing/". It holds paths, not yet masked
    weight: int = 0  # Orders reasons of one kind, the highest first


class Governing(NamedTuple):
    record: Record
    reasons: tuple[Reason, ...]  # The best for each file, the strongest first
    in_place_of: str = ""  # If it is here as the successor of a dead record, that record. The reasons are its

    @property
    def because(self) -> Because:
        return self.reasons[0].because

    @property
    def files(self) -> list[str]:
        return [reason.file for reason in self.reasons]


class Answer(NamedTuple):
    governing: list[Governing]  # The strongest first, but a dead record's successors ahead of it
    files: list[str]  # Those that were asked about
    searched: int  # Records
    notes: list[str]  # What could not be looked at
    since: str = ""  # Of a diff: the revision or branch that it is against
    base: str = ""  # Of a diff: the commit


def for_diff(library: Library, rev: str | None, *, tracked_only: bool) -> Answer:
    """Return the records that govern what has changed since HEAD left `rev`, or else the default branch.

    Uncommitted changes count, and so do untracked files unless `tracked_only` is set.
    """
    search = Search(library, tracked_only=tracked_only)
    changed = changes.since(search.checkout, search.history, rev)
    files = [
        change.path
        for change in changed.files
        if not tracked_only or change.kind == "D" or search.checkout.is_tracked(change.path)
    ]
    deleted = [change.path for change in changed.files if change.kind == "D"][:MAX_DELETED]
    last_texts = {
        path: as_source(
            git.call(library.root, "cat-file", "blob", f"{changed.base}:./{path}").stdout[:MAX_READ]
        )
        for path in deleted
    }
    earlier = {change.path: change.old for change in changed.files if change.old}
    answer = search.about(list(dict.fromkeys(files)), last_texts, earlier)
    return answer._replace(since=changed.since, base=changed.base)


def rules(library: Library) -> Rules:
    """Return what `rules.match` needs to find a file's standing records by a glob, a citation or its name."""
    standing = [record for record in library.all() if record.status.stands]
    standing.sort(key=lambda record: record.date, reverse=True)
    names: dict[str, list[str]] = defaultdict(list)
    for each in sorted(naming.of_every_file(library, Checkout(library.root)), key=lambda each: -each.times):
        record = library.owner_of(each.source)
        if record is None or not record.status.stands:
            continue
        if each.file not in record.files and not _excludes(record, [each.file]):
            names[each.file].append(record.path)
    return Rules(
        standing=[record.path for record in standing],
        affects={record.path: _globs(record) for record in standing if record.affects},
        names={file: list(dict.fromkeys(records)) for file, records in names.items()},
        citations=citations.keys_of(library.all()),
    )


class Search:
    """One question to the records, the files and their history."""

    def __init__(self, library: Library, *, tracked_only: bool = False) -> None:
        self.library = library
        self.checkout = Checkout(library.root)
        self.history = History(library.root, () if tracked_only else self.checkout.untracked)
        self._notes: list[str] = []
        records: Iterable[Record | None] = library.all()
        if tracked_only:
            records = [published.as_tracked(library, self.checkout, record) for record in library.all()]
        self._records = {record.path: record for record in records if record}

    def about(
        self,
        files: Sequence[str],
        last_texts: Mapping[str, str] | None = None,
        earlier: Mapping[str, str] | None = None,
    ) -> Answer:
        """Return what governs these files. A diff also knows deleted files' texts, and earlier names."""
        if not self._records or not files:
            return Answer([], list(files), len(self._records), [])
        pasts, arrivals = self._from_history(files)
        names = {file: pasts[file].names if file in pasts else [] for file in files}
        for file, name in (earlier or {}).items():
            names[file] = [*names.get(file, []), name]

        found = [*self._affects(names), *self._cited(files, last_texts or {}), *self._names(names), *arrivals]
        best: dict[str, dict[str, Reason]] = defaultdict(dict)
        for path, reason in sorted(found, key=lambda pair: _strength(pair[1])):
            record = self._records.get(path)
            if record and _counts(reason, record, names[reason.file]):
                best[path].setdefault(reason.file, reason)
        governing = [Governing(self._records[path], tuple(each.values())) for path, each in best.items()]
        governing.sort(key=lambda each: (each.record.date, each.record.path), reverse=True)
        governing.sort(key=_rank)
        return Answer(self._with_successors(governing), list(files), len(self._records), self._notes)

    def _from_history(self, files: Sequence[str]) -> tuple[dict[str, Past], list[tuple[str, Reason]]]:
        """Return the files' pasts and the reasons that commits give, or as much as git could tell."""
        pasts: dict[str, Past] = {}
        arrivals = []
        if not self.checkout.has_git:
            self._notes.append("This is no git repository, so renames and commits were not looked at.")
            return pasts, []
        try:
            pasts = self.history.pasts(files)
            for each in same_commit.find(self.library, self.history, pasts):
                verb = "added" if each.added else "changed"
                detail = f"came in commit {each.commit[:8]}, which {verb} {each.file}"
                arrivals.append(
                    (each.record.path, Reason(Because.SAME_COMMIT, each.file, detail, each.added))
                )
            if self.history.cut_at:
                self._notes.append("This clone is shallow, so older renames and commits were not looked at.")
        except git.GitError as error:
            self._notes.append(f"Renames and commits may be missing, because git failed: {error.cause}")
        return pasts, arrivals

    def _affects(self, names: Mapping[str, list[str]]) -> Iterator[tuple[str, Reason]]:
        files_of = defaultdict(list)
        for file, earlier in names.items():
            for name in (file, *earlier):
                files_of[name].append(file)
        affects = {path: record.affects for path, record in self._records.items() if record.affects}
        for path, name in affected(affects, files_of):
            for file in files_of[name]:
                detail = f"says that it affects {_now(name, file)}"
                yield path, Reason(Because.AFFECTS, file, detail, weight=name == file)

    def _cited(self, files: Sequence[str], last_texts: Mapping[str, str]) -> Iterator[tuple[str, Reason]]:
        keys = citations.keys_of(self._records.values())
        for file in files:
            text = last_texts.get(file) or self.checkout.source_text(file)
            for path, line in citations.in_comments(keys, file, text).items():
                yield path, Reason(Because.CITED, file, f"is cited at {file}:{line}")

    def _names(self, names: Mapping[str, list[str]]) -> Iterator[tuple[str, Reason]]:
        for each in naming.of_files(self.library, self.checkout, names):
            owner = self.library.owner_of(each.source)
            record = self._records.get(owner.path) if owner else None
            if record is None or each.source not in record.files:
                continue
            place = f"line {each.line}"
            if each.source != record.path:
                place += f" of {each.source.removeprefix(record.path.rpartition('/')[0] + '/')}"
            if any(glob.lstrip("/").startswith(f"{each.named}*") for glob in record.affects):
                continue  # Its glob says which files of the folder it means
            if each.named.endswith("/"):
                detail, weight = f"names the folder {each.named} on {place}", -1
            else:
                detail, weight = f"names {_now(each.named, each.file)} on {place}", min(each.times, 3)
            yield record.path, Reason(Because.NAMES, each.file, detail, weight)

    def _with_successors(self, ranked: list[Governing]) -> list[Governing]:
        """Return the records in this order, but with whatever replaced a record ahead of it."""
        own = {each.record.path: each for each in ranked}
        placed: dict[str, Governing] = {}
        entered: set[str] = set()
        waiting = list(reversed(ranked))
        while waiting:
            each = waiting.pop()
            path = each.record.path
            if path in entered:
                placed.setdefault(path, each)
                continue
            entered.add(path)
            waiting.append(each)
            for successor in each.record.superseded_by:
                if successor in self._records and successor not in entered:
                    heir = Governing(self._records[successor], each.reasons, each.in_place_of or path)
                    waiting.append(own.get(successor, heir))
        return list(placed.values())


def _counts(reason: Reason, record: Record, earlier_names: Sequence[str]) -> bool:
    """Return whether a reason ties a record to a file. Only the file's own citation outweighs a `!glob`."""
    if reason.file in record.files:
        return False
    if reason.because is Because.CITED:
        return True
    if reason.because is Because.AFFECTS:
        return not _excludes(record, [reason.file])
    return not _excludes(record, [reason.file, *earlier_names])


def _globs(record: Record) -> list[str]:
    """Return a record's globs, such that `!jobs/tests/` takes out that folder's files even after `jobs/**`."""
    found = list(record.affects)
    for glob in record.affects:
        if glob.startswith("!") and not glob.endswith("**"):
            folder = glob[1:].rstrip("/")
            found.append(f"!{folder}/**" if "/" in folder else f"!**/{folder}/**")
    return found


def _excludes(record: Record, paths: Sequence[str]) -> bool:
    """Return whether a `!glob` of the record's `Affects:` takes out one of these paths."""
    taken_out = tuple(glob[1:] for glob in record.affects if glob.startswith("!"))
    return any(map(globs.matcher(taken_out), paths))


def _now(name: str, file: str) -> str:
    return file if name == file else f"{name} (now {file})"


def _strength(reason: Reason) -> tuple[int, int]:
    return list(Because).index(reason.because), -reason.weight


def _rank(each: Governing) -> tuple[int, bool, bool, bool, int]:
    """Order by reason, and then a file before its folder, and what stands before the proposed and the dead."""
    kind, lightness = _strength(each.reasons[0])
    status = each.record.status
    return kind, lightness > 0, status.dead, status is Status.PROPOSED, lightness
