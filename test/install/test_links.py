"""Claude Code's skills are links into a hidden folder."""

import errno
import itertools
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from gstack import paths
from gstack.install import health, links
from test.install.helpers import SKILLS, as_loaded, as_real_folders, edit, names, statuses, tree, write


@pytest.fixture
def skills(gstack, home):
    gstack("setup", "--host", "claude")
    edit(home / ".claude/skills/office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    write(home / ".claude/skills/office-hours/notes.md", "Mine.\n")
    return home / ".claude/skills"


@pytest.mark.parametrize("command", [["setup"], ["config", "gbrain-refresh"]])
def test_real_folders_are_carried_over_with_their_edits(gstack, skills, command):
    before = tree(skills)
    as_real_folders(skills)
    assert gstack(*command).status == 0
    assert tree(skills) == before


def test_a_dry_run_tells_of_the_links_and_makes_none(gstack, skills):
    as_real_folders(skills)
    before = tree(skills)
    assert "office-hours: a link to .gstack-skills/office-hours" in gstack("setup", "--dry-run").out
    assert tree(skills) == before


@pytest.mark.parametrize("step", ["rename", "symlink_to", "unlink"])
def test_a_move_cut_short_is_finished_by_the_next_setup(gstack, skills, monkeypatch, step):
    before, original = tree(skills), getattr(Path, step)
    for allowed in itertools.count():
        as_real_folders(skills)
        calls = itertools.count()

        def failing(path, *rest, calls=calls, allowed=allowed, **options):
            if path.is_relative_to(skills) and next(calls) >= allowed:
                raise KeyboardInterrupt
            return original(path, *rest, **options)

        with monkeypatch.context() as patch:
            patch.setattr(Path, step, failing)
            status = gstack("setup").status
        gstack("setup")
        assert tree(skills) == before
        if status == 0:
            break
    assert allowed >= len(SKILLS)


def test_a_file_system_without_links_gets_real_folders(gstack, home, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    assert gstack("setup", "--host", "claude").status == 0
    assert sorted(path.name for path in (home / ".claude/skills").iterdir()) == SKILLS
    assert all(finding.ok for finding in health.check(False))


def test_a_sync_that_turned_the_links_into_copies_loses_neither_sides_edits(gstack, skills, home):
    shutil.copytree(skills.rename(home / "elsewhere"), skills)
    write(skills / "office-hours/notes.md", "Later.\n")
    before = as_loaded(skills)
    assert gstack("setup").status == 0
    assert as_loaded(skills) == before
    assert (skills / "office-hours").is_symlink()
    (rescued,) = (paths.data() / "rescued").iterdir()
    assert (rescued / "notes.md").read_text() == "Mine.\n"


def test_a_link_that_the_user_renamed_is_their_own_skill(gstack, skills):
    (skills / "office-hours").rename(skills / "my-hours")
    before = tree(skills / "my-hours")
    gstack("setup", "--brain", "builtin")
    assert "# Office Hours" in (skills / "office-hours/SKILL.md").read_text()
    gstack("uninstall")
    assert names(skills) == ["my-hours"]
    assert tree(skills / "my-hours") == before


def test_a_link_whose_folder_was_deleted_gets_a_new_one(gstack, skills):
    shutil.rmtree(skills / links.HIDDEN)
    assert statuses(gstack("setup", "--json")) == dict.fromkeys(SKILLS, "installed")
    assert names(skills) == SKILLS


def test_uninstall_clears_links_whose_folders_were_deleted(gstack, skills):
    shutil.rmtree(skills / links.HIDDEN)
    gstack("uninstall")
    assert not skills.exists()


def test_the_advice_for_a_kept_skill_deletes_all_of_it(gstack, skills):
    (advice,) = gstack("uninstall", "--json").json["notes"]
    assert names(skills) == ["office-hours"]
    command = shlex.split(advice.partition("To delete it: ")[2])
    subprocess.run([Path(word).expanduser() for word in ["/bin/rm", *command[1:]]], check=True)
    assert list(tree(skills)) == [links.HIDDEN]


def test_reports_name_the_link(gstack, skills):
    for command in (["setup"], ["uninstall", "--dry-run"], ["uninstall"]):
        listed = gstack(*command, "--json").json["skills"]
        assert sorted(skill["path"] for skill in listed) == [str(skills / name) for name in SKILLS]


@pytest.mark.parametrize("linked", [links.HIDDEN, f"{links.HIDDEN}/autoplan"])
def test_nothing_is_written_through_a_hidden_folder_that_is_itself_a_link(gstack, skills, home, linked):
    (skills / linked).symlink_to((skills / linked).rename(home / "elsewhere"))
    before = tree(home / "elsewhere")
    assert gstack("setup", "--brain", "builtin", "--json").json["skills"]
    gstack("uninstall")
    assert tree(home / "elsewhere") == before
