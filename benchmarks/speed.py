"""A context load and a save by each route, beside the 12 gbrain calls that the same work takes by hand."""

import shutil
import socket
import statistics
import subprocess
import sys
import time

from benchmarks import common
from benchmarks.common import EXAMPLES, GSTACK, Home

ROUNDS = 5
# For a log of decisions that has no word of the request, so that it is searched and the same 3 pages are read.
SUBJECTS = """
    logging backups fonts icons linting packaging translations timezones migrations dashboards
    onboarding licences thumbnails spelling calendars maps exports avatars themes changelogs
"""


def by_hand(home: Home, number: int) -> float:
    """1 search, 3 gets, the plan's put and get, and for each of 2 names a search, a put and a get."""
    calls = [home.run("gbrain", "search", "rate limits for API requests")]
    calls += [home.run("gbrain", "get", f"decisions/{file.stem}") for file in EXAMPLES.glob("earlier/*.md")]
    for slug in (f"entities/person-{number}", f"entities/org-{number}", f"by-hand/plan-{number}"):
        calls += [home.run("gbrain", "search", slug)] if slug.startswith("entities") else []
        text = common.plan(-number) if "plan" in slug else "Named in a plan."
        calls += [home.run("gbrain", "put", slug, stdin=text), home.run("gbrain", "get", slug)]
    assert len(calls) == 12
    return sum(call.seconds for call in calls)


def ours(home: Home, number: int) -> float:
    return sum(cost.seconds for cost in home.context_and_save(number))


def add_records(home: Home) -> None:
    """Commit a folder of accepted decisions, and make sure that gstack takes them for records."""
    folder = home.folder / "docs/adr"
    folder.mkdir(parents=True)
    subjects = SUBJECTS.split()
    for number, subject in enumerate(subjects, 1):
        (folder / f"{number:04}-{subject}.md").write_text(
            f"# {number}. One tool handles {subject}\n\nDate: 2024-03-{number:02}\n\n## Status\n\nAccepted\n\n"
            f"## Context\n\nEach team had its own way with {subject}, and nobody could help another.\n\n"
            f"## Decision\n\nWe use one tool to handle {subject}, and the platform team looks after it.\n",
            "utf-8",
        )
    home.commit()
    listed = home.run(GSTACK, "decisions").output
    if not listed.startswith(f"{len(subjects)} records"):
        raise SystemExit(f"The records are not on: {listed}")


def builtin() -> None:
    with common.home() as home:
        add_records(home)
        home.run(GSTACK, "config", "set", "brain", "builtin")
        home.run(GSTACK, "import", EXAMPLES / "earlier", "--prefix", "decisions")
        bare, runs = [], []
        for number in range(4 * ROUNDS + 1):
            bare.append(home.run(sys.executable, "-c", "import click, yaml, sqlite3, json"))
            runs.append(home.context_and_save(number))
    context, save = (common.median(list(costs)) for costs in zip(*runs, strict=True))
    floor = 2 * common.median(bare).seconds
    print(
        f"built-in, with records: context {context.seconds:.3f} s ({context.megabytes:.0f} MB) "
        f"+ save {save.seconds:.3f} s ({save.megabytes:.0f} MB), "
        f"{(context.seconds + save.seconds) / floor:.2f} times two bare starts"
    )


def over_http(home: Home) -> list[float]:
    token = next(
        word
        for word in home.run("gbrain", "auth", "create", "bench").output.split()
        if word.startswith("gbrain_")
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home.env["GSTACK_BRAIN_TOKEN"] = token
    home.run(GSTACK, "config", "set", "brain_url", f"http://127.0.0.1:{port}/mcp")
    endpoint = home.run(GSTACK, "config", "endpoint-hash").output.strip()
    home.run(GSTACK, "config", "set", f"brain_trust_policy@{endpoint}", "personal")
    command = ["gbrain", "serve", "--http", "--port", str(port), "--bind", "127.0.0.1"]
    with subprocess.Popen(command, env=home.env, cwd=home.folder, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            return [ours(home, 100 + number) for number in range(ROUNDS)]
        finally:
            server.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def gbrain() -> None:
    with common.home() as home:
        home.run("gbrain", "init", "--pglite", "--no-embedding", "--non-interactive")
        home.run(GSTACK, "import", EXAMPLES / "earlier", "--prefix", "decisions")
        hand, local = zip(
            *((by_hand(home, number), ours(home, number)) for number in range(ROUNDS)), strict=True
        )
        routes = {"local gbrain": list(local), "HTTP": over_http(home)}
    print(f"by hand: {statistics.median(hand):.2f} s")
    for name, seconds in routes.items():
        middle = statistics.median(seconds)
        print(f"{name}: {middle:.2f} s, {statistics.median(hand) / middle:.1f} times faster")


def main(argv: list[str]) -> None:
    builtin()
    gbrain() if shutil.which("gbrain") else print("gbrain is not on PATH, so its routes were skipped.")


if __name__ == "__main__":
    main(sys.argv[1:])
