"""How often `upgrade` gives a fork without a banner the result that `--from` gives.

    scripts/bench bases CHECKOUT [--releases N] [--sample N] [--edit NAME]...

Copies upstream's skills as they were at several releases, edits one skill in one place, and plans the
upgrade to the newest commit with and without `--from`: alone, beside skills of the same release, and
beside those of another. Exits 1 if a result is wrong.
"""

import argparse
import contextlib
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from benchmarks import merges
from gstack import frontmatter
from gstack.cli.output import table
from gstack.errors import GstackError
from gstack.install.forks import plan, wording
from gstack.install.forks.history import History, at, during, open_history
from gstack.install.forks.lineage import SKILL
from gstack.install.forks.outcome import Outcome, Status
from gstack.install.forks.repository import open_repository
from gstack.install.merge.blocks import PROSE, Block, parse, to_text

SETTINGS = ("alone", "same time", "mixed times")  # The skills beside the fork
SEEDS = 5  # Forks of each skill, for the kinds of edit that are drawn at random


class Verdict(StrEnum):
    SAME = "same"
    NOTED = "same, names another base"
    ASKS = "asks, true base first"
    ASKS_LATER = "asks, true base later"
    SHOWN = "brings in more, and shows it"
    WRONG = "wrong"
    UNKNOWN = "not seen as a fork"


@dataclass(frozen=True)
class Copy:
    """A skill as the user copied it."""

    text: str
    previous: str  # Upstream's text before this one, or the same if it is the first
    other_files: list[str]


Edit = tuple[str, str | None]  # A file of the skill, and its new text; None deletes it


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


def newest_lines_deleted(copy: Copy) -> Iterator[Edit]:
    """Delete just the lines that upstream added last, which makes the fork look as old as it can."""
    before = wording.lines_of(copy.previous)
    kept = [line for line in copy.text.split("\n") if wording.lines_of(line) <= before]
    if (text := "\n".join(kept)) != copy.text:
        yield SKILL, re.sub(r"\n{3,}", "\n\n", text)


def _of_text(edit: Callable[[str], Iterator[str]]) -> Callable[[Copy], Iterator[Edit]]:
    return lambda copy: ((SKILL, text) for text in edit(copy.text))


def _seeded(*edits: merges.Edit) -> Callable[[Copy], Iterator[Edit]]:
    return _of_text(lambda text: (merges.edited(text, edits, f"{seed}{text}") for seed in range(SEEDS)))


EDITS: dict[str, Callable[[Copy], Iterator[Edit]]] = {
    "section": _of_text(each_section_deleted),
    "none": _of_text(lambda text: iter([text])),
    "paragraph": _of_text(each_paragraph_deleted),
    "reword": _seeded(merges.reword_line),
    "add": _seeded(merges.add_phase),
    "mixed": _seeded(*merges.THREE, merges.rewrap, merges.crlf),
    "newest": newest_lines_deleted,
    "file": lambda copy: ((name, None) for name in copy.other_files),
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
    is_true = [rival.result == told.result for rival in guessed.rivals]
    if guessed.status == Status.UNSURE:
        if not any(is_true):
            return Verdict.WRONG
        return Verdict.ASKS if is_true[0] else Verdict.ASKS_LATER
    if guessed.result == told.result:
        return Verdict.NOTED if guessed.rivals else Verdict.SAME
    # From too new a base, upstream's changes are dropped, which no note makes good.
    if any(is_true) and guessed.base and told.base and guessed.base.moment <= told.base.moment:
        return Verdict.SHOWN
    return Verdict.WRONG


def judge_fork(history: History, moment: int, folder: Path, name: str) -> Verdict:
    """Return the verdict on one skill of a folder."""
    newest = len(history.commits) - 1
    try:
        told = plan.plan(folder / name, history, newest, moment).forks[0]
    except GstackError:  # So little of it is left that even --from does not take it for a fork
        return Verdict.UNKNOWN
    return judge(plan.plan(folder, history, newest, only=[name]).forks[0], told)


def measure(
    history: History, kinds: Sequence[str], releases: int, sample: int
) -> dict[str, Counter[Verdict]]:
    """Count the verdicts for each kind of edit, and name each wrong result on stderr."""
    counts: dict[str, Counter[Verdict]] = {}
    moments = moments_to_fork(history, releases)
    for moment in moments:
        another = random.Random(moment).choice([each for each in moments if each != moment] or moments)
        with tempfile.TemporaryDirectory(prefix="gstack-bench-") as temporary:
            original = Path(temporary, "original")
            copy_skills(history, moment, original)
            copy_skills(history, moment, Path(temporary, "same time"))
            copy_skills(history, another, Path(temporary, "mixed times"))
            for kind in kinds:
                for name, number, edit in _forks(_copies(history, moment, original), kind, sample):
                    for setting in SETTINGS:
                        with _forked(original / name, Path(temporary, setting, name), edit):
                            verdict = judge_fork(history, moment, Path(temporary, setting), name)
                        counts.setdefault(f"{kind}, {setting}", Counter())[verdict] += 1
                        if verdict == Verdict.WRONG:
                            print(
                                f"{history.label(moment)} {name}: {kind} {number}, {setting}", file=sys.stderr
                            )
    return counts


@contextlib.contextmanager
def _forked(original: Path, fork: Path, edit: Edit) -> Iterator[None]:
    """Put an edited copy of a skill in place of whatever is at `fork`, for a while."""
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as aside:
        if fork.exists():
            fork.rename(Path(aside, fork.name))
        shutil.copytree(original, fork)
        name, text = edit
        if text is None:
            (fork / name).unlink()
        else:
            (fork / name).write_bytes(text.encode())
        yield
        shutil.rmtree(fork)
        if Path(aside, fork.name).exists():
            Path(aside, fork.name).rename(fork)


def _copies(history: History, moment: int, folder: Path) -> dict[str, Copy]:
    """Return the skills of that moment that upstream still has, by name."""
    surviving = merges.skills_at(history, len(history.commits) - 1)
    copies = {}
    for name, text in merges.skills_at(history, moment).items():
        if name in surviving:
            previous = during(history.files[f"skills/{name}/{SKILL}"], range(moment + 1))[-2:][0]
            paths = [path for path in (folder / name).rglob("*") if path.is_file() and path.name != SKILL]
            others = sorted(path.relative_to(folder / name).as_posix() for path in paths)
            copies[name] = Copy(text, history.text(previous) or "", others)
    return copies


def _forks(skills: dict[str, Copy], kind: str, sample: int) -> list[tuple[str, int, Edit]]:
    """Return each fork as its skill's name, its number and its edit. A `sample` of 0 keeps them all."""
    forks = [(name, *fork) for name, copy in skills.items() for fork in enumerate(EDITS[kind](copy))]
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
    return 1 if any(found[Verdict.WRONG] for found in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
