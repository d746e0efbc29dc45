"""How often the plan-mode hook sends a plan back, when the model has been shown nothing before.

    python -m benchmarks.quiet REPOSITORY... [--planted FOLDER]

A repository's *own* plans are its dated records, each checked against the records dated before it. *Another
project's* are the other repositories' own, checked against all its records. In the folder of *planted* plans,
`NAME-plan.md` breaks decisions of the repository `NAME` beside it.
"""

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gstack.cli.output import table
from gstack.recall import objections
from gstack.records.library import Library, open_library
from gstack.records.record import Record

EARLIER = 5  # Records that must be older than a plan, for it to count
LENT = 10  # Plans that each repository lends to each other one


def text_of(library: Library, record: Record, *, lead_only: bool) -> str:
    """Return a record as one plan: its lead file, and its design if it has one."""
    designs = [] if lead_only else [file for file in record.files[1:] if file.endswith("/design.md")]
    return "\n".join(map(library.text_of, [record.path, *designs]))


def own_plans(library: Library, *, lead_only: bool) -> list[tuple[str, list[Record]]]:
    dated = [record for record in library.all() if record.date]
    plans = []
    for record in dated:
        earlier = [other for other in dated if other.date < record.date]
        if len(earlier) >= EARLIER:
            plans.append((text_of(library, record, lead_only=lead_only), earlier))
    return plans


def rate(library: Library, plans: Sequence[tuple[str, list[Record]]]) -> str:
    sent_back = sum(bool(objections.to_plan(library, text, records)) for text, records in plans)
    return f"{sent_back} of {len(plans)} ({sent_back / len(plans):.0%})" if plans else "none"


def real_plans(repositories: list[Path], *, lead_only: bool) -> list[tuple[str, ...]]:
    lent = {}
    for root in repositories:
        with open_library(root) as library:
            texts = [text for text, _ in own_plans(library, lead_only=lead_only)]
        lent[root] = texts[:: max(1, len(texts) // LENT)][:LENT]

    rows: list[tuple[str, ...]] = [("Repository", "Records", "Own plans", "Other projects' plans")]
    for root in repositories:
        with open_library(root) as library:
            foreign = [(text, library.all()) for other in lent if other != root for text in lent[other]]
            own = own_plans(library, lead_only=lead_only)
            rows.append((root.name, str(len(library.all())), rate(library, own), rate(library, foreign)))
    return rows


def planted_plans(folder: Path) -> list[tuple[str, ...]]:
    """Check each plan whole, and then each paragraph as a short plan, though some have no conflict."""
    rows: list[tuple[str, ...]] = [("Planted plan", "Whole", "Its paragraphs alone")]
    for file in sorted(folder.glob("*-plan.md")):
        text = file.read_text("utf-8")
        paragraphs = [f"# Plan\n\n{each}" for each in text.split("\n\n") if len(each.split()) > 12]
        with open_library(folder / file.name.removesuffix("-plan.md")) as library:
            whole = "sent back" if objections.to_plan(library, text, library.all()) else "passed"
            rows.append((file.stem, whole, rate(library, [(each, library.all()) for each in paragraphs])))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("repositories", type=Path, nargs="*")
    parser.add_argument("--planted", type=Path, action="append", default=[], metavar="FOLDER")
    parser.add_argument(
        "--lead-only", action="store_true", help="Leave a folder record's design out of its plan"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as home:
        os.environ["GSTACK_HOME"] = home
        if given.repositories:
            print("\n".join(table(real_plans(given.repositories, lead_only=given.lead_only))))
        for folder in given.planted:
            print("\n".join(table(planted_plans(folder))))


if __name__ == "__main__":
    main()
