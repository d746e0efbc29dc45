"""What records cost a context load: in a real repository, and in made-up ones of growing size.

    scripts/bench trees FOLDER

FOLDER holds real records, such as a checkout of OpenSpec. It is copied, and committed in the copy.
"""

import contextlib
import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import GSTACK, Cost, Home

ROUNDS = 9
REQUEST = "validate specs before archiving a change"
SIZES = (500, 5_000)
OTHER_FILES_PER_RECORD = 20


@contextlib.contextmanager
def builtin_home() -> Iterator[Home]:
    """Give a home in which a gbrain on PATH stays out of the timing."""
    with common.home() as home:
        home.run(GSTACK, "config", "set", "brain", "builtin")
        yield home


def load(home: Home) -> Cost:
    return home.run(GSTACK, "context", REQUEST)


def first_load(home: Home) -> Cost:
    """Time a load that has no index of the records yet."""
    shutil.rmtree(home.cache, ignore_errors=True)
    return load(home)


def real(folder: Path) -> None:
    with builtin_home() as empty, builtin_home() as full:
        shutil.copytree(folder, full.folder, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        for home in (empty, full):
            home.commit()
            load(home)
        rounds = [(load(empty), first_load(full), load(full)) for _ in range(ROUNDS)]
        count = full.run(GSTACK, "decisions").output.partition(".")[0]
    bare, first, warm = (common.median(list(costs)) for costs in zip(*rounds, strict=True))
    print(f"an empty repository: {bare.seconds:.3f} s")
    for name, cost in (("first", first), ("warm", warm)):
        ratio = cost.seconds / bare.seconds
        print(f"{count}, {name}: {cost.seconds:.3f} s, {ratio:.1f} times that, {cost.megabytes:.0f} MB")


def fill(root: Path, records: int, vocabulary: list[str]) -> None:
    """Write seeded records of about 400 words each, among twenty times as many other files."""
    chance = random.Random(records)
    for number in range(records):
        package = root / f"packages/p{number // 100}"
        source = package / f"src/m{number}"
        source.mkdir(parents=True)
        for other in range(OTHER_FILES_PER_RECORD):
            (source / f"f{other}.py").touch()
        title, context, decision = (" ".join(chance.choices(vocabulary, k=words)) for words in (5, 300, 100))
        (package / "docs/adr").mkdir(parents=True, exist_ok=True)
        (package / f"docs/adr/{number % 100:04}-record.md").write_text(
            f"# {title}\n\n## Status\n\nAccepted\n\n## Context\n\n{context}\n\n## Decision\n\n{decision}\n",
            "utf-8",
        )


def made_up(folder: Path) -> None:
    vocabulary = [word for file in sorted(folder.rglob("*.md")) for word in file.read_text("utf-8").split()]
    vocabulary = [word for word in vocabulary if word.isalpha()]
    for size in SIZES:
        with builtin_home() as home:
            fill(home.folder, size, vocabulary)
            home.commit()
            first = first_load(home)
            warm = common.median([load(home) for _ in range(ROUNDS)])
        print(
            f"{size:,} records among {size * OTHER_FILES_PER_RECORD:,} files: first {first.seconds:.2f} s "
            f"({first.megabytes:.0f} MB), warm {warm.seconds:.2f} s ({warm.megabytes:.0f} MB)"
        )


def main(argv: list[str]) -> None:
    folder = Path(argv[0]).absolute()
    real(folder)
    made_up(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
