"""How often seeded forks of gbrain's skills merge cleanly, beside plain `git merge-file`.

    scripts/bench merges GBRAIN_CHECKOUT [--forks N]

Exits 1 if a clean merge loses an edit or an upstream line, or doubles a line.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from gstack import files, frontmatter, git
from gstack.cli.output import table
from gstack.errors import GstackError
from gstack.install.forks.history import History, at, open_history
from gstack.install.forks.repository import open_repository
from gstack.install.merge import merge
from gstack.install.merge.blocks import PROSE, Kind, parse

START, NEAR = "0.10.0", "0.12.0"
FOUR = ("brain-ops", "meeting-ingestion", "signal-detector", "enrich")
PHASE = "### Local phase: tell the team\n\nPost a short summary in the team's channel.\n\n"

Edit = Callable[[str, random.Random], str]


def _in_body(text: str, change: Callable[[list[str], list[Kind]], None]) -> str:
    """Return the text after `change` has edited its blocks, each of which has the blank lines below it."""
    _, body = frontmatter.split(text)
    blocks = parse(body)
    gaps = [block.gap for block in blocks[1:]]
    chunks = [block.text + gap for block, gap in zip(blocks, [*gaps, ""], strict=True)]
    change(chunks, [block.kind for block in blocks])
    return text.removesuffix(body) + blocks[0].gap + "".join(chunks)


def _headings(kinds: list[Kind]) -> list[int]:
    """Return the index of each heading but the title."""
    return [index for index, kind in enumerate(kinds) if kind == Kind.HEADING][1:]


def add_phase(text: str, chance: random.Random) -> str:
    def change(chunks: list[str], kinds: list[Kind]) -> None:
        chunks.insert(chance.choice(_headings(kinds) or [1]), PHASE)

    return _in_body(text, change)


def reword_line(text: str, chance: random.Random) -> str:
    def change(chunks: list[str], kinds: list[Kind]) -> None:
        prose = [index for index, kind in enumerate(kinds) if kind in PROSE and chunks[index] not in PHASE]
        index = chance.choice(prose)
        lines = chunks[index].split("\n")
        line = chance.choice([number for number, words in enumerate(lines) if words.strip()])
        lines[line] += " (our own way)"
        chunks[index] = "\n".join(lines)

    return _in_body(text, change)


def delete_section(text: str, chance: random.Random) -> str:
    def change(chunks: list[str], kinds: list[Kind]) -> None:
        if starts := _headings(kinds):
            start = chance.choice(starts)
            del chunks[start : next((later for later in starts if later > start), len(chunks))]

    return _in_body(text, change)


def add_trigger(text: str, _: random.Random) -> str:
    text = re.sub(r"^triggers:\n(?:  - .*\n)+", r'\g<0>  - "our own trigger"\n', text, count=1, flags=re.M)
    return text.replace("\n---\n", "\nowner: our-team\n---\n", 1) if text.startswith("---\n") else text


def rewrap(text: str, _: random.Random) -> str:
    def change(chunks: list[str], kinds: list[Kind]) -> None:
        for index, (chunk, kind) in enumerate(zip(chunks, kinds, strict=True)):
            if kind in PROSE and (lead := re.match(r" *(?:(?:[-*]|\d+\.) )?(?=[^> ])", chunk)):
                words, margin = " ".join(chunk[lead.end() :].split()), " " * lead.end()
                lines = textwrap.wrap(words, 72 - lead.end(), break_long_words=False, break_on_hyphens=False)
                chunks[index] = lead[0] + f"\n{margin}".join(lines) + chunk[len(chunk.rstrip()) :]

    return _in_body(text, change)


def crlf(text: str, _: random.Random) -> str:
    return text.replace("\n", "\r\n")


THREE = (delete_section, reword_line, add_phase)
ROWS: dict[str, Sequence[Edit]] = {
    "Added phase": [add_phase],
    "One reworded line": [reword_line],
    "Deleted section": [delete_section],
    "Added trigger and key": [add_trigger],
    "Re-wrapped at 72 columns": [rewrap],
    "CRLF": [crlf],
    "Deletion + rewording + phase": THREE,
    "Those + re-wrap + CRLF": [*THREE, rewrap, crlf],
}


def edited(text: str, edits: Sequence[Edit], seed: str) -> str:
    """Return the text with these edits made in turn, the same way for the same seed."""
    chance = random.Random(seed)
    for edit in edits:
        text = edit(text, chance)
    return text


def faults(old: str, ours: str, theirs: str, result: str) -> list[str]:
    """Return what is wrong with a clean result, found by counting and with none of the merge's own logic."""
    unwrapped = [f" {' '.join(text.split())} " for text in (old, ours, theirs, result)]
    found = []
    for line in {" ".join(line.split()) for text in (old, ours, theirs) for line in text.split("\n")}:
        in_old, in_ours, in_theirs, in_result = (text.count(f" {line} ") for text in unwrapped)
        is_doubled = in_result > max(in_ours, in_theirs)
        was_deleted = in_old > 0 and 0 in (in_ours, in_theirs)
        came_back = was_deleted and in_result > max(0, in_ours + in_theirs - in_old)
        if in_theirs and not in_old and not in_result:
            found.append(f"lost upstream's: {line}")
        elif len(line.split()) > 3 and (is_doubled or came_back):
            found.append(f"doubled or brought back: {line}")
    added = Counter(ours.split()) - Counter(old.split())
    return found + [f"lost the user's: {word}" for word in added - Counter(result.split())]


def git_is_clean(old: str, ours: str, theirs: str) -> bool:
    """Return whether plain `git merge-file` merges the texts without a conflict."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (("ours", ours), ("old", old), ("theirs", theirs)):
            Path(folder, name).write_bytes(text.encode())
        return git.succeeds(Path(folder), "merge-file", "-q", "ours", "old", "theirs")


def skills_at(history: History, moment: int) -> dict[str, str]:
    """Return the text of each skill that upstream had at that moment, by name."""
    paths = (path for path in history.files if re.fullmatch(r"skills/[^/]+/SKILL\.md", path))
    revisions = filter(None, (at(history.files[path], moment) for path in paths))
    return {revision.path.split("/")[1]: history.text(revision) or "" for revision in revisions}


def measure(history: History, target: int, edits: Sequence[Edit], forks: int) -> tuple[list[str], list[str]]:
    """Return the share of clean merges for git and for gstack, and the faults in gstack's."""
    olds, news = skills_at(history, history.require(START)), skills_at(history, target)
    total = by_git = by_gstack = 0
    found: list[str] = []
    for name in sorted(olds.keys() & news.keys()):
        old, new = olds[name], news[name]
        for saved, count in Counter(edited(old, edits, f"{name}{seed}") for seed in range(forks)).items():
            ours = files.decode(saved.encode(), name)
            merged = merge(old, ours, new, markdown=True)
            total += count
            by_git += count * git_is_clean(old, saved, new)
            by_gstack += count * merged.clean
            found += [f"{name}: {fault}" for fault in faults(old, ours, new, merged.text) if merged.clean]
    return [f"{clean}/{total} ({clean / total:.0%})" for clean in (by_git, by_gstack)], found


def upgrade_four(history: History) -> tuple[float, list[str]]:
    """Run the real command on four edited forks, and return its seconds and its faults."""
    olds, news = (skills_at(history, history.require(version)) for version in (START, NEAR))
    forks = {name: edited(olds[name], [reword_line, add_phase, add_trigger], name) for name in FOUR}
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: Path(folder, "skills", name, "SKILL.md") for name in FOUR}
        for name, path in paths.items():
            files.write_atomic(path, f"# Based on gbrain v{START}\n{forks[name]}")
        upstream = ["--upstream", history.repository.address, "--to", NEAR]
        command = [sys.executable, "-m", "gstack", "upgrade", f"{folder}/skills", *upstream, "--write"]
        began = time.perf_counter()
        done = subprocess.run(
            command, env={**os.environ, "GSTACK_HOME": f"{folder}/home"}, capture_output=True
        )
        seconds = time.perf_counter() - began
        results = {name: files.read_text(path) for name, path in paths.items()}
    if done.returncode != 0:
        return seconds, [done.stderr.decode()]
    found = []
    for name in FOUR:
        found += [f"{name}: {fault}" for fault in faults(olds[name], forks[name], news[name], results[name])]
    return seconds, found


def report(history: History, forks: int) -> list[str]:
    """Print the figures and return the faults."""
    targets = [history.require(NEAR), len(history.commits) - 1]
    rows = [["Local edit", *(f"{history.label(t)}: {tool}" for t in targets for tool in ("git", "gstack"))]]
    seconds, found = upgrade_four(history)
    for title, edits in ROWS.items():
        rows.append([title])
        for target in targets:
            cells, more = measure(history, target, edits, forks)
            rows[-1] += cells
            found += [f"{title}, {fault}" for fault in more]
    print(f"Clean merges from gbrain {START}, {forks} seeded forks a skill", *table(rows), sep="\n")
    print(f"Four edited skills from {START} to {NEAR}, the whole command: {seconds:.2f} s")
    print(f"Faults in clean merges: {len(found)}", *found, sep="\n")
    return found


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench merges", description=__doc__.split("\n")[0])
    parser.add_argument("checkout", metavar="GBRAIN_CHECKOUT")
    parser.add_argument("--forks", type=int, default=10, help="for each skill and kind of edit (default: 10)")
    arguments = parser.parse_args(argv)
    try:
        with open_repository(arguments.checkout) as repository:
            return 1 if report(open_history(repository, None)[0], max(arguments.forks, 1)) else 0
    except GstackError as error:
        print(error, file=sys.stderr)
        return error.exit_status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
