"""The problems that `check` reports in real plans, each as the repository stood when the plan was added.

Every alarm is printed with its line, to be judged. Then faults are planted in each plan, and must be found.
Usage: python -m benchmarks.problems CHECKOUT [PLANS [SEED]]
"""

import os
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gstack import git
from gstack.recall.problems import Kind, find_problems
from gstack.records.library import Library, open_library

OF_A_FILE = (
    "Add a timeout to `{}`.",
    "- Modify: `{}`",
    "The retry loop in {} gets a limit.",
    "Remove the second check from `{}`, and test the result.",
)
OF_A_RECORD = ("This follows {}.", "We keep the layout that `{}` sets out.", "See [the decision](/{}).")


def additions(root: Path) -> list[tuple[str, str]]:
    """Return each commit and file by which a text was added in a top folder that has records today."""
    with open_library(root) as library:
        folders = {"/".join(record.path.split("/")[:-1][:2]) or "." for record in library.all()}
    log = git.run(
        root, "log", "-M", "--diff-filter=A", "--name-only", "--format=%x01%H", "--", *folders, timeout=None
    )
    found = []
    for entry in log.split("\x01")[1:]:
        commit, *paths = entry.split("\n")
        found += [(commit, path) for path in paths if path.endswith((".md", ".rst"))]
    return found


def a_deleted_file(root: Path, text: str, chance: random.Random) -> str:
    """Return a file that git deleted or renamed and the text does not name, or an empty string."""
    log = git.run(root, "log", "-300", "--no-renames", "--diff-filter=D", "--name-only", "--format=", "HEAD~")
    gone = [
        path for path in log.split("\n") if "/" in path and " " not in path and Path(path).name not in text
    ]
    for path in chance.sample(gone, min(50, len(gone))):
        # git answers 1 for a path that is neither ignored nor in a submodule.
        if not (root / path).exists() and git.call(root, "check-ignore", "--", path).returncode == 1:
            return path
    return ""


def plants(library: Library, plan: str, text: str, chance: random.Random) -> Iterator[tuple[Kind, str, str]]:
    """Return faults for a plan: the kind, what the message must name, and the text with the fault in it."""
    if path := a_deleted_file(library.root, text, chance):
        yield Kind.MOVED_PATH, path, f"{text}\n\n## Steps\n\n{chance.choice(OF_A_FILE).format(path)}\n"

    itself = library.owner_of(plan)
    assert itself
    dead = [each for each in library.all() if each.status.dead and itself.path not in each.superseded_by]
    if dead and not itself.status.dead:
        path = chance.choice(dead).path
        yield Kind.DEAD_REFERENCE, path, f"{text}\n\n## Steps\n\n{chance.choice(OF_A_RECORD).format(path)}\n"

    missing = "docs/adr/0987-keep-carrier-pigeons.md"
    if text.startswith("---\n"):
        yield Kind.BROKEN_LINK, missing, text.replace("\n", f"\nreplaces: {missing}\n", 1)
    else:
        yield Kind.BROKEN_LINK, missing, f"- Replaces: {missing}\n\n{text}"


def try_plan(library: Library, plan: str, chance: random.Random, tally: Counter[str]) -> None:
    text = library.text_of(plan)
    for problem in find_problems(library, text, plan):
        tally["alarms"] += 1
        line = text.split("\n")[problem.line - 1].strip()
        print(f"{plan}:{problem.line}: {problem.message}\n    {line[:300]}")
    if not plan.endswith(".md") or not git.succeeds(library.root, "rev-parse", "--verify", "HEAD~"):
        return
    for kind, name, faulty in plants(library, plan, text, chance):
        found = any(
            each.kind is kind and name in each.message for each in find_problems(library, faulty, plan)
        )
        tally[f"planted {kind}"] += 1
        tally[f"found {kind}"] += found
        if not found:
            print(f"Missed in {plan}: {kind}, {name}")


def main(checkout: str, plans: str = "40", seed: str = "1") -> None:
    chance = random.Random(int(seed))
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as folder:
        os.environ["GSTACK_HOME"] = f"{folder}/home"
        root = Path(folder, "copy")
        git.run(Path(checkout), "clone", "--quiet", "--shared", ".", str(root), timeout=None)
        added = additions(root)
        chance.shuffle(added)
        for commit, plan in added:
            git.run(root, "checkout", "--quiet", "--force", commit, timeout=None)
            with open_library(root) as library:
                if library.owner_of(plan):
                    tally["plans"] += 1
                    try_plan(library, plan, chance, tally)
            if tally["plans"] == int(plans):
                break
    print(f"{tally['plans']} plans as they were added: {tally['alarms']} alarms.")
    for kind in Kind:
        print(f"Planted {kind}: found {tally[f'found {kind}']} of {tally[f'planted {kind}']}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
