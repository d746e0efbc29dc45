"""A throw-away home in which commands are timed."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).parent.parent / "examples"
GSTACK = str(Path(sys.executable).with_name("gstack"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str = ""


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


class Home:
    """A repository in `folder`, with a home of its own beside it."""

    def __init__(self, root: Path) -> None:
        self.folder = root / "project"
        self.folder.mkdir()
        self.cache = root / "cache"
        self.env = {
            "HOME": str(root),
            "XDG_CACHE_HOME": str(self.cache),
            "PATH": os.environ["PATH"],
            "GBRAIN_SKIP_STARTUP_HOOKS": "1",
        }
        self.run("git", "init", "-q")

    def run(self, *command: str | Path, stdin: str = "") -> Cost:
        """Time a command, and stop the benchmark unless it exits 0."""
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as printed:
            given.write(stdin)
            given.seek(0)
            start = time.perf_counter()
            child = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdin=given, stdout=printed, stderr=printed
            )
            _, status, usage = os.wait4(child.pid, 0)
            seconds, child.returncode = time.perf_counter() - start, status
            printed.seek(0)
            output = printed.read()
        if status:
            raise SystemExit(f"{command} failed: {output}")
        return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), output)

    def commit(self) -> None:
        """Commit all that is in the folder."""
        author = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
        self.run("git", "add", "-A")
        self.run("git", *author, "commit", "-qm", "All", "--allow-empty")

    def context_and_save(self, number: int, words: str = "rate limits for API requests") -> tuple[Cost, Cost]:
        """Time one run: 3 pages read, and a new plan with 2 new stubs saved and read back."""
        context = self.run(GSTACK, "context", words, "--skill", "plan-eng-review")
        names = ("--person", f"Renée Example{number}", "--org", f"Acme Freight{number}")
        flags = ("--skill", "plan-eng-review", "--feature", f"Rate limits {number}", *names)
        save = self.run(GSTACK, "save", "-", *flags, stdin=plan(number))
        if "read 3 pages, saved and read back 1 page, enriched 2 entity stubs" not in save.output:
            raise SystemExit(f"The run did not do the whole work: {save.output}")
        return context, save


def plan(number: int) -> str:
    text = (EXAMPLES / "rate-limits.md").read_text("utf-8")
    return text.replace("Example", f"Example{number}").replace("Freight", f"Freight{number}")


@contextlib.contextmanager
def home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory(prefix="gstack-bench-") as folder:
        yield Home(Path(folder))
