"""A repository with a few decisions, and hosts that replay the events recorded from the real ones."""

import json
import subprocess
import time
from pathlib import Path

import pytest

from gstack.hooks import background, errands, governed
from test.conftest import run_gstack
from test.recall.repository import adr, commit

PAYLOADS = Path(__file__).with_name("payloads")
SQLITE = "docs/adr/0001-keep-orders-in-sqlite.md"
LOGS = "docs/adr/0002-write-logs-as-json.md"
SLUG = "plans/move-orders-to-postgres"
PLAN = "# Move orders to Postgres\n\n1. Change the engine in `src/db.py`.\n2. Migrate the orders table.\n"
RECORDS = {
    SQLITE: adr(
        "Keep orders in SQLite",
        "We will keep the orders table in SQLite, and will not move orders to Postgres.",
        affects="src/db.py",
    ),
    LOGS: adr("Write logs as JSON", "We will write every log line as one JSON object."),
    "src/db.py": "ENGINE = 'sqlite'\n",
    "src/other.py": "pass\n",
}


def recorded(name):
    """Return a recorded input, moved into the test's home and project."""
    text = (PAYLOADS / name).read_text()
    return text.replace("/home/user/shop", str(Path.home() / "project")).replace(
        "/home/user", str(Path.home())
    )


class Host:
    """One conversation, with one transcript."""

    def __init__(self, name, session="first"):
        self.name = name
        self.session = session
        self.transcript = Path.home() / f"{'rollout-' if name == 'codex' else ''}{session}.jsonl"
        self.options = ["--host", name]

    def event(self, name, **changes):
        event = json.loads(recorded(f"{self.name}-{name}.json"))
        return event | {"session_id": self.session, "transcript_path": str(self.transcript)} | changes

    def send(self, name, **changes):
        """Replay an event in this process, and return the reply. Nothing may have failed on the way."""
        done = run_gstack("hook", *self.options, "--verbose", stdin=json.dumps(self.event(name, **changes)))
        assert done.status == 0
        assert done.err == ""
        return done.json if done.out else {}

    def start(self, name, *options, **changes):
        """Start the real program on an event."""
        file = Path.home() / f"event-{time.time_ns()}.json"
        file.write_text(json.dumps(self.event(name, **changes)))
        with file.open() as stream:
            command = ["gstack", "hook", *(options or self.options)]
            return subprocess.Popen(
                command, stdin=stream, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )

    def write(self, *entries):
        with self.transcript.open("a") as stream:
            stream.writelines(
                f"{entry if isinstance(entry, str) else json.dumps(entry)}\n" for entry in entries
            )

    def present(self, plan=PLAN, file="/elsewhere/draft.md"):
        return self.send("pre-exit-plan", tool_input={"plan": plan, "planFilePath": file})

    def approve(self, plan=PLAN, file="/elsewhere/draft.md", **changes):
        response = {"plan": plan, "isAgent": False, "filePath": file}
        return self.send("post-exit-plan", tool_response=response, **changes)

    def read(self, path, **changes):
        return self.send("post-read", tool_input={"file_path": str(Path(path).absolute())}, **changes)


def codex_lines():
    """Return the recorded transcript: a turn in plan mode with two plans, and the start of the next turn."""
    return recorded("codex-transcript-excerpt.jsonl").splitlines()


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def denial(reply):
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    return reply["hookSpecificOutput"]["permissionDecisionReason"]


def slugs():
    return sorted(page["slug"] for page in run_gstack("list", "--json").json)


def text_of(slug=SLUG):
    done = run_gstack("get", slug)
    assert done.status == 0, done.err
    return done.out


@pytest.fixture(autouse=True)
def errands_at_once(monkeypatch):
    """In this process, deliveries are made before the hook returns. The real program detaches them."""
    monkeypatch.setattr(background, "start", errands.run)
    monkeypatch.setattr(background, "renew_table", governed.renew)


@pytest.fixture
def shop():
    commit(RECORDS)


@pytest.fixture
def claude(shop):
    return Host("claude")


@pytest.fixture
def codex(shop):
    return Host("codex")


@pytest.fixture
def install(home):
    """Puts the plain command into a host's settings. gstack 0.1.0 did so for Stop alone."""

    def at(host, events):
        file = home / f".{host}" / ("hooks.json" if host == "codex" else "settings.json")
        group = {"hooks": [{"type": "command", "command": f"'/my tools/gstack' hook --host {host}"}]}
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"hooks": {event: [group] for event in events}}))

    return at
