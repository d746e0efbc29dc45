"""Bringing the cache up to date with the files. Where nothing has changed, nothing is parsed or written."""

import contextlib
import sqlite3
import time
from collections import Counter
from typing import NamedTuple

from gstack import git
from gstack.errors import GstackError
from gstack.fulltext import ranking
from gstack.records import cache, history, names
from gstack.records.facts import Facts
from gstack.records.finding import Candidate
from gstack.records.formats import Proof
from gstack.records.record import Gap, Unreadable
from gstack.records.sources import Sources
from gstack.records.tree import is_outside
from gstack.text import plural

MAX_RECORDS = 10_000
MAX_INDEXED = 2_000_000  # Characters of one record, parts included
BATCH = 250  # New readings that are stored together
RETRY_SECONDS = 3600  # For which git is not asked for dates, once it has failed twice in a row


class Reading(NamedTuple):
    stamp: str
    digest: str
    facts: Facts


class Index(NamedTuple):
    members: list[tuple[Candidate, Facts]]  # Every record, private ones too
    rows: dict[str, int]  # Of those that may be shown
    days: dict[str, str]  # From git
    problems: list[Unreadable]
    unproven: list[Candidate]  # Those whose text does not show that they are records


def refresh(db: sqlite3.Connection, sources: Sources, candidates: list[Candidate]) -> Index:
    """Return the records among the candidates, once the cache holds what their files now say."""
    stored = {
        path: Reading(stamp, digest, Facts.from_json(facts))
        for path, stamp, digest, facts in db.execute("SELECT path, stamp, digest, facts FROM readings")
    }
    sources.encodings.update(db.execute("SELECT digest, encoding FROM files WHERE encoding IS NOT NULL"))
    readings = _read_all(db, sources, candidates, stored)
    admitted = _admitted(candidates, readings)
    if len(admitted) > MAX_RECORDS:
        sentence = f"Only {MAX_RECORDS:,} of {len(admitted):,} records are used."
        sources.tree.gaps.append(
            Gap(f"{sentence} Leave some folders out with records_exclude in .gstack.yaml.")
        )
    for candidate in admitted:
        if readings[candidate.path].facts.skimmed:
            facts = sources.facts(candidate, may_skim=False)
            readings[candidate.path] = readings[candidate.path]._replace(facts=facts)

    problems = [problem for each in admitted for problem in readings[each.path].facts.problems]
    members = [
        (each, readings[each.path].facts) for each in admitted if _is_record(readings[each.path].facts)
    ]
    shown = {candidate.path: readings[candidate.path] for candidate, facts in members if facts.files}
    shown = dict(list(shown.items())[:MAX_RECORDS])

    if _indexed(db) != {path: reading.digest for path, reading in shown.items()} or not _same(
        stored, readings
    ):
        with cache.writing(db):
            _store_readings(db, stored, readings)
            _store_records(db, sources, shown, readings)
    elif stored != readings:
        with contextlib.suppress(sqlite3.OperationalError), cache.writing(db):  # New stamps only save time
            _store_readings(db, stored, readings)

    rows = {path: row for row, path in db.execute("SELECT id, path FROM records") if path in shown}
    undated = [
        path for path, reading in shown.items() if not reading.facts.date and sources.tree.listed.get(path)
    ]
    for (path,) in db.execute("SELECT path FROM records WHERE is_cut").fetchall():
        sentence = f"Only the first {MAX_INDEXED:,} characters of a long record are searched."
        sources.tree.gaps.append(Gap(sentence, f"Split {names.parent(path) or path}, or shorten it"))
    for reading in shown.values():
        sentence = "Some letters in a record could not be read, and are shown as \ufffd."
        sources.tree.gaps += [Gap(sentence, doubt.removesuffix(".")) for doubt in reading.facts.doubts]
    admitted_paths = {candidate.path for candidate in admitted}
    return Index(
        members,
        {path: rows.get(path, 0) for path in shown},
        _days(db, sources, undated),
        problems,
        [candidate for candidate in candidates if candidate.path not in admitted_paths],
    )


def _read_all(
    db: sqlite3.Connection, sources: Sources, candidates: list[Candidate], stored: dict[str, Reading]
) -> dict[str, Reading]:
    """Return what each candidate says. It is stored as it goes, so a command that is cut short helps the next."""
    readings: dict[str, Reading] = {}
    fresh: dict[str, Reading] = {}
    for candidate in candidates:
        earlier = stored.get(candidate.path)
        reading = readings[candidate.path] = _current(sources, candidate, earlier)
        if earlier is None:
            fresh[candidate.path] = reading
        if len(fresh) == BATCH:
            with cache.writing(db):
                _store_readings(db, {}, fresh)
            fresh = {}
    return readings


def _current(sources: Sources, candidate: Candidate, stored: Reading | None) -> Reading:
    stamp = sources.stamp(candidate)
    if stored and stamp and stamp == stored.stamp:
        return stored
    digest = sources.digest(candidate)
    if stored and digest == stored.digest:
        return stored._replace(stamp=stamp)
    return Reading(stamp, digest, sources.facts(candidate, may_skim=True))


def _same(stored: dict[str, Reading], readings: dict[str, Reading]) -> bool:
    """Return whether the two differ in nothing but stamps."""
    if stored.keys() != readings.keys():
        return False
    return all(reading[1:] == stored[path][1:] for path, reading in readings.items())


def _is_record(facts: Facts) -> bool:
    return bool(facts.files or facts.private_files) and not facts.is_template


def _admitted(candidates: list[Candidate], readings: dict[str, Reading]) -> list[Candidate]:
    """Return the candidates that have the proof which their format asks for."""
    sizes: Counter[str] = Counter()
    with_proof: Counter[str] = Counter()
    for candidate in candidates:
        if candidate.format.proof is Proof.STATUS and names.is_numbered(candidate.name):
            sizes[candidate.folder] += 1
            with_proof[candidate.folder] += readings[candidate.path].facts.has_proof

    def is_admitted(candidate: Candidate) -> bool:
        facts = readings[candidate.path].facts
        if candidate.format.proof is Proof.PLACE:
            return True
        if candidate.format.proof is Proof.SHAPE:
            return names.is_numbered(candidate.name) or facts.has_proof or facts.has_shape or not facts.files
        if not names.is_numbered(candidate.name):
            return facts.has_proof
        is_in_a_log = 3 * with_proof[candidate.folder] >= sizes[candidate.folder]
        if names.stem(candidate.path) == candidate.name:
            return is_in_a_log
        # A README may only explain its folder, so it must speak for itself.
        return facts.has_proof or (is_in_a_log and names.stem(candidate.path) not in names.INDEXES)

    return list(filter(is_admitted, candidates))


def _indexed(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT path, digest FROM records"))


def _store_readings(db: sqlite3.Connection, stored: dict[str, Reading], readings: dict[str, Reading]) -> None:
    gone = [(path,) for path in stored if path not in readings]
    db.executemany("DELETE FROM readings WHERE path = ?", gone)
    db.executemany("DELETE FROM days WHERE path = ?", gone)
    for path, reading in readings.items():
        if reading != stored.get(path):
            row = (path, reading.stamp, reading.digest, reading.facts.to_json())
            db.execute("REPLACE INTO readings VALUES (?, ?, ?, ?)", row)


def _store_records(
    db: sqlite3.Connection, sources: Sources, shown: dict[str, Reading], readings: dict[str, Reading]
) -> None:
    indexed = _indexed(db)  # Read under the lock: another command may have done the work meanwhile
    outdated = [path for path, digest in indexed.items() if path not in shown or shown[path].digest != digest]
    for path in outdated:
        (row,) = db.execute("SELECT id FROM records WHERE path = ?", (path,)).fetchone()
        db.execute("DELETE FROM words WHERE rowid = ?", (row,))
        db.execute("DELETE FROM files WHERE record = ?", (row,))
        if path not in shown:
            db.execute("DELETE FROM records WHERE id = ?", (row,))
    if any(_may_have_turned_private(path, readings) for path in outdated):
        cache.scrub(db)
    for path, reading in shown.items():
        if indexed.get(path) != reading.digest:
            _add_record(db, sources, path, reading)


def _may_have_turned_private(path: str, readings: dict[str, Reading]) -> bool:
    if path in readings:
        return bool(readings[path].facts.private_files)
    # It is gone: redacted from the TypeScript gstack's log, or perhaps renamed as it was made private.
    return is_outside(path) or any(reading.facts.private_files for reading in readings.values())


def _add_record(db: sqlite3.Connection, sources: Sources, path: str, reading: Reading) -> None:
    db.execute(
        "INSERT INTO records (path, digest) VALUES (?, ?) ON CONFLICT (path) DO UPDATE SET digest = excluded.digest",
        (path, reading.digest),
    )
    (row,) = db.execute("SELECT id FROM records WHERE path = ?", (path,)).fetchone()
    body = ""
    length = 0
    for file in reading.facts.files:
        try:
            text = sources.text(file) or ""
        except GstackError:  # It has changed within this command, and the next one will see that
            continue
        digest = sources.last_read.get(file, "")
        db.execute(
            "INSERT INTO files (record, path, digest, encoding) VALUES (?, ?, ?, ?)",
            (row, file, digest, sources.encodings.get(digest)),
        )
        body += f"{text}\n"[: MAX_INDEXED - len(body)]
        length += len(text) + 1
    db.execute("UPDATE records SET is_cut = ? WHERE id = ?", (length > MAX_INDEXED, row))
    labels = " ".join([_name_of(path), reading.facts.feature])
    ranking.insert(db, [(row, ranking.Fields(reading.facts.title, labels, body))])


def _name_of(path: str) -> str:
    """Return the name of a record's file, or that of its folder where the file's is the format's."""
    if names.stem(path) in (*names.LEADS, "spec", "requirements", "design"):
        return names.stem(path.rpartition("/")[0])
    return names.stem(path)


def _days(db: sqlite3.Connection, sources: Sources, undated: list[str]) -> dict[str, str]:
    """Return git's dates for these records. git is asked only about those for which it has given none."""
    stored = {path: (day, state) for path, day, state in db.execute("SELECT path, day, history FROM days")}
    days = {path: stored.get(path, ("", ""))[0] for path in undated}
    lacking = [path for path in undated if not days[path]]
    known = history.of(sources.tree.root) if lacking else None
    if known is None:
        return days
    lacking = [path for path in lacking if stored.get(path) != ("", known.state)]
    if lacking:
        days |= _ask_for_days(db, sources, known, lacking)
    return days


def _ask_for_days(
    db: sqlite3.Connection, sources: Sources, known: history.History, paths: list[str]
) -> dict[str, str]:
    """Return and store git's dates. A failure is no answer, so the next command asks again.

    After a second failure it waits, since a history that is always too long would slow every command.
    """
    cause, retry_at = db.execute("SELECT cause, retry_at FROM days_failure").fetchone() or ("", 0)
    if not 0 < retry_at - time.time() <= RETRY_SECONDS:
        try:
            days = history.first_days(sources.tree.root, known, paths)
        except git.GitError as error:
            retry_at = time.time() + RETRY_SECONDS if cause else 0
            cause = error.cause
            with contextlib.suppress(sqlite3.OperationalError), cache.writing(db):
                db.execute(
                    "REPLACE INTO days_failure (rowid, cause, retry_at) VALUES (1, ?, ?)", (cause, retry_at)
                )
        else:
            with contextlib.suppress(sqlite3.OperationalError), cache.writing(db):
                db.execute("DELETE FROM days_failure")
                rows = [(path, days.get(path, ""), known.state) for path in paths]
                db.executemany("REPLACE INTO days VALUES (?, ?, ?)", rows)
            return days
    remedy = "git is asked again within an hour. A record with a `Date:` line does not need it"
    sources.tree.gaps.append(Gap(f"git gave no date for {plural(len(paths), 'record')}: {cause}", remedy))
    return {}
