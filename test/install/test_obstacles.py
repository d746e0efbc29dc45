"""A file that cannot be read or written costs only itself."""

import errno
import shlex

import pytest

from gstack import config, files, paths
from gstack.install import health, installer
from test.conftest import git
from test.install.helpers import SKILLS, edit, names, tree, write

BLOCK = "## Brain Context Load"


def refuse_writes(monkeypatch, below):
    write_atomic = files.write_atomic

    def on_read_only_disk(path, *rest):
        if path.resolve().is_relative_to(below):
            raise OSError(errno.EROFS, "Read-only file system")
        write_atomic(path, *rest)

    monkeypatch.setattr(files, "write_atomic", on_read_only_disk)


@pytest.mark.parametrize("obstacle", ["mode", "file system"])
def test_settings_that_cannot_be_written_are_named_and_the_rest_is_done(gstack, home, monkeypatch, obstacle):
    real = write(home / "store/settings.json", "{}\n")
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real)
    if obstacle == "mode":
        real.chmod(0o444)
    else:
        refuse_writes(monkeypatch, real.parent)
    done = gstack("setup", "--host", "claude", "--host", "codex", "--hook", "--brain", "builtin")
    assert done.status == 1
    assert ".claude/settings.json was left as it is" in done.err
    assert "`gstack hook --host claude --plans || true` on SessionStart" in done.err
    assert real.read_text() == "{}\n"
    assert names(home / ".claude/skills") == SKILLS
    assert (home / ".codex/hooks.json").exists()
    assert config.get("brain") == "builtin"
    assert all(finding.ok for finding in health.check(True))


def test_a_hook_that_cannot_be_removed_goes_at_the_next_try(gstack, home):
    file = write(home / ".claude/settings.json", "{}")
    gstack("setup", "--host", "claude", "--hook")
    file.chmod(0o444)
    assert gstack("uninstall").status == 1
    assert names(home / ".claude/skills") == []
    assert "gstack hook" in file.read_text()
    file.chmod(0o644)
    assert gstack("uninstall").status == 0
    assert file.read_text() == "{}"


def test_our_own_read_only_settings_stay(gstack, home):
    config.put("brain", "off")
    config.path().chmod(0o444)
    assert "`brain: builtin` by hand" in gstack("setup", "--host", "claude", "--brain", "builtin").err
    assert config.get("brain") == "off"
    assert names(home / ".claude/skills") == SKILLS
    assert gstack("setup", "--brain", "off").status == 0


def test_a_folder_that_cannot_be_written_stops_no_other(gstack, home, monkeypatch):
    refuse_writes(monkeypatch, home / ".claude")
    done = gstack("setup", "--host", "claude", "--host", "kiro")
    assert "Read-only file system" in done.err
    assert names(home / ".kiro/skills") == SKILLS


def test_an_old_copy_stays_when_its_new_folder_cannot_be_written(gstack, home, monkeypatch):
    skills = home / ".claude/skills"
    gstack("setup", "--host", "claude")
    edit(skills / "office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    with monkeypatch.context() as patch:
        refuse_writes(patch, skills / "g-office-hours")
        assert gstack("setup", "--prefix", "g").status == 1
    assert "# Our Hours" in (skills / "office-hours/SKILL.md").read_text()
    gstack("setup")
    assert "# Our Hours" in (skills / "g-office-hours/SKILL.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"format": 1', '"format": 2', "newer gstack"),
        ('"files"', "<<<<<<< HEAD", "damaged"),
        ('"SKILL.md"', '"../../x"', "leaves the skill's folder"),
    ],
)
def test_a_damaged_stamp_costs_only_its_own_folder(gstack, home, old, new, reason):
    skills = home / ".claude/skills"
    gstack("setup", "--host", "claude")
    edit(skills / "plan-eng-review/.gstack.json", old, new)
    before = tree(skills / "plan-eng-review")

    (problem,) = [finding for finding in health.check(False) if not finding.ok]
    assert reason in problem.detail
    assert reason in installer.refresh(True).problem_rows()[-1].result
    assert BLOCK in (skills / "office-hours/SKILL.md").read_text()
    assert reason in gstack("setup", "--prefix", "g").err
    assert BLOCK not in (skills / "g-office-hours/SKILL.md").read_text()
    assert reason in gstack("uninstall").err
    assert names(skills) == ["plan-eng-review"]
    assert tree(skills / "plan-eng-review") == before

    edit(skills / "plan-eng-review/.gstack.json", new, old)
    gstack("uninstall")
    assert not (home / ".claude").exists()


@pytest.mark.parametrize(
    ("old", "new", "reason"), [('"format": 2', '"format": 3', "newer gstack"), ('"sites"', '"si', "damaged")]
)
def test_a_newer_or_damaged_install_record_is_refused_untouched(gstack, home, old, new, reason):
    gstack("setup", "--host", "claude")
    edit(paths.data() / "installs.json", old, new)
    before = tree(home, skip=())
    assert reason in gstack("setup", "--brain", "builtin").err
    assert reason in gstack("uninstall").err
    assert reason in health.check(False)[0].detail
    assert tree(home, skip=()) == before


def test_doctor_checks_the_skills_and_hook_that_came_with_a_clone(gstack, home, monkeypatch):
    git("init")
    gstack("setup", "--project", "--host", "claude", "--hook", "--brain", "builtin")
    monkeypatch.setenv("GSTACK_HOME", str(home / "teammate"))
    assert [finding.detail for finding in health.check(False)] == [
        f"{len(SKILLS)} skills in ~/project/.claude/skills, brain blocks on.",
        "Hooks for plan mode in ~/project/.claude/settings.json.",
    ]
    (home / "project/.claude/skills/office-hours/references/evidence.md").unlink()
    (problem,) = [finding for finding in health.check(False) if not finding.ok]
    assert "1 skill out of date" in problem.detail
    done = gstack(*shlex.split(problem.fix)[1:], "--json")
    assert done.json["skills"][0]["hosts"] == ["claude"]
    assert all(finding.ok for finding in health.check(False))


@pytest.fixture
def two_damaged_skills(gstack, home):
    gstack("setup", "--host", "claude")
    for skill in SKILLS[:2]:
        write(home / ".claude/skills" / skill / ".gstack.json", "{")


@pytest.mark.parametrize("command", ["setup", "uninstall"])
def test_each_failure_has_its_own_line(gstack, two_damaged_skills, command):
    done = gstack(command)
    assert done.status == 1
    assert [line.count("was left as it is") for line in done.err.splitlines()] == [1, 1]


def test_a_refresh_fails_if_a_skill_did(gstack, two_damaged_skills):
    done = gstack("config", "gbrain-refresh", "--json")
    assert done.status == 1
    assert len(done.json["failures"]) == 2


def test_a_settings_link_that_leads_nowhere_gets_no_target(gstack, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(home / "dotfiles/claude.json")
    done = gstack("setup", "--host", "claude", "--hook")
    assert done.status == 1
    assert "dotfiles/claude.json, which does not exist" in done.err
    assert gstack("uninstall").status == 0
    assert not (home / "dotfiles").exists()
