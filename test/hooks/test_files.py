"""The decision that governs a file is mentioned when the file is read or patched."""

from pathlib import Path

import pytest

from test.conftest import git
from test.hooks.conftest import LOGS, SQLITE, Host, context
from test.recall.repository import adr, commit, write


@pytest.mark.parametrize(("event", "name"), [("pre-read", "PreToolUse"), ("post-read", "PostToolUse")])
def test_a_read_brings_up_the_decision_once(claude, event, name):
    reply = claude.send(event)
    assert reply["hookSpecificOutput"].keys() == {"hookEventName", "additionalContext"}
    assert reply["hookSpecificOutput"]["hookEventName"] == name
    assert SQLITE in context(reply)
    assert "| We will keep the orders table in SQLite" in context(reply)
    assert claude.send("post-read") == {}
    assert SQLITE in context(Host("claude", "other").send(event))


def test_codex_hears_of_each_file_of_a_patch(codex):
    write({LOGS: adr("Migrations", "We will run src/migrate.py by hand.")})
    assert codex.send("post-edit", tool_input={"command": "*** Update File: src/other.py\n"}) == {}
    write({"src/migrate.py": "pass\n"})
    said = context(codex.send("post-edit"))
    assert SQLITE in said
    assert LOGS in said


def test_a_patchs_paths_start_in_the_working_folder(codex):
    patch = {"command": "*** Begin Patch\n*** Update File: db.py\n"}
    assert SQLITE in context(codex.send("post-edit", cwd=str(Path("src").absolute()), tool_input=patch))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_comment_may_cite_the_record(claude, encoding):
    assert claude.read("src/other.py") == {}
    Path("src/other.py").write_text("# See ADR-2\r\npass\r\n", encoding)
    assert LOGS in context(claude.read("src/other.py"))


@pytest.mark.parametrize("file", ["src/other.py", "src", "src/absent.py", "../elsewhere/src/db.py"])
def test_other_files_get_nothing(claude, file):
    write({LOGS: adr("Logs", "We will log from all of `src/`.")})
    assert claude.read(file) == {}


def test_a_file_that_many_govern_gets_one_short_mention(claude):
    long = "We will keep all of it as it is, " * 100
    write(
        {
            f"docs/adr/001{n}-{'very-' * 20}long.md": adr("Title " * 40, long, affects="src/**")
            for n in range(5)
        }
    )
    said = context(claude.read("src/other.py"))
    assert len(said.encode()) <= 560
    assert "`gstack why src/other.py` has 4 more" in said
    assert claude.read("src/other.py") == {}


@pytest.mark.parametrize("change", ["Rejected", "Proposed", "Accepted\n- Visibility: private"])
def test_an_edit_that_ends_the_decision_counts_at_once(claude, change):
    claude.read("src/other.py")
    write({SQLITE: Path(SQLITE).read_text().replace("Accepted", change)})
    assert claude.read("src/db.py") == {}


def test_a_successor_is_mentioned_for_a_file_that_was_read_before(claude):
    claude.read("src/db.py")
    write(
        {
            "docs/adr/0003-ledger.md": adr(
                "Ledger", status="Accepted, supersedes ADR-0001", affects="src/db.py"
            )
        }
    )
    said = context(claude.read("src/db.py"))
    assert "0003-ledger.md" in said
    assert SQLITE not in said


def test_a_successor_where_nothing_is_watched_still_ends_the_decision(claude):
    claude.read("src/other.py")
    write({"src/pay/adr/0001-ledger.md": adr("Ledger", status=f"Accepted\n- Replaces: {SQLITE}")})
    assert claude.read("src/db.py") == {}


def test_a_checkout_brings_records_in_any_folder(claude):
    git("switch", "-c", "theirs")
    commit({"src/pay/adr/0001-ledger.md": adr("Ledger", affects="/src/other.py")})
    git("switch", "main")
    assert claude.read("src/other.py") == {}
    git("merge", "theirs")
    assert "0001-ledger.md" in context(claude.read("src/other.py"))


def test_a_repositorys_first_record_counts_at_once():
    commit({"src/db.py": "pass\n"})
    claude = Host("claude")
    assert claude.read("src/db.py") == {}
    write({SQLITE: adr("Keep SQLite", affects="src/db.py")})
    assert SQLITE in context(claude.read("src/db.py"))


@pytest.mark.parametrize("prompt", ["user-prompt-default", "user-prompt-plan"])
def test_an_uncommitted_record_in_any_folder_counts_from_the_next_prompt(claude, prompt):
    assert claude.read("src/other.py") == {}
    write({"src/pay/adr/0001-ledger.md": adr("Ledger", affects="/src/other.py")})
    claude.send(prompt)
    assert "0001-ledger.md" in context(claude.read("src/other.py"))


def test_an_old_table_is_renewed(claude, monkeypatch):
    claude.read("src/other.py")
    write({"src/pay/adr/0001-ledger.md": adr("Ledger", affects="/src/other.py")})
    monkeypatch.setattr("gstack.hooks.watch.LIFETIME", 0)
    claude.read("src/other.py")
    assert "0001-ledger.md" in context(claude.read("src/other.py"))


@pytest.mark.parametrize(
    ("glob", "is_governed"),
    [("*.py", True), ("src", True), ("**/o[a-z]her.*", True), ("s?c/**", True), ("/other.py", False)],
)
def test_the_table_reads_globs_as_the_records_do(claude, glob, is_governed):
    write({LOGS: adr("Logs", affects=glob)})
    assert bool(claude.read("src/other.py")) == is_governed
