"""A plan that is approved while the plugin has no gstack is saved once it has one."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from gstack.api import approval_spool
from gstack.install import health
from gstack.install.plugin import folders
from test.conftest import git
from test.hosts.terminal import wait_until
from test.install.helpers import write
from test.plugin.helpers import PAYLOADS, have_gstack, have_installer, noted, payload, script, spooled

PLAN = json.loads(payload("claude-post-exit-plan"))["tool_response"]["plan"]
SLUG = "plans/move-orders-to-postgres"
REAL_GSTACK = f'#!/bin/sh\nexec "{Path(sys.executable).with_name("gstack")}" "$@"\n'


@pytest.fixture
def installing(plugin, home):
    """The plugin, half-way through an install of the real gstack."""
    git("init")
    have_installer("python3")
    script(home / "gstack-to-install", REAL_GSTACK)
    plugin.hold_install()
    plugin.start()
    plugin.wait_until_installing()
    return plugin


def transcript(name):
    return shutil.copy(PAYLOADS / f"{name}-excerpt.jsonl", Path.home() / 'a "quoted" \\ name.jsonl')


def approve_in_claude(plugin):
    return plugin.fire("claude-post-exit-plan", cwd=Path.cwd())


def clear_context_in_claude(plugin):
    path = transcript("claude-transcript-clear")
    plugin.fire("claude-post-read", cwd=Path.cwd(), transcript_path=path)
    plugin.fire("claude-stop", cwd=Path.cwd(), transcript_path=path)
    path.unlink()


def approve_in_codex(plugin):
    """Approve, and then have the model propose another plan, which nobody approves."""
    path = transcript("codex-transcript")
    plugin.fire("codex-user-prompt-approve", cwd=Path.cwd(), transcript_path=path)
    later = path.read_text().replace("Migrate the orders", "Drop the orders").replace("01a2ccae", "01a2ccaf")
    path.write_text(path.read_text() + later)


def clear_context_in_codex(plugin):
    file = write(Path.home() / ".codex/attachments/1/approved-plan.md", PLAN)
    prompt = f"Read the approved plan at {file} and implement it."
    return plugin.fire("codex-user-prompt-approve-clear", cwd=Path.cwd(), prompt=prompt)


def assert_saved(gstack):
    wait_until(lambda: gstack("get", SLUG).status == 0, lambda: gstack("get", SLUG).err)
    assert PLAN.partition("\n\n")[2].strip() in gstack("get", SLUG).out


@pytest.mark.parametrize(
    "approve", [approve_in_claude, clear_context_in_claude, approve_in_codex, clear_context_in_codex]
)
def test_an_approval_during_the_install_is_saved_when_it_ends(gstack, installing, approve):
    approve(installing)
    assert len(spooled()) == 1
    installing.let_install_finish()
    installing.wait_for_installers()
    assert_saved(gstack)
    assert list(folders().spool.iterdir()) == []


def test_an_approval_outlasts_a_failed_install_and_the_plugins_data_folder(gstack, installing, home):
    (home / "offline").touch()
    installing.let_install_finish()
    installing.wait_for_installers()
    approve_in_claude(installing)
    shutil.rmtree(installing.data, ignore_errors=True)
    (problem,) = [found for found in health.check(False) if not found.ok]
    assert problem.detail.startswith("1 approval of a plan")
    have_gstack(text=REAL_GSTACK + "from gstack.cli import main\n")
    installing.start()
    installing.wait_for_installers()
    assert_saved(gstack)
    assert spooled() == []


@pytest.mark.parametrize("approve", [approve_in_claude, clear_context_in_codex])
def test_the_user_is_told_of_an_approval_that_can_be_kept_nowhere(plugin, home, approve):
    write(home / ".gstack", "a file")
    told = json.loads(approve(plugin))["systemMessage"]
    assert "the approved plan is not saved" in told
    assert str(folders().spool) in told


def test_of_one_that_cleared_the_context_the_user_is_told_when_the_turn_ends(plugin, home):
    write(home / ".gstack", "a file")
    path = transcript("claude-transcript-clear")
    assert plugin.fire("claude-post-read", transcript_path=path) == ""
    assert "the approved plan is not saved" in plugin.fire("claude-stop", transcript_path=path)


def test_the_user_is_told_once_of_a_spooled_plan_that_gstack_cannot_store(installing):
    write(approval_spool.folder(), "a file")
    approve_in_claude(installing)
    installing.let_install_finish()
    installing.wait_for_installers()
    told = installing.fire("claude-post-read", cwd=Path.cwd())
    assert "the approved plan is not saved" in json.loads(told)["systemMessage"]
    assert installing.fire("claude-post-read", cwd=Path.cwd()) == ""


def test_what_waits_goes_first_and_its_answer_is_not_shown(plugin):
    plugin.fire("claude-post-exit-plan")
    program = have_gstack()
    assert plugin.prompt() == str(program)
    assert noted("events") == [payload("claude-post-exit-plan"), payload("claude-user-prompt-plan")]


def test_nothing_but_an_approval_is_kept(plugin):
    for name in ("claude-user-prompt-plan", "claude-pre-exit-plan", "claude-stop", "codex-user-prompt-plan"):
        plugin.fire(name)
    plugin.fire("claude-post-read", tool_response={"content": payload("claude-post-exit-plan")})
    plugin.fire("claude-user-prompt-plan", prompt=payload("codex-user-prompt-approve"))
    assert spooled() == []


@pytest.mark.parametrize("variable", [None, "XDG_STATE_HOME"])
def test_only_the_user_can_read_what_is_kept(plugin, home, monkeypatch, variable):
    monkeypatch.delenv("GSTACK_HOME")
    if variable:
        monkeypatch.setenv(variable, str(home / "elsewhere"))
    plugin.send("PostToolUse", (PAYLOADS / "claude-post-exit-plan.json").read_bytes())
    (file,) = spooled()
    assert file.stat().st_mode & 0o077 == 0
