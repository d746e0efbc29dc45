"""How often `upgrade` gives a fork without a banner the result that `--from` gives.

    scripts/bench bases CHECKOUT [--releases N] [--sample N] [--edit NAME]...

Copies upstream's skills as they were at several releases, edits one skill in one place, and plans the
upgrade to the newest commit with and without `--from`. Exits 1 if a result differs without a word.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from benchmarks import merges
from gstack import frontmatter
from gstack.cli.output import table
from gstack.errors import GstackError
from gstack.install.forks import plan
from gstack.install.forks.history import History, at, open_history
from gstack.install.forks.outcome import Outcome, Status
from gstack.install.forks.repository import open_repository
from gstack.install.merge.blocks import PROSE, Block, parse, to_text

SEEDS = 5  # Forks of each skill, for the kinds of edit that are drawn at random


class Verdict(StrEnum):
    SAME = "same"
    ASKS = "asks"
    NOTED = "different, names the other base"
    SILENT = "silently different"
    UNKNOWN = "not seen as a fork"


def _blocks(text: str) -> tuple[str, list[Block]]:
    """Return a skill's frontmatter with its fences, and the blocks of its body."""
    body = frontmatter.split(text)[1]
    return text.removesuffix(body), parse(body.removesuffix("\n") + "\n")


def each_section_deleted(text: str) -> Iterator[str]:
    """Delete each section below the title in turn, with its subsections."""
    opening, blocks = _blocks(text)
    for start, heading in enumerate(blocks):
        if heading.level > 1:
            ends = (end for end in range(start + 1, len(blocks)) if 0 < blocks[end].level <= heading.level)
            yield opening + to_text(blocks[:start] + blocks[next(ends, len(blocks)) :])


def each_paragraph_deleted(text: str) -> Iterator[str]:
    """Delete each paragraph and list item in turn."""
    opening, blocks = _blocks(text)
    for index, block in enumerate(blocks):
        if block.kind in PROSE:
            yield opening + to_text(blocks[:index] + blocks[index + 1 :])


def _seeded(*edits: merges.Edit) -> Callable[[str], Iterator[str]]:
    return lambda text: (merges.edited(text, edits, f"{seed}{text}") for seed in range(SEEDS))


EDITS: dict[str, Callable[[str], Iterator[str]]] = {
    "section": each_section_deleted,
    "none": lambda text: iter([text]),
    "paragraph": each_paragraph_deleted,
    "reword": _seeded(merges.reword_line),
    "add": _seeded(merges.add_phase),
    "mixed": _seeded(*merges.THREE, merges.rewrap, merges.crlf),
}


def moments_to_fork(history: History, count: int) -> list[int]:
    """Return releases spread over upstream's life, or commits if it has too few releases."""
    newest = len(history.commits) - 1
    moments = sorted({release.span.start for release in history.releases} - {newest})
    if len(moments) < count:
        moments = list(range(newest))
    moments = [moment for moment in moments if merges.skills_at(history, moment)]
    return moments[:: -max(1, len(moments) // count)][:count]


def copy_skills(history: History, moment: int, folder: Path) -> None:
    """Write upstream's skills folder as it was at that moment."""
    for path, revisions in history.files.items():
        revision = at(revisions, moment)
        if revision and path.startswith("skills/"):
            file = folder / path.removeprefix("skills/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(history.repository.blob(revision.blob) or b"")


def judge(guessed: Outcome, told: Outcome) -> Verdict:
    """Compare the plan for a guessed base with the plan for the true one."""
    if guessed.status == Status.UNSURE:
        return Verdict.ASKS
    if _files(guessed) == _files(told):
        return Verdict.SAME
    if any(_files(rival) == _files(told) for rival in guessed.rivals):
        return Verdict.NOTED
    return Verdict.SILENT


def _files(outcome: Outcome) -> dict[Path, bytes | None]:
    """Return the files that the merge changes, with any conflict markers."""
    return {each.local.path: each.after for each in outcome.carried if each.after != each.local.data}


def judge_fork(history: History, moment: int, folder: Path, name: str) -> dict[str, Verdict]:
    """Return the verdict on one skill when it is upgraded alone, and when its siblings are beside it."""
    newest = len(history.commits) - 1
    try:
        told = plan.plan(folder / name, history, newest, moment).forks[0]
    except GstackError:  # So little of it is left that even --from does not take it for a fork
        return {"alone": Verdict.UNKNOWN, "with siblings": Verdict.UNKNOWN}
    alone = plan.plan(folder / name, history, newest).forks[0]
    together = plan.plan(folder, history, newest, only=[name]).forks[0]
    return {"alone": judge(alone, told), "with siblings": judge(together, told)}


def measure(
    history: History, kinds: Sequence[str], releases: int, sample: int
) -> dict[str, Counter[Verdict]]:
    """Count the verdicts for each kind of edit, and name each silent difference on stderr."""
    counts: dict[str, Counter[Verdict]] = {}
    surviving = merges.skills_at(history, len(history.commits) - 1)
    for moment in moments_to_fork(history, releases):
        skills = {name: text for name, text in merges.skills_at(history, moment).items() if name in surviving}
        with tempfile.TemporaryDirectory(prefix="gstack-bench-") as temporary:
            folder = Path(temporary)
            copy_skills(history, moment, folder)
            for kind in kinds:
                for name, number, fork in _forks(skills, kind, sample):
                    file = folder / name / "SKILL.md"
                    file.write_bytes(fork.encode())
                    for setting, verdict in judge_fork(history, moment, folder, name).items():
                        counts.setdefault(f"{kind}, {setting}", Counter())[verdict] += 1
                        if verdict == Verdict.SILENT:
                            print(
                                f"{history.label(moment)} {name}: {kind} {number}, {setting}", file=sys.stderr
                            )
                    file.write_bytes(skills[name].encode())
    return counts


def _forks(skills: dict[str, str], kind: str, sample: int) -> list[tuple[str, int, str]]:
    """Return each fork as its skill's name, its number and its text. A `sample` of 0 keeps them all."""
    forks = [(name, *fork) for name, text in skills.items() for fork in enumerate(EDITS[kind](text))]
    if 0 < sample < len(forks):
        return sorted(random.Random(kind).sample(forks, sample))
    return forks


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench bases", description=__doc__.split("\n")[0])
    parser.add_argument("checkout", metavar="CHECKOUT", help="a repository with skills/*/SKILL.md")
    parser.add_argument("--releases", type=int, default=6, help="how many to fork from (default: 6)")
    parser.add_argument("--sample", type=int, default=0, help="forks a release and edit (default: all)")
    parser.add_argument("--edit", action="append", choices=EDITS, help="the kind of edit (default: section)")
    arguments = parser.parse_args(argv)
    try:
        with open_repository(arguments.checkout) as repository:
            history, _ = open_history(repository, None)
            counts = measure(
                history, arguments.edit or ["section"], max(arguments.releases, 1), arguments.sample
            )
    except GstackError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    if not counts:
        print("No past skill of this repository is in skills/*/SKILL.md.", file=sys.stderr)
        return 2
    rows = [[title, *(str(found[verdict]) for verdict in Verdict)] for title, found in counts.items()]
    print(*table([["Edit", *Verdict], *rows]), sep="\n")
    return 1 if any(found[Verdict.SILENT] for found in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
