"""How many of a repository's files `why` can explain, and a random sample of its answers to judge.

Usage: python -m benchmarks.why CHECKOUT [ANSWERS_PER_REASON [SEED]]
"""

import os
import random
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from gstack import git
from gstack.recall import governing
from gstack.recall.governing import Reason
from gstack.recall.rules import Because
from gstack.records.library import Library, open_library
from gstack.records.record import Record

SAMPLED_FILES = 1000
_CODE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|cs|c|cpp|h|sh|tf|sql|proto|swift|php)$")


def kind_of(reason: Reason) -> str:
    """Return the reason, with the weaker forms of `names` and `same-commit` set apart."""
    if reason.because is Because.NAMES and reason.weight < 0:
        return "names (folder)"
    if reason.because is Because.SAME_COMMIT and not reason.weight:
        return "same-commit (changed)"
    return reason.because


def evidence(library: Library, record: Record, reason: Reason) -> str:
    """Return the line, globs or commit subject on which an answer rests."""
    if reason.because is Because.AFFECTS:
        return " ".join(record.affects)
    if commit := re.match(r"came in commit (\w+)", reason.detail):
        return git.run(library.root, "log", "-1", "--format=%s", commit[1]).strip()
    place = re.search(r"(?:line |:)(\d+)(?: of (.+))?$", reason.detail)
    assert place
    file = library.root / reason.file
    if reason.because is Because.NAMES:
        file = (library.root / record.path).parent / (place[2] or Path(record.path).name)
    return file.read_text("utf-8", "replace").split("\n")[int(place[1]) - 1].strip()


def report(library: Library, per_reason: int, chance: random.Random) -> None:
    code = list(filter(_CODE.search, git.run(library.root, "ls-files", "-z").split("\0")))
    files = chance.sample(code, min(SAMPLED_FILES, len(code)))
    answers = defaultdict(list)
    for each in governing.Search(library).about(files).governing:
        for reason in () if each.in_place_of else each.reasons:
            answers[kind_of(reason)].append((each.record, reason))

    explained = {reason.file for found in answers.values() for _, reason in found}
    print(
        f"{len(library.all())} records. {len(explained)} of {len(files)} sampled code files have an answer."
    )
    for kind, found in sorted(answers.items()):
        print(f"\n{kind}: {len(found)} answers, for {len({reason.file for _, reason in found})} files")
        for record, reason in chance.sample(found, min(per_reason, len(found))):
            print(f"- {reason.file} <- {record.title[:80]} ({record.status})")
            print(f"    {evidence(library, record, reason)[:220]}")


def main(checkout: str, per_reason: str = "10", seed: str = "1") -> None:
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as home:
        os.environ["GSTACK_HOME"] = home
        with open_library(Path(checkout)) as library:
            report(library, int(per_reason), random.Random(int(seed)))


if __name__ == "__main__":
    main(*sys.argv[1:])
