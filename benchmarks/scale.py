"""Importing a corpus, and a context load and a save with 100 and with 10,000 pages in the built-in brain."""

import itertools
import sys
from pathlib import Path

from benchmarks import common
from benchmarks.common import GSTACK

REQUESTS = (
    "naming conventions for iterator methods",
    "let a function return an error value with its context, and keep the type of the error generic across modules",
)


def main(argv: list[str]) -> None:
    corpus = Path(argv[0]).absolute()
    files = sorted(corpus.glob("*.md"))
    with common.home() as home:
        home.run(GSTACK, "config", "set", "brain", "builtin")
        first, again = (home.run(GSTACK, "import", corpus, "--timeout", "600") for _ in range(2))
    print(f"import of {len(files)} documents: {first.seconds:.1f} s; again {again.seconds:.1f} s")
    with common.home() as small, common.home() as large:
        for home, size in ((small, 100), (large, 10_000)):
            copies = home.folder.with_name("copies")  # Outside the repository, or they would be records too
            copies.mkdir()
            for number, file in zip(range(size), itertools.cycle(files)):
                (copies / f"{number}-{file.name}").write_bytes(file.read_bytes() + b"\nCopy %d." % number)
            home.run(GSTACK, "config", "set", "brain", "builtin")
            home.run(GSTACK, "import", copies, "--timeout", "3600")
        for turn, words in enumerate(REQUESTS):
            runs = [
                [home.context_and_save(100 * turn + n, words) for home in (small, large)] for n in range(9)
            ]
            for step, name in enumerate((f"context, {len(words.split())} words", "save")):
                few, many = (common.median([pair[size][step] for pair in runs]) for size in (0, 1))
                print(
                    f"{name}: {few.seconds:.3f} s with 100 pages, {many.seconds:.3f} s with 10,000 "
                    f"({many.seconds / few.seconds:.2f} times, {many.megabytes:.0f} MB)"
                )


if __name__ == "__main__":
    main(sys.argv[1:])
