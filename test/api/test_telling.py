"""Commands say what is so, and print nothing that they should not."""

import sqlite3
from pathlib import Path

import pytest

from gstack import config, secrets
from gstack.api import approval_spool
from gstack.delivery.dispatcher import Dispatcher
from gstack.store import db
from test.conftest import git
from test.fakes.fixtures import NAMES, PLAN, SLUG

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.mark.parametrize("flag", ["--person", "--org", "--related", "--tag"])
def test_a_credential_in_a_flag_is_neither_printed_nor_stored(save, gstack, flag):
    held = save(PLAN, flag, TOKEN)
    assert flag in held["stderr"]
    printed = str(
        [held, gstack("outbox", "approve", held["entry"]), gstack("get", SLUG), gstack("get", TOKEN)]
    )
    assert TOKEN[4:].lower() not in printed.lower()
    assert TOKEN[4:].lower().encode() not in db.path().read_bytes().lower()


def test_a_credential_that_a_weaker_scan_let_in_is_found_masked_and_scrubbed(save, gstack, monkeypatch):
    with monkeypatch.context() as weaker:
        weaker.setattr(secrets, "scan", lambda text: [])
        save(f"---\ndeploy: {TOKEN}\n---\n{PLAN}\n{TOKEN}")
    assert f"{SLUG} seems to hold a credential" in gstack("doctor").out
    assert TOKEN not in gstack("get", SLUG).out + gstack("get", SLUG, "--json").out
    save(PLAN)
    assert "credential" not in gstack("doctor").out
    assert TOKEN[4:].lower().encode() not in db.path().read_bytes().lower()


def test_built_in_pages_stay_findable_once_gbrain_is_installed(save, gstack, fake, home):
    save()
    brain = fake()
    assert "token bucket" in gstack("context", "bucket").out
    assert gstack("get", SLUG, "--json").json["brain"] == "builtin"
    assert "gstack export" in gstack("doctor").out
    gstack("export", home / "out")
    gstack("import", home / "out")
    assert len(gstack("search", "bucket", "--json").json["pages"]) == 1
    assert "gstack export" not in gstack("doctor").out
    brain.call("delete_page", slug=SLUG)
    assert gstack("search", "bucket", "--json").json["pages"] == []


def test_the_suggested_save_keeps_the_links(gstack):
    plan = Path("docs/plans/a.md")
    plan.parent.mkdir(parents=True)
    plan.write_text(PLAN)
    gstack("save", plan, "--skill", "retro", *NAMES, "--tag", "q1")
    gstack("context", "limits")
    plan.write_text(f"{PLAN}More.")
    assert "--person 'Renée Example' --org 'Acme Freight' --tag q1" in gstack("doctor").out


def test_a_pulled_plan_is_not_taken_for_an_unsaved_one(gstack, project, home):
    project("shop")
    git("clone", "-q", ".", home / "theirs")
    gstack("context", "limits")
    for root, name in ((home / "theirs", "theirs.md"), (home / "shop", "ours.md")):
        (root / "docs/plans").mkdir(parents=True, exist_ok=True)
        (root / "docs/plans" / name).write_text(name)
        git("add", ".", cwd=root)
        git("commit", "-qm", name, cwd=root)
        git("pull", "-q", home / "theirs")
    assert [Path(file).name for file in gstack("summary", "--json").json["unsaved"]] == ["ours.md"]


def test_an_unsaved_plan_is_named_whatever_its_markdown_suffix(gstack, project):
    project("shop")
    gstack("context", "limits")
    Path("docs/plans").mkdir(parents=True, exist_ok=True)
    for name in ("a.markdown", "b.MD", "c.mdx", "d.png"):
        Path("docs/plans", name).write_text(name)
    unsaved = gstack("summary", "--json").json["unsaved"]
    assert [Path(file).name for file in unsaved] == ["a.markdown", "b.MD", "c.mdx"]


def test_a_diverged_branch_has_not_moved_on(gstack, project, save):
    project("shop")
    git("switch", "-qc", "topic")
    git("commit", "-q", "--allow-empty", "-m", "Topic")
    save()
    git("switch", "-q", "-")
    git("commit", "-q", "--allow-empty", "-m", "Main")
    assert "not in this branch" in gstack("context", "bucket").out


def test_a_waiting_bet_is_not_an_empty_outbox(fake, gstack):
    config.put("brain_calibration_writeback", "true")
    fake("http").fault("*", http=503)
    gstack("bets", "add", "It ships", "--skill", "retro", "--due", "2030-01-01")
    flushed = gstack("outbox", "flush")
    assert flushed.status == 4
    assert "empty" not in flushed.out + gstack("outbox", "list").out


def test_dropping_an_unverified_entry_says_that_it_may_be_in_the_brain(fake, save, gstack):
    fake("http").fault("put_page", mangle=["token", "leaky"])
    assert "may be in the brain" in gstack("outbox", "drop", save()["entry"]).err


def test_stored_text_cannot_steer_the_terminal(save, gstack):
    entry = save(f"\x1b]0;title\x07\x1b[2J{TOKEN}\x9b")["entry"]
    for command in (("outbox", "show", entry), ("get", SLUG, "--history")):
        assert not {"\x1b", "\x07", "\x9b"} & set(gstack(*command).out)


def test_every_held_entry_is_approved_at_once(save, gstack):
    for feature in "ab":
        save(TOKEN, feature=feature)
    assert [each["status"] for each in gstack("outbox", "approve", "--all", "--json").json] == [
        "verified"
    ] * 2


def test_a_credential_in_a_files_name_does_not_outlast_its_entry(gstack):
    Path(f"{TOKEN}.md").write_text(PLAN)
    held = gstack("save", f"{TOKEN}.md", "--skill", "retro", "--json").json
    gstack("outbox", "drop", held["entry"])
    assert TOKEN.encode() not in db.path().read_bytes()


def test_an_approved_plan_that_missed_the_store_is_counted_and_flushed(gstack):
    approval_spool.add(approval_spool.Approval("talk", "1", str(Path.cwd()), PLAN))
    for command in (("outbox", "list"), ("doctor",)):
        assert "1 approved plan not yet in the store" in gstack(*command).out
    assert "verified: plans/rate-limits" in gstack("outbox", "flush").out


def test_a_verified_save_stays_so_when_the_outbox_then_fails(save, monkeypatch):
    def full_disk(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(Dispatcher, "send_earlier", full_disk)
    result = save()
    assert result["status"] == "verified"
    assert result["notes"] == ["The outbox could not be sent: database or disk is full"]
