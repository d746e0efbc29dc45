"""The records of one working tree, as they stand now."""

import contextlib
import functools
import json
import posixpath
import sqlite3
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from gstack import repository_settings
from gstack.errors import GstackError
from gstack.fulltext import ranking, words
from gstack.fulltext.words import Term
from gstack.records import cache, finding, formats, index, names, typescript
from gstack.records.facts import Facts
from gstack.records.finding import Candidate
from gstack.records.record import Gap, Record, Reference, Relation, Status, Unreadable
from gstack.records.sources import Sources
from gstack.records.succession import Resolver, Succession
from gstack.records.tree import Tree, is_outside

Answer = TypeVar("Answer")

# Damage shows as an error of SQLite's, or as a stored value that cannot be decoded.
_CACHE_FAILURES = (sqlite3.Error, OSError, ValueError, TypeError)


@contextlib.contextmanager
def open_library(
    root: Path,
    *,
    project_names: frozenset[str] = frozenset(),
    hidden: Callable[[str], bool] | Container[str] = frozenset(),
) -> Iterator["Library"]:
    """Find and read the records of the working tree at `root`.

    `project_names`, such as `github.com/acme/api`, select the TypeScript gstack's files. `hidden` tells
    which paths to treat as private, besides the files that say so themselves.
    """
    library = Library(root, project_names, hidden if callable(hidden) else hidden.__contains__)
    try:
        yield library
    finally:
        library.db.close()


class Library:
    """Made by `open_library`. Private records are in none of its answers."""

    db: sqlite3.Connection  # The cache. Prefer `query`, which survives damage to it

    def __init__(self, root: Path, project_names: frozenset[str], hidden: Callable[[str], bool]) -> None:
        self._tree = Tree(root)
        self.root = self._tree.root
        self.settings = repository_settings.load(self.root)
        decisions = list(typescript.decisions(self._tree, project_names))
        self._sources = Sources(self._tree, hidden, decisions)
        self._candidates = [
            *finding.find(self._tree, self.settings, project_names),
            *typescript.documents(self.root, project_names),
            *(decision.candidate for decision in decisions),
        ]
        self._load()

    def all(self) -> list[Record]:
        """Return every record: those in the tree by path, and then the TypeScript gstack's."""
        return list(self._records.values())

    def get(self, path: str) -> Record | None:
        return self._records.get(path)

    def owner_of(self, file_path: str) -> Record | None:
        """Return the record that a file is the lead or a part of."""
        return self._owners.get(file_path)

    def text(self, record: Record) -> str:
        """Return the text of a record's lead file. `record.files` names its parts, for `text_of`."""
        return self.text_of(record.path)

    def text_of(self, file: str) -> str:
        """Return a record's file as it now reads, with LF line ends and with credentials not masked."""
        text = self._sources.text(file) if file in self._owners else None
        if text is None:
            raise GstackError(f"{file} is not a record's file. `gstack decisions` lists the records.")
        return text

    @property
    def unreadable(self) -> list[Unreadable]:
        """Return the records and config files that could not be read, each with the cause."""
        of_settings = [Unreadable(repository_settings.FILE, cause) for cause in self.settings.problems]
        problems = [*of_settings, *self._tree.problems, *self._index.problems]
        return [problem for problem in problems if not self._sources.hidden(problem.path)]

    @property
    def gaps(self) -> list[Gap]:
        """Return what a limit, or a failure of git, left out."""
        return list(dict.fromkeys(self._tree.gaps))

    @property
    def private_files(self) -> list[str]:
        """Return the paths of the files that would be records if they were not private."""
        return [path for _, facts in self._index.members for path in facts.private_files]

    @property
    def limits_hit(self) -> list[str]:
        """Return the sentences of `gaps`."""
        return list(dict.fromkeys(gap.sentence for gap in self.gaps))

    def passed_over(self) -> list[str]:
        """Return the pages in a known folder of records that a guess left out. Each is read, so this is slow."""
        unproven = [each.path for each in self._index.unproven if formats.has_known_folder(each.format)]
        found = []
        for path in sorted({*self._tree.passed_over, *unproven} - self._owners.keys()):
            with contextlib.suppress(GstackError):
                if self._sources.text(path):  # Neither private nor empty
                    found.append(path)
        return found

    def row_of(self, record: Record) -> int:
        """Return a record's row in the tables `words` and `records`."""
        return self._index.rows[record.path]

    def at_row(self, row: int) -> Record | None:
        return self._by_row.get(row)

    def search(self, terms: list[Term] | str, limit: int) -> list[tuple[Record, float]]:
        """Return the records that best match a request or its terms, with scores on the scale of pages'."""
        wanted = words.terms(terms) if isinstance(terms, str) else terms
        scores = self.query(lambda db: ranking.scores(db, wanted, self._by_row.__contains__))
        found = [(self._by_row[row], score) for row, score in scores.items()]
        return sorted(found, key=lambda hit: (-hit[1], hit[0].path))[:limit]

    def query(self, ask: Callable[[sqlite3.Connection], Answer]) -> Answer:
        """Return `ask(db)`. If the cache proves damaged or locked, it is built again and asked once more.

        The rows of records may then be others, so `ask` should call `row_of` and `at_row` itself.
        """
        try:
            return ask(self.db)
        except sqlite3.DatabaseError as error:
            self.db.close()
            if not cache.cannot_write(error):
                cache.discard(cache.file_for(self.root))
            self._use(cache.in_memory())
            return ask(self.db)

    def parse(self, text: str, path: str = "") -> Record:
        """Return any text as a record, with its references resolved. It ends no record and is not stored.

        `path` is where it lies from the root, if anywhere. Relative links start there, or else in plans_dir.
        """
        from gstack.records import reading

        source = path or posixpath.join(self._tree.from_root(self.settings.plans_dir), "-")
        candidate = Candidate((source,), formats.PLAN, names.stem(path), f"{posixpath.dirname(source)}/")
        facts = reading.read(candidate, text)
        return Record(
            path=path,
            title=facts.title,
            date=facts.date,
            status=facts.status,
            format=facts.format,
            affects=facts.affects,
            in_tree=False,
            references=self._without_private(self._resolved(source, facts)),
            feature=facts.feature,
            skill=facts.skill,
            verdict=facts.verdict,
        )

    def resolve(self, target: str, source: str = "") -> Record | None:
        """Return the record that a path, link, name or number such as `ADR-12` means in the file `source`."""
        return self.get(self._resolver.resolve(Reference(Relation.REPLACES, target, 0), source))

    def replacing(self, path: str, title: str) -> tuple[str, ...]:
        """Return the records that say they replace a file which is no record here, such as a deleted one."""
        dangling = [
            (record, reference)
            for record in self._records.values()
            for reference in record.references
            if reference.relation is Relation.REPLACES and not reference.resolved
        ]
        if not dangling:
            return ()
        folder = f"{posixpath.dirname(path)}/"
        gone = (Candidate((path,), formats.ADR, names.stem(path), folder), Facts(title))
        resolver = Resolver([gone])
        own_statuses = {candidate.path: facts.status for candidate, facts in self._index.members}
        succession = Succession()
        for record, reference in dangling:
            other = resolver.resolve(reference, record.path)
            succession.add(record.path, own_statuses[record.path], reference.relation, other)
        return tuple(sorted(succession.successors[path]))

    @functools.cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self._index.members)

    def _load(self) -> None:
        """Use the cache on disk. If it is damaged, make it anew; if it cannot be written, work in memory."""
        file = cache.file_for(self.root)
        if not self._candidates and not file.exists():
            self._use(cache.in_memory())
            return
        for _ in range(2):
            try:
                self._use(cache.on_disk(file))
                return
            except _CACHE_FAILURES as error:
                if cache.cannot_write(error):
                    break
                cache.discard(file)
        try:
            self._use(cache.in_memory(copy_of=file))
        except _CACHE_FAILURES:
            self._use(cache.in_memory())

    def _use(self, db: sqlite3.Connection) -> None:
        try:
            self._index = index.refresh(db, self._sources, self._candidates)
        except BaseException:
            db.close()
            raise
        self.db = db
        self._records = {record.path: record for record in self._linked_records()}
        self._owners = {file: record for record in self._records.values() for file in record.files}
        self._by_row = {row: self._records[path] for path, row in self._index.rows.items()}

    def _linked_records(self) -> Iterator[Record]:
        references = {each.path: self._resolved(each.path, facts) for each, facts in self._index.members}
        succession = Succession()
        for candidate, facts in self._index.members:
            for reference in references[candidate.path]:
                succession.add(candidate.path, facts.status, reference.relation, reference.path)

        shown = self._index.rows
        for candidate, facts in self._index.members:
            path = candidate.path
            if path not in shown:
                continue
            successors = succession.successors[path]
            yield Record(
                path=path,
                title=facts.title,
                date=facts.date or self._index.days.get(path, ""),
                status=succession.status_of(path, facts.status),
                superseded_by=tuple(sorted(other for other in successors if other in shown)),
                amended_by=tuple(
                    sorted(other for other in succession.amenders[path] - successors if other in shown)
                ),
                format=facts.format,
                files=facts.files,
                affects=facts.affects or _package_glob(candidate),
                tracked=self._tree.listed.get(path, False),
                in_tree=not is_outside(path),
                references=self._without_private(references[path]),
                feature=facts.feature,
                skill=facts.skill,
                verdict=facts.verdict,
            )

    def _resolved(self, source: str, facts: Facts) -> list[Reference]:
        found = []
        for reference in facts.references:
            path = self._resolver.resolve(reference, source)
            found.append(reference._replace(resolved=bool(path), path=path))
        return found

    def _without_private(self, references: list[Reference]) -> tuple[Reference, ...]:
        return tuple(each if each.path in self._index.rows else each._replace(path="") for each in references)


def _package_glob(candidate: Candidate) -> tuple[str, ...]:
    if candidate.governs in ("", "."):
        return ()
    return (f"{candidate.governs}/**",)


def own_status(text: str, header: Mapping[str, Any] | None = None) -> Status:
    """Return the status that a text gives itself, such as a brain page's. `header` is its frontmatter."""
    from gstack.records import reading

    data = json.dumps(dict(header), default=str, ensure_ascii=False) if header else ""
    return reading.read(Candidate(("",), formats.PLAN, "", ""), text, data).status
