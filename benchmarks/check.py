"""Scores `gstack check` on plans that break known decisions, beside unrelated plans as the control.

A folder holds, for each case, `NAME-plan.md`, `NAME-key.json` and the repository as `NAME` (a folder or a link),
and any number of `NAME-unrelated.md`, which are tried on every repository. A key lists, for each broken decision,
its record's `paths` and `evidence` strings. The decision is named if one of the paths is printed, and quoted if one
of the strings is.
"""

import argparse
import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gstack import config
from gstack.api.check import Render, check_plan
from gstack.recall.cards import printing
from gstack.recall.cards.touching import PLAIN
from gstack.workspace.workspace import Options

# Used where the folder has no unrelated plan of its own.
UNRELATED = """# Plan: water the greenhouse

The tomatoes dry out over long weekends. A timer opens the valve for ten minutes at dawn, and a float in the
rain barrel stops the pump before it runs dry. We try it on one bed in May, and on the rest in June.
"""

Key = list[dict[str, Any]]


def _score(plan: Path, key: Key, root: Path, unrelated: Sequence[Path], render: Render) -> Counter[str]:
    """Return one case's counts, in the order of the table's columns."""

    def printed(file: Path, budget: int = 3000, within: Sequence[str] = ()) -> str:
        return render(check_plan(file, Options(cwd=root), render, budget=budget, within=within))

    def found(field: str, output: str) -> int:
        return sum(any(text in output for text in broken[field]) for broken in key)

    right = sorted({path for broken in key for path in broken["paths"] if (root / path).exists()})
    whole = printed(plan)
    controls = [check_plan(file, Options(cwd=root), render) for file in unrelated]
    return Counter(
        {
            "broken": len(key),
            "named": found("paths", whole),
            "quoted": found("evidence", whole),
            "in 1,500": found("evidence", printed(plan, 1500)),
            "with --in": found("evidence", printed(plan, within=right)),
            "controls": len(controls),
            "quoted by them": sum(found("evidence", render(control)) for control in controls),
            "shown": sum(len(control.entries) for control in controls),
            "over five": sum(len(control.entries) + control.over_budget > 5 for control in controls),
            "plain": sum(
                any(each.decision.strength >= PLAIN for each in control.entries) for control in controls
            ),
        }
    )


def _cases(folder: Path, repositories: dict[str, str]) -> dict[str, Path]:
    """Return each case's name and repository."""
    names = sorted(key.name.removesuffix("-key.json") for key in folder.glob("*-key.json"))
    if not names:
        raise SystemExit(f"{folder} has no NAME-key.json.")
    cases = {name: Path(repositories.get(name, folder / name)).resolve() for name in names}
    for name, root in cases.items():
        if not root.is_dir():
            raise SystemExit(f"{root} is no folder. Name the repository with --repository {name}=FOLDER.")
    return cases


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repository", action="append", default=[], metavar="NAME=FOLDER")
    parser.add_argument("--json", action="store_true", help="score the JSON output, and not the text")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    cases = _cases(folder, dict(pair.partition("=")[::2] for pair in arguments.repository))
    render = printing.as_json if arguments.json else printing.as_text

    rows: dict[str, Counter[str]] = {}
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as home:
        os.environ.update(HOME=home, GSTACK_HOME=f"{home}/.gstack")
        config.put("brain", "off")
        unrelated = sorted(folder.glob("*-unrelated.md")) or [Path(home, "unrelated.md")]
        Path(home, "unrelated.md").write_text(UNRELATED, "utf-8")
        for name, root in cases.items():
            key = json.loads((folder / f"{name}-key.json").read_text("utf-8"))
            rows[name] = _score(folder / f"{name}-plan.md", key, root, unrelated, render)
            totals["all OpenSpec" if (root / "openspec").is_dir() else "all others"].update(rows[name])

    columns = list(next(iter(rows.values())))
    print(f"{'':14}", *(f"{column:>{max(len(column), 9)}}" for column in columns))
    for name, counts in (rows | totals).items():
        print(f"{name:14}", *(f"{_cell(counts, column):>{max(len(column), 9)}}" for column in columns))


def _cell(counts: Counter[str], column: str) -> str:
    if column in ("named", "quoted", "in 1,500", "with --in") and counts["broken"]:
        return f"{counts[column]} {counts[column] / counts['broken']:4.0%}"
    return str(counts[column])


if __name__ == "__main__":
    main()
