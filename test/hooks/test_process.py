"""The hook as hosts meet it: a process that exits 0, stays light, and never keeps them waiting."""

import contextlib
import json
import os
import sqlite3
import subprocess
import sys
import time

import pytest

from gstack.api import approval_spool
from gstack.hooks import conversations, notes
from gstack.store import db
from test.hooks.conftest import PAYLOADS, PLAN, SLUG, SQLITE, Host, codex_lines, context, recorded, slugs
from test.recall.repository import adr, write

EVENTS = sorted(file.stem.partition("-")[::2] for file in PAYLOADS.glob("*.json"))
HEAVY = {"click", "yaml", "platformdirs", "sqlite3", "subprocess", "hashlib", "chardet", "pathspec"}


def finish(process):
    out, err = process.communicate(timeout=60)
    assert process.returncode == 0
    assert err == ""
    return out


def wait_until(is_done):
    end = time.monotonic() + 90
    while not is_done():
        assert time.monotonic() < end
        time.sleep(0.2)


@pytest.mark.parametrize(("name", "event"), EVENTS)
def test_auto_answers_every_recorded_event_as_its_host_does(shop, name, event):
    told, untold = Host(name, "told"), Host(name, "untold")
    untold.options = ["--host", "auto", "--plans"]
    for host in (told, untold):
        host.write(*codex_lines())
    assert untold.send(event) == told.send(event)


@pytest.mark.parametrize(
    "given", [b"", b"\xff\xfe\0", b"[]", b"null", b'{"cwd": 1', b"[" * 100_000], ids=range(6)
)
def test_bad_input_gets_silence(gstack, given):
    assert gstack("hook", "--host", "auto", stdin=given) == (0, "", "")


@pytest.mark.parametrize(
    "event", ["post-exit-plan", "pre-exit-plan", "post-read", "user-prompt-plan", "stop"]
)
def test_no_field_of_another_type_breaks_it(claude, gstack, event):
    for key in ("cwd", "session_id", "transcript_path", "tool_input", "tool_response", "prompt"):
        for value in (None, ["x"], "\0"):
            done = gstack("hook", stdin=json.dumps(claude.event(event, **{key: value})))
            assert done.status == 0
            assert done.err == ""


@pytest.mark.parametrize("options", [["--from-the-future", "x"], ["--host"], ["--host=claude"]])
def test_options_that_it_does_not_know_are_passed_over(claude, options):
    assert SQLITE in finish(claude.start("post-read", *options))


def test_an_unknown_host_gets_silence_and_verbose_says_why(gstack):
    assert gstack("hook", "--host", "clod", stdin="{}") == (0, "", "")
    assert "Unknown host" in gstack("hook", "--host", "clod", "--verbose", stdin="{}").err


def test_input_that_never_ends_is_given_up():
    script = "from gstack.hooks import process; process.SECONDS = 1; raise SystemExit(process.main([]))"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_host_that_stops_listening_is_no_error(claude):
    with claude.start("post-read") as process:
        process.stdout.close()
        assert process.stderr.read() == ""
        assert process.wait() == 0


def test_a_transcript_that_is_a_pipe_is_not_waited_for(claude):
    os.mkfifo(claude.transcript)
    assert claude.send("stop") == {}


@pytest.mark.parametrize("event", ["session-start", "user-prompt-default", "stop", "post-read"])
def test_with_nothing_to_say_it_loads_nothing_heavy(claude, usual_folders, event):
    write({"docs/adr/0003-schema.md": adr("Schema", affects="src/**/*.sql")})
    changes = {"tool_input": {"file_path": "src/other.py"}}
    claude.send(event, **changes)
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gstack", "hook", "--verbose"],
        input=json.dumps(claude.event(event, **changes)),
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gstack.hooks.moments" in loaded
    assert "not handled" not in done.stderr
    needed = {"subprocess"} if event == "user-prompt-default" else set()  # To renew the table
    assert loaded & HEAVY == needed


def test_a_prompt_has_the_table_renewed_by_another_process(claude):
    claude.read("src/other.py")
    write({"src/pay/adr/0001-ledger.md": adr("Ledger", affects="/src/other.py")})
    assert finish(claude.start("user-prompt-default")) == ""
    wait_until(lambda: "0001-ledger.md" in str(claude.read("src/other.py")))


@pytest.mark.parametrize("event", ["user-prompt-plan", "pre-exit-plan", "post-read"])
def test_two_hooks_at_once_speak_once(claude, event):
    both = [claude.start(event), claude.start(event, "--host", "auto", "--plans")]
    assert sum(SQLITE in finish(process) for process in both) == 1


def test_two_hooks_at_once_save_once(claude):
    for process in [
        claude.start("post-exit-plan"),
        claude.start("post-exit-plan", "--host", "auto", "--plans"),
    ]:
        assert finish(process) == ""
    wait_until(lambda: slugs() == [SLUG])
    with contextlib.closing(sqlite3.connect(db.path())) as store:
        assert store.execute("SELECT count(*) FROM entries").fetchone() == (1,)


def test_a_locked_store_loses_no_plan(claude, save):
    save()
    with contextlib.closing(sqlite3.connect(db.path(), isolation_level=None)) as store:
        store.execute("BEGIN EXCLUSIVE")
        assert finish(claude.start("post-exit-plan")) == ""
        assert len(approval_spool.waiting()) == 1
        assert SQLITE in finish(claude.start("user-prompt-plan"))
    wait_until(lambda: SLUG in slugs())


def test_a_plan_that_a_dead_process_left_is_taken_up_at_a_turns_end(claude, home):
    claude.send("stop")
    approval_spool.add(approval_spool.Approval("claude/gone", "call", str(home / "project"), PLAN))
    claude.send("stop")
    assert slugs() == [SLUG]


def test_the_hook_returns_while_the_brain_is_busy(claude, fake, gstack):
    brain = fake()
    brain.fault("put_page", times=1, sleep=5)
    assert finish(claude.start("post-exit-plan")) == ""
    assert SLUG in gstack("outbox", "list").out
    wait_until(lambda: SLUG not in gstack("outbox", "list").out)
    assert brain.slugs() == [f"default:{SLUG}"]


def test_where_it_cannot_remember_it_does_not_speak_but_still_saves(claude, home):
    write({home / ".gstack/cache": "A file, where a folder should be."})
    assert claude.present() == {}
    assert claude.send("post-read") == {}
    claude.approve()
    assert slugs() == [SLUG]


def test_with_nowhere_to_write_it_tells_only_of_the_lost_plan(claude, home):
    write({home / ".gstack": "A file, where a folder should be."})
    assert "the approved plan is not saved" in finish(claude.start("post-exit-plan"))
    claude.write(recorded("claude-transcript-clear-excerpt.jsonl").strip())
    for event in ("session-start", "pre-exit-plan"):
        assert finish(claude.start(event)) == ""
    assert "the approved plan is not saved" in finish(claude.start("stop"))


def test_its_notes_hold_no_prompt_or_plan_and_only_the_user_reads_them(claude):
    claude.send("user-prompt-plan", prompt="Move zanzibar orders to Postgres")
    draft = "/elsewhere/move-zanzibar-calm-otter.md"  # Claude Code names it after the prompt
    claude.present(f"{PLAN}zanzibar", draft)
    claude.approve(f"{PLAN}zanzibar", draft)
    assert list(notes.folder().glob("conversation-*"))
    for file in notes.folder().iterdir():
        assert "zanzibar" not in file.read_text()
        assert file.stat().st_mode & 0o077 == 0


def test_damaged_notes_are_made_anew(claude):
    claude.read("src/other.py")
    for file in notes.folder().iterdir():
        file.write_text('{"told": ')
    assert SQLITE in context(claude.send("post-read"))


def test_old_notes_are_removed(claude):
    claude.send("user-prompt-default")
    (old,) = notes.folder().glob("conversation-*")
    os.utime(old, (0, 0))
    Host("claude", "new").send("user-prompt-default")
    assert not old.exists()


def test_a_long_conversations_note_stays_small():
    note = {}
    for agent in range(100):
        conversation = conversations.Conversation(note, f"agent-{agent}", is_kept=True)
        conversation.tell(f"docs/adr/{number}.md" for number in range(1000))
        note = conversation.note()
    assert len(json.dumps(note)) < 100_000


def test_a_hook_that_hangs_on_the_conversation_costs_no_approval(claude, monkeypatch):
    with notes.locked(notes.file_for("conversation", "claude/first")):
        monkeypatch.setattr(notes, "PATIENCE", 0.1)
        claude.approve()
    assert slugs() == [SLUG]
