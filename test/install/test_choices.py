"""What the user took out stays out, and what is new comes in."""

import json
import shutil

import pytest

from gstack import paths
from gstack.install import health
from test.conftest import git
from test.install.helpers import SKILLS, as_real_folders, edit, fake_program, names, statuses, write
from test.render.own import template

OTHERS = [skill for skill in SKILLS if skill != "office-hours"]


@pytest.fixture
def skills(home):
    return home / ".claude/skills"


def test_an_uninstalled_skill_stays_out_until_it_is_named(gstack, skills, home):
    gstack("setup", "--host", "claude")
    gstack("uninstall", "--skill", "office-hours")
    template()
    done = gstack("setup", "--host", "claude", "--host", "kiro")
    assert "--skill office-hours" in done.out
    assert names(skills) == sorted([*OTHERS, "mine"])
    assert names(home / ".kiro/skills") == names(skills)
    gstack("setup", "--skill", "office-hours")
    assert statuses(gstack("setup", "--json"))["office-hours"] == "unchanged"


def test_an_uninstalled_skill_that_was_kept_for_its_edits_is_not_taken_up_again(gstack, skills):
    gstack("setup", "--host", "claude")
    edit(skills / "office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    gstack("uninstall", "--skill", "office-hours")
    assert sorted(statuses(gstack("setup", "--json"))) == OTHERS


def test_an_uninstalled_host_stays_out_until_it_is_named(gstack, skills, home):
    fake_program("claude")
    fake_program("codex")
    gstack("setup", "--hook")
    gstack("uninstall", "--host", "codex")
    gstack("setup", "--hook")
    assert not (home / ".agents").exists()
    assert not (home / ".codex").exists()
    gstack("uninstall", "--host", "claude")
    assert "Add --host claude" in gstack("setup").err
    gstack("setup", "--host", "codex")
    assert gstack("setup").status == 0
    assert names(home / ".agents/skills") == SKILLS
    assert names(skills) == []


def test_uninstalling_everything_starts_afresh(gstack, skills):
    fake_program("claude")
    gstack("setup")
    gstack("uninstall", "--skill", "office-hours")
    gstack("uninstall", "--host", "claude")
    gstack("uninstall")
    assert not (paths.data() / "installs.json").exists()
    gstack("setup")
    assert names(skills) == SKILLS


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removed_hook_stays_out(gstack, skills, home, by_hand):
    file = write(home / ".claude/settings.json", "{}")
    gstack("setup", "--host", "claude", "--hook")
    if by_hand:
        file.write_text("{}")
        gstack("setup")
        assert file.read_text() == "{}"
    gstack("uninstall", "--hook")
    assert names(skills) == SKILLS
    gstack("setup")
    assert file.read_text() == "{}"
    assert all(finding.ok for finding in health.check(False))


def test_a_teams_choice_travels_with_the_repository(gstack, home, monkeypatch):
    committed = home / "project/.claude/skills"
    git("init")
    gstack("setup", "--project", "--host", "claude")
    with monkeypatch.context() as teammate:
        teammate.setenv("GSTACK_HOME", str(home / "teammate"))
        gstack("uninstall", "--project", "--skill", "office-hours")
    assert all(finding.ok for finding in health.check(False))
    gstack("setup", "--project")
    assert names(committed) == OTHERS
    with monkeypatch.context() as teammate:
        teammate.setenv("GSTACK_HOME", str(home / "teammate"))
        gstack("setup", "--project", "--skill", "office-hours")
    assert statuses(gstack("setup", "--project", "--json"))["office-hours"] == "unchanged"
    gstack("uninstall", "--project", "--skill", "office-hours")
    gstack("uninstall", "--project")
    assert not (home / "project/.claude").exists()


def test_a_record_of_format_1_opens_whole(gstack, skills, home):
    gstack("setup", "--host", "claude", "--hook")
    as_real_folders(skills)
    shutil.rmtree(skills / "office-hours")
    shutil.rmtree(skills / "plan-ceo-review")
    write(skills / "plan-ceo-review/SKILL.md", "Somebody else's.")
    recorded = ["plan-design-review", "plan-devex-review", "plan-eng-review"]
    shared = {"scope": "user", "made": str(home / ".claude")}
    site = {"folder": str(skills), "hosts": ["claude"], "text_for": "claude", "program": "gstack"}
    record = {
        "format": 1,
        "sites": [shared | site | {"skills": {skill: skill for skill in recorded}}],
        "hooks": [shared | {"file": str(home / ".claude/settings.json"), "host": "claude"}],
    }
    (paths.data() / "installs.json").write_text(json.dumps(record))
    template()
    found = statuses(gstack("setup", "--json"))
    assert "office-hours" not in found
    assert found["plan-ceo-review"] == "clash"
    assert found["mine"] == "installed"
    shutil.rmtree(skills / "plan-ceo-review")
    gstack("uninstall")
    assert not (home / ".claude").exists()


def test_autoplan_brings_the_reviews_that_it_runs(gstack, home):
    gstack("setup", "--host", "claude", "--skill", "autoplan")
    assert names(home / ".claude/skills") == SKILLS


def test_autoplan_does_not_bring_back_a_review_that_was_uninstalled(gstack, home):
    gstack("setup", "--host", "claude")
    gstack("uninstall", "--skill", "plan-design-review")
    done = gstack("setup", "--skill", "autoplan")
    assert "plan-design-review" not in names(home / ".claude/skills")
    assert "plan-design-review stays uninstalled" in done.out


def test_the_skill_to_try_first_does_not_depend_on_earlier_setups(gstack):
    gstack("setup", "--host", "claude")
    assert "try /office-hours" in gstack("setup").out
