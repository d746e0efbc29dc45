"""The hook: its entries in the host's settings, and its reminder."""

import json
import shlex

import pytest

from gstack.install import health, program
from test.conftest import git
from test.install.helpers import SKILLS, edit, fake_program, names, script, write

SETTINGS = {
    "env": {"TOKEN": "hunter2", "GREETING": "café"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "PreToolUse": []},
    "permissions": {"allow": ["Bash(ls)"]},
}


def assert_silent(done):
    assert done.status == 0
    assert done.out == ""
    assert done.err == ""


def ours(host):
    return [{"hooks": [{"type": "command", "command": f"gstack hook --host {host}"}]}]


def with_plans(host, **matcher):
    return [
        matcher | {"hooks": [{"type": "command", "command": f"gstack hook --host {host} --plans || true"}]}
    ]


@pytest.mark.parametrize(
    ("host", "file", "expected"),
    [
        (
            "claude",
            ".claude/settings.json",
            {
                "hooks": {
                    "SessionStart": with_plans("claude"),
                    "UserPromptSubmit": with_plans("claude"),
                    "PreToolUse": with_plans("claude", matcher="ExitPlanMode"),
                    "PostToolUse": with_plans("claude", matcher="EnterPlanMode|ExitPlanMode|Read"),
                    "Stop": with_plans("claude"),
                }
            },
        ),
        (
            "codex",
            ".codex/hooks.json",
            {
                "hooks": {
                    "SessionStart": with_plans("codex"),
                    "UserPromptSubmit": with_plans("codex"),
                    "PostToolUse": with_plans("codex", matcher="Edit|Write"),
                    "Stop": with_plans("codex"),
                }
            },
        ),
        ("gemini", ".gemini/settings.json", {"hooks": {"AfterAgent": ours("gemini")}}),
        ("factory", ".factory/settings.json", {"hooks": {"Stop": ours("factory")}}),
        (
            "cursor",
            ".cursor/hooks.json",
            {"version": 1, "hooks": {"stop": [{"command": "gstack hook --host cursor"}]}},
        ),
    ],
)
def test_the_hook_is_added_once_and_only_when_asked(gstack, home, host, file, expected):
    gstack("setup", "--host", host)
    assert not (home / file).exists()
    for _ in range(2):
        gstack("setup", "--host", host, "--hook")
        assert json.loads((home / file).read_text()) == expected


def test_factory_gets_it_in_the_file_that_it_reads(gstack, home):
    file = write(home / ".factory/hooks.json", '{"PreToolUse": []}')
    gstack("setup", "--host", "factory", "--hook")
    assert json.loads(file.read_text()) == {"PreToolUse": [], "Stop": ours("factory")}


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_other_settings_stay_and_uninstall_restores_the_file(gstack, home, indent):
    before = json.dumps(SETTINGS, indent=indent, ensure_ascii=False) + "\n"
    real = write(home / "dotfiles/claude.json", before)
    real.chmod(0o600)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    assert "hunter2" not in gstack("setup", "--host", "claude", "--hook", "--dry-run").out
    gstack("setup", "--host", "claude", "--hook")
    assert json.loads(real.read_text())["hooks"]["Stop"] == SETTINGS["hooks"]["Stop"] + with_plans("claude")
    gstack("uninstall")
    assert real.read_text() == before
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_dry_run_shows_none_of_a_one_line_files_secrets(gstack, home):
    write(home / ".claude/settings.json", json.dumps(SETTINGS))
    shown = gstack("setup", "--host", "claude", "--hook", "--dry-run").out
    assert "gstack hook --host claude" in shown
    assert "hunter2" not in shown


def test_what_the_user_added_since_is_kept(gstack, home):
    gstack("setup", "--host", "claude", "--hook")
    file = home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    file.write_text(json.dumps(settings))
    gstack("uninstall")
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}}


def test_a_later_setup_points_the_hook_at_the_present_gstack(gstack, home):
    gstack("setup", "--host", "claude", "--hook")
    fake_program("gstack")
    gstack("setup")
    (group,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert group["hooks"][0]["command"] == f"{script()} hook --host claude --plans || true"


@pytest.mark.parametrize(
    "text", ['{"a": 1,}', "// Mine\n{}", "[]", '{"hooks": null}', '{"hooks": {"Stop": {}}}']
)
def test_settings_that_cannot_be_kept_whole_are_left_alone(gstack, home, text):
    file = write(home / ".claude/settings.json", text)
    done = gstack("setup", "--host", "claude", "--hook")
    assert done.status == 1
    assert str(file) in done.err
    assert file.read_text() == text
    assert names(home / ".claude/skills") == SKILLS


def test_comments_added_later_stop_only_the_hooks_own_removal(gstack, home):
    gstack("setup", "--host", "gemini", "--hook")
    file = home / ".gemini/settings.json"
    file.write_text("// Mine\n" + file.read_text())
    assert gstack("setup").status == 0
    assert "by hand" in gstack("uninstall").err
    file.write_text("// Mine\n{}")
    assert gstack("uninstall").status == 0
    assert file.read_text() == "// Mine\n{}"


def test_a_host_without_a_hook_is_named(gstack):
    assert "OpenCode has no end-of-turn hook" in gstack("setup", "--host", "opencode", "--hook").out


@pytest.fixture
def unsaved(gstack, home):
    git("init")
    assert gstack("context", "limits", "--skill", "plan-eng-review").status == 0
    return write(home / "project/docs/plans/limits-eng-review.md", "# Eng Review: Limits\n\nText.\n")


@pytest.mark.parametrize(
    ("host", "fixed", "key"),
    [
        ("claude", {"decision": "block"}, "reason"),
        ("gemini", {"decision": "deny"}, "reason"),
        ("cursor", {}, "followup_message"),
    ],
)
def test_it_speaks_once_in_the_hosts_format(gstack, home, monkeypatch, unsaved, host, fixed, key):
    project = str(home / "project")
    event = json.dumps({"workspace_roots": [project]} if host == "cursor" else {"cwd": project})
    monkeypatch.chdir(home)
    reply = gstack("hook", "--host", host, stdin=event).json
    assert unsaved.name in reply.pop(key)
    assert reply == fixed
    assert_silent(gstack("hook", "--host", host, stdin=event))


def test_it_is_silent_once_the_plan_is_saved(gstack, unsaved):
    assert gstack("save", unsaved, "--skill", "plan-eng-review", "--feature", "Limits").status == 0
    assert_silent(gstack("hook", stdin="{}"))


@pytest.mark.parametrize("event", ['{"stop_hook_active": true}', '{"status": "aborted"}', "not JSON", "[]"])
def test_it_never_stands_in_the_way(gstack, unsaved, event):
    done = gstack("hook", stdin=event)
    assert done.status == 0
    assert done.out == ""
    assert "reason" in gstack("hook", stdin="").json


@pytest.mark.parametrize("before", ["make lint && ", "GSTACK_HOME=/srv/state ", "make;/opt/bin/ x "])
def test_a_command_that_the_user_built_around_ours_is_theirs(gstack, home, before):
    gstack("setup", "--host", "claude", "--hook")
    file = home / ".claude/settings.json"
    edit(file, '"gstack hook', f'"{before}gstack hook')
    theirs = file.read_text()
    gstack("setup")
    gstack("setup", "--hook")
    assert all(finding.ok for finding in health.check(False))
    assert "A command of yours" in gstack("uninstall").out
    assert file.read_text() == theirs


@pytest.mark.parametrize("words", [["/o'pt/my env/gstack"], ["/opt/café/python", "-m", "gstack"]])
def test_our_command_is_known_however_it_is_quoted(gstack, home, monkeypatch, words):
    monkeypatch.setattr(program, "command", lambda: shlex.join(words))
    gstack("setup", "--host", "claude", "--hook")
    gstack("uninstall")
    assert not (home / ".claude").exists()
