"""A host that reads several folders is left one copy of each skill, so that an edit always applies."""

import itertools
import shutil

import pytest

from gstack.install import health
from test.conftest import git
from test.install.helpers import SKILLS, edit, names, statuses, tree, write

OWN = {"opencode": ".config/opencode/skills", "gemini": ".gemini/skills", "openclaw": ".openclaw/skills"}


def opencode_loads(root):
    """The folders in which it finds a skill: one that has a `name`."""
    files = [
        file
        for folder in (".claude", ".agents", ".opencode", ".config/opencode")
        for file in (root / folder).glob("skills/*/SKILL.md")
    ]
    return sorted(file.parent for file in files if "\nname: " in file.read_text())


def problems():
    return [finding for finding in health.check(False) if not finding.ok]


@pytest.mark.parametrize("scope", [[], ["--project"]])
@pytest.mark.parametrize(
    "order", [*itertools.permutations(["claude", "codex", "opencode"]), ["claude", "opencode"]]
)
def test_opencode_is_left_one_copy(gstack, home, order, scope):
    git("init")
    root = home / "project" if scope else home
    for host in order:
        assert gstack("setup", "--host", host, *scope).status == 0
    assert [folder.name for folder in opencode_loads(root)] == SKILLS
    assert names(root / ".claude/skills") == SKILLS
    assert set(statuses(gstack("setup", "--json", *scope)).values()) == {"unchanged"}
    assert problems() == []
    gstack("uninstall")
    assert [name for name in tree(home) if not name.startswith(("project/.git", ".gitconfig"))] == ["project"]


@pytest.mark.parametrize("host", OWN)
@pytest.mark.parametrize("had_its_own", [False, True])
def test_a_host_shares_the_folder_that_could_win_over_its_own(gstack, home, host, had_its_own):
    if had_its_own:
        gstack("setup", "--host", host)
    gstack("setup", "--host", host, "--host", "codex")
    assert not (home / OWN[host]).exists()
    assert "stay, for " in gstack("uninstall", "--host", "codex").out
    assert names(home / ".agents/skills") == SKILLS
    gstack("uninstall", "--host", host)
    assert not (home / ".agents").exists()


def test_a_skill_that_the_shared_folder_lacks_stays_in_the_hosts_own(gstack, home):
    gstack("setup", "--host", "opencode")
    gstack("setup", "--host", "codex", "--skill", "office-hours")
    assert sorted(folder.name for folder in opencode_loads(home)) == SKILLS


@pytest.mark.parametrize("host", OWN)
def test_an_edited_copy_stays_and_is_reported_until_the_shared_one_has_its_edits(gstack, home, host):
    gstack("setup", "--host", host)
    own = write(home / OWN[host] / "office-hours/notes.md", "Mine.\n")
    assert "your edits to them differ" in gstack("setup", "--host", "codex").out
    assert own.exists()
    (problem,) = problems()
    assert problem.fix == f"diff -r ~/{OWN[host]}/office-hours ~/.agents/skills/office-hours"
    shutil.copy(own, home / ".agents/skills/office-hours")
    assert problems() == []


def test_edits_to_claudes_copy_outlast_the_going_and_coming_of_its_name(gstack, home):
    gstack("setup", "--host", "claude")
    edit(home / ".claude/skills/office-hours/SKILL.md", "Tests whether", "Asks whether")
    gstack("setup", "--host", "opencode")
    gstack("setup", "--prefix", "g")
    skill = home / ".claude/skills/g-office-hours/SKILL.md"
    assert "\nname: " not in skill.read_text()
    gstack("uninstall", "--host", "opencode")
    gstack("setup")
    assert "\nname: g-office-hours\n" in skill.read_text()
    assert "Asks whether" in skill.read_text()


def test_a_teammate_without_opencode_keeps_the_repository_fit_for_it(gstack, home, monkeypatch):
    git("init")
    gstack("setup", "--project", "--host", "claude", "--host", "codex", "--host", "opencode")
    monkeypatch.setenv("GSTACK_HOME", str(home / "teammate"))
    assert problems() == []
    assert set(statuses(gstack("setup", "--project", "--json")).values()) == {"unchanged"}


def test_an_edit_that_a_repositorys_copy_could_hide_from_opencode_is_reported(gstack, home):
    git("init")
    gstack("setup", "--host", "opencode")
    gstack("setup", "--host", "opencode", "--project")
    assert problems() == []
    edit(home / OWN["opencode"] / "office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    (problem,) = problems()
    assert "project/.opencode/skills/office-hours" in problem.detail


def test_openclaws_profile_variable_does_not_move_its_skills(gstack, home, monkeypatch):
    monkeypatch.setenv("OPENCLAW_PROFILE", "work")
    gstack("setup", "--host", "openclaw")
    assert names(home / OWN["openclaw"]) == SKILLS


def test_an_opencode_that_reads_no_other_folder_keeps_its_own(gstack, home, monkeypatch):
    monkeypatch.setenv("OPENCODE_DISABLE_EXTERNAL_SKILLS", "1")
    gstack("setup", "--host", "opencode", "--host", "codex")
    assert names(home / OWN["opencode"]) == SKILLS
