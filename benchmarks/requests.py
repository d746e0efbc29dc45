"""Counts the short requests that find the record which they are about, and the unrelated ones that find nothing.

usage: python -m benchmarks.requests REPOSITORY...
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from gstack.fulltext import words
from gstack.recall import from_records
from gstack.recall.request import Request
from gstack.workspace.workspace import Options, Workspace, open_workspace

UNRELATED = (
    "water the greenhouse tomatoes",
    "bluetooth firmware pairing bug",
    "loyalty points for coffee shops",
    "dark theme for the mobile app",
    "multiplayer lobby matchmaking",
    "video transcoding pipeline",
    "chess opening book",
    "battery drain on android tablets",
    "robot arm calibration",
    "piano lesson scheduling",
    "add emoji reactions to chat",
    "satellite image tiling",
    "podcast episode editing",
    "fix the printer driver crash",
    "shopping cart coupon codes",
    "photo album face tagging",
    "school timetable generator",
    "crypto wallet seed backup",
    "hospital bed allocation",
    "newsletter unsubscribe link",
)
WORDINGS = ("replace {} with zorblax", "{} zorblax", "migrate our {} setup to zorblax")


def first_three(workspace: Workspace, typed: str) -> list[str]:
    request = Request(typed, "", workspace.project.aliases, workspace.store.db)
    return [result.path for result in from_records.best(workspace, request, 3)]


def rarest_word(workspace: Workspace, title: str) -> str:
    def records_with(word: str) -> int:
        return int(
            workspace.library.db.execute("SELECT count(*) FROM words(?)", (f'"{word}"',)).fetchone()[0]
        )

    candidates = [word for word in words.keys(title) if word.isalpha() and len(word) > 2]
    return min(candidates, key=records_with, default="")


def count(root: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    with open_workspace("read", Options(cwd=root)) as workspace:
        for request in UNRELATED:
            counts["unrelated"] += 1
            counts["silent"] += not first_three(workspace, request)
        for record in workspace.library.all():
            if word := rarest_word(workspace, record.title):
                for wording in WORDINGS:
                    counts["related"] += 1
                    counts["found"] += record.path in first_three(workspace, wording.format(word))
    return counts


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as home:
        os.environ["GSTACK_HOME"] = home
        total = sum((count(Path(root)) for root in sys.argv[1:]), Counter[str]())
    print(f"Unrelated requests that find nothing: {total['silent']} of {total['unrelated']}")
    print(f"Requests that find their record: {total['found']} of {total['related']}")


if __name__ == "__main__":
    main()
