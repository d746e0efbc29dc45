"""What a hook with nothing to say costs, beside an empty Python, in a repository with 500 records.

Run it as `python -m benchmarks.hook`. It fails if any event takes more than five times as long.
"""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from benchmarks import common
from benchmarks.common import GSTACK, Home
from gstack.cli.output import table
from gstack.hooks import notes

RECORDS = 500
ROUNDS = 25
LIMIT = 5
PATIENCE = 120  # Seconds
TRANSCRIPT_LINES = 5000  # Of about 2 KB each


def fill(home: Home) -> None:
    """Commit records of which a third have globs and a third name a file, and source files of 300 lines."""
    files = {}
    for number in range(1, RECORDS + 1):
        header = f"Affects: src/part{number}/**\n" if number % 3 == 0 else ""
        named = f" It lives in `src/module{number}.py`." if number % 3 == 1 else ""
        files[f"docs/adr/{number:04}-choice-{number}.md"] = (
            f"# {number}. Choice {number}\n\nStatus: accepted\nDate: 2026-01-05\n{header}\n"
            f"## Context\n\n{'A choice was due. ' * 40}\n\n## Decision\n\nWe will use way {number}.{named}\n"
        )
        files[f"src/module{number}.py"] = '# Adds up the lines of an order.\ntotal = add("a", 1)\n\n' * 100
    files["src/part3/governed.py"] = "pass\n"
    for name, text in files.items():
        file = home.folder / "shop" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    git = ("git", "-C", "shop", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Begin")):
        home.run(*git, *command)


def events(home: Home) -> dict[str, dict[str, Any]]:
    shop, transcript = home.folder / "shop", home.folder / "transcript.jsonl"
    turn = {"type": "task_started", "turn_id": "turn", "collaboration_mode_kind": "default"}
    filler = json.dumps({"type": "assistant", "message": "Some words. " * 170})
    transcript.write_text(f"{filler}\n" * TRANSCRIPT_LINES + json.dumps({"payload": turn}) + "\n")

    claude = {"session_id": "one", "cwd": str(shop), "transcript_path": str(transcript)}
    codex = claude | {"turn_id": "turn"}
    prompt = {"hook_event_name": "UserPromptSubmit", "permission_mode": "default", "prompt": "Fix the test"}
    stop = {"hook_event_name": "Stop"}

    def use(tool: str, **given: str | Path) -> dict[str, Any]:
        texts = {key: str(value) for key, value in given.items()}
        return {"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": texts}

    return {
        "Claude Code: a prompt": claude | prompt,
        "Claude Code: a read": claude | use("Read", file_path=shop / "src/module2.py"),
        "Claude Code: a governed file, again": claude | use("Read", file_path=shop / "src/part3/governed.py"),
        "Claude Code: a turn's end": claude | stop,
        "Claude Code: a start": claude | {"hook_event_name": "SessionStart", "source": "startup"},
        "Codex: a prompt": codex | prompt,
        "Codex: a patch": codex | use("apply_patch", command="*** Update File: src/module2.py\n"),
        "Codex: a turn's end": codex | stop,
    }


def run_hook(home: Home, command: tuple[str, ...], event: dict[str, Any]) -> common.Cost:
    """Time a hook. After a prompt, wait for the table that it has renewed, so that the next is timed alone."""
    start = time.time()
    cost = home.run(*command, stdin=json.dumps(event))
    while event["hook_event_name"] == "UserPromptSubmit" and not has_table_since(home, start):
        if time.time() > start + PATIENCE:
            raise SystemExit("A prompt did not have the table of governed files renewed.")
        time.sleep(0.1)
    return cost


def has_table_since(home: Home, moment: float) -> bool:
    tables = [notes.read(file) for file in home.cache.glob("gstack/hooks-*/files-*.json")]
    return any(each and each["watch"]["since"] >= moment for each in tables)


def main() -> None:
    with common.home() as home:
        fill(home)
        given = events(home)

        def hook(name: str) -> common.Cost:
            return run_hook(home, (GSTACK, "hook", "--host", "auto", "--verbose"), given[name])

        first = {name: hook(name) for name in given}
        if "0003-choice-3.md" not in first["Claude Code: a governed file, again"].output:
            raise SystemExit("The hook did not mention the record that governs a file.")
        empty = []
        seconds: dict[str, list[float]] = {name: [] for name in given}
        for _ in range(ROUNDS):
            for name in given:  # In turns, so that a busy moment slows both alike
                empty.append(home.run(sys.executable, "-c", "pass").seconds)
                cost = hook(name)
                if cost.output:
                    raise SystemExit(f"{name} had something to say: {cost.output}")
                seconds[name].append(cost.seconds)

    base = statistics.median(empty)
    medians = {name: statistics.median(each) for name, each in seconds.items()}
    rows = [
        (name, f"{first[name].seconds * 1000:.0f}", f"{median * 1000:.0f}", f"{median / base:.1f}")
        for name, median in medians.items()
    ]
    print(
        f"{RECORDS} records, a transcript of 10 MB, medians of {ROUNDS}. Empty Python: {base * 1000:.0f} ms."
    )
    print("\n".join(table([("Event", "First, ms", "Then, ms", "Times Python"), *rows])))
    if max(medians.values()) > LIMIT * base:
        raise SystemExit(f"An event took more than {LIMIT} times as long as an empty Python.")


if __name__ == "__main__":
    main()
