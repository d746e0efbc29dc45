"""Scores the reading of records against a labelled set: `python -m benchmarks.records DIR [--misses]`.

DIR holds `labels.jsonl` and a folder `owner--name` for each repository. A label has `repo`, `path` and
`record`; that of a record also has `status`, `superseded_by`, `amended_by`, `date` and `title`. Labels that
are marked `ambiguous` are skipped, and files without a label are not judged.
"""

import argparse
import json
import os
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from gstack import git
from gstack.records.library import open_library
from gstack.records.record import Record, Status

Label = dict[str, Any]

SHOULD_BE_ALL = ("found", "right status", "right successors", "right amendments", "right date", "right title")
SHOULD_BE_NONE = ("dead shown as live", "live shown as dead", "templates listed", "other non-records listed")


class Score:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.totals: Counter[str] = Counter()
        self.misses: list[str] = []

    def add(self, label: Label, record: Record | None) -> None:
        if not label["record"]:
            is_template = "template" in label.get("note", "")
            self._count(
                "templates listed" if is_template else "other non-records listed", label, bool(record)
            )
            return
        self._count("found", label, record is not None)
        status = record.status if record else None
        self._count("right status", label, status == label["status"], f"{status}, not {label['status']}")
        if record:
            self._add_found(label, record)

    def _add_found(self, label: Label, record: Record) -> None:
        if Status(label["status"]).dead:
            self._count("dead shown as live", label, not record.status.dead)
        else:
            self._count("live shown as dead", label, record.status.dead)
        for measure, key in (("right successors", "superseded_by"), ("right amendments", "amended_by")):
            labelled, read = label.get(key), getattr(record, key)
            if labelled is not None and (labelled or read):
                self._count(measure, label, set(labelled) == set(read), f"{read}, not {labelled}")
        days = [day for day in (label.get("date"), label.get("path_date")) if day]
        if days and not label.get("date_ambiguous"):
            self._count("right date", label, record.date in days, f"{record.date!r}, not {days[0]}")
        if label.get("title"):
            same = _letters(record.title) == _letters(label["title"])
            self._count("right title", label, same, f"{record.title!r}, not {label['title']!r}")

    def _count(self, measure: str, label: Label, holds: bool, detail: str = "") -> None:
        self.totals[measure] += 1
        self.counts[measure] += holds
        if holds != (measure in SHOULD_BE_ALL):
            self.misses.append(f"{measure}: {label['repo']} {label['path']} {detail}".rstrip())


def _letters(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _records_of(source: Path) -> dict[str, Record]:
    """Return the records of a copy of a folder, made a repository of its own, with a throw-away home."""
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as scratch:
        os.environ["HOME"] = scratch
        os.environ["GSTACK_HOME"] = f"{scratch}/.gstack"
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/.cache"
        root = Path(shutil.copytree(source, Path(scratch, "repository"), symlinks=True))
        git.run(root, "init", "-q")
        with open_library(root) as library:
            return {record.path: record for record in library.all()}


def score(folder: Path) -> Score:
    by_repository: dict[str, list[Label]] = defaultdict(list)
    for line in (folder / "labels.jsonl").read_text("utf-8").splitlines():
        label = json.loads(line)
        if not label.get("ambiguous"):
            by_repository[label["repo"]].append(label)

    result = Score()
    for repository, labels in by_repository.items():
        records = _records_of(folder / repository.replace("/", "--"))
        for label in labels:
            result.add(label, records.get(label["path"]))
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--misses", action="store_true", help="name each record that was read wrongly")
    arguments = parser.parse_args()
    if not (arguments.folder / "labels.jsonl").is_file():
        parser.error(f"{arguments.folder} holds no labels.jsonl.")

    result = score(arguments.folder)
    for measure in (*SHOULD_BE_ALL, *SHOULD_BE_NONE):
        count, total = result.counts[measure], result.totals[measure]
        share = f"{count / total:7.1%}" if total else ""
        print(f"{measure:26}{count:5} of {total:<5}{share}")
    if arguments.misses:
        print("", *sorted(result.misses), sep="\n")


if __name__ == "__main__":
    main()
