"""The hooks for plan mode: who gets them, what setup says of them, and what doctor finds."""

import json
import subprocess

import pytest

from gstack.install import health
from test.conftest import git
from test.install.helpers import fake_program, script, write

REMINDER = "gstack hook --host claude"


@pytest.fixture
def settings(home):
    return home / ".claude/settings.json"


def commands(file):
    return {
        event: [entry["command"] for group in groups for entry in group["hooks"]]
        for event, groups in json.loads(file.read_text())["hooks"].items()
    }


def only_at_stop(file, command):
    write(file, json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}))


@pytest.fixture
def released_hook(gstack, settings):
    gstack("setup", "--host", "claude", "--hook")
    only_at_stop(settings, REMINDER)


def problems():
    return [found for found in health.check(False) if not found.ok]


@pytest.mark.parametrize("command", [["setup"], ["setup", "--host", "claude"], ["config", "gbrain-refresh"]])
def test_who_agreed_to_a_reminder_gets_no_more(gstack, settings, released_hook, command):
    assert gstack(*command).status == 0
    assert commands(settings) == {"Stop": [REMINDER]}


def test_a_reminder_that_is_pointed_at_another_gstack_stays_a_reminder(gstack, settings, released_hook):
    fake_program("gstack")
    gstack("setup")
    assert commands(settings) == {"Stop": [f"{script()} hook --host claude"]}


def test_asking_again_turns_the_reminder_into_plan_mode(gstack, settings, released_hook):
    gstack("setup", "--hook")
    assert commands(settings)["Stop"] == [f"{REMINDER} --plans || true"]
    assert len(commands(settings)) == 5


def test_the_users_own_reminder_does_not_stand_in_for_plan_mode(gstack, settings):
    only_at_stop(settings, f"{REMINDER} || true")
    gstack("setup", "--host", "claude", "--hook")
    assert commands(settings)["Stop"] == [f"{REMINDER} || true", f"{REMINDER} --plans || true"]
    gstack("uninstall")
    assert commands(settings) == {"Stop": [f"{REMINDER} || true"]}


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_setup_says_what_is_read_and_kept(gstack, host):
    assert "The hooks read" not in gstack("setup", "--host", host).out
    said = gstack("setup", "--host", host, "--hook", "--dry-run").out
    assert "The hooks read your prompts and plans" in said
    assert "keep_plans off" in said


def test_a_host_without_plan_mode_is_promised_none(gstack):
    assert "The hooks read" not in gstack("setup", "--host", "cursor", "--hook").out


@pytest.mark.parametrize("program", ["missing", "older"])
def test_the_command_exits_0_whatever_the_program_does(gstack, home, settings, program):
    gstack("setup", "--host", "claude", "--hook")
    if program == "older":
        fake_program("gstack", "echo 'No such option: --plans' >&2; exit 2")
    (line,) = commands(settings)["UserPromptSubmit"]
    done = subprocess.run(line, shell=True, env={"PATH": str(home / "bin")}, capture_output=True, input=b"{}")
    assert done.stderr != b""
    assert done.returncode == 0
    assert done.stdout == b""


def test_doctor_tells_a_reminder_from_plan_mode(gstack, released_hook):
    assert "It only reminds" in gstack("doctor").out
    assert problems() == []
    gstack("setup", "--hook")
    assert "Hooks for plan mode" in gstack("doctor").out
    assert problems() == []


def test_doctor_names_an_event_that_is_missing(gstack, settings):
    gstack("setup", "--host", "claude", "--hook")
    document = json.loads(settings.read_text())
    del document["hooks"]["PreToolUse"]
    settings.write_text(json.dumps(document))
    (problem,) = problems()
    assert "lack PreToolUse (matcher ExitPlanMode)" in problem.detail
    gstack(*problem.fix.split()[1:])
    assert problems() == []


def test_doctor_finds_an_older_program_whose_failures_the_command_hides(gstack):
    gstack("setup", "--host", "claude", "--hook")
    fake_program("gstack", "echo 'Usage: gstack hook [--host HOST]'")
    (problem,) = problems()
    assert "too old" in problem.detail


def test_doctor_runs_no_program_that_a_repository_names(gstack, home):
    git("init")
    gstack("setup", "--host", "claude", "--hook", "--project")
    file = home / "project/.claude/settings.json"
    file.write_text(file.read_text().replace('"gstack hook', '"./gstack hook'))
    write(home / "project/gstack", "#!/bin/sh\n: >ran\n").chmod(0o755)
    assert "Hooks for plan mode" in gstack("doctor").out
    assert not (home / "project/ran").exists()
