"""Skills that are links: ours into a hidden folder, and the user's into their dotfiles."""

import errno
import itertools
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from gstack import paths
from gstack.install import health, links
from test.conftest import git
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


def test_committed_skills_work_in_a_clone_without_links(gstack, home, monkeypatch):
    git("init")
    gstack("setup", "--project", "--host", "claude")
    git("add", ".")
    git("commit", "-m", "Add the skills")
    git("clone", "-c", "core.symlinks=false", ".", str(home / "clone"))
    monkeypatch.chdir(home / "clone")
    assert names(home / "clone/.claude/skills") == SKILLS
    assert statuses(gstack("setup", "--project", "--json")) == dict.fromkeys(SKILLS, "unchanged")


def test_a_repositorys_link_is_not_followed(gstack, skills, home):
    git("init")
    (home / "project/.claude/skills").mkdir(parents=True)
    (home / "project/.claude/skills/autoplan").symlink_to(skills / "autoplan")
    before = tree(skills)
    done = gstack("setup", "--project", "--host", "claude", "--brain", "builtin", "--json")
    assert statuses(done)["autoplan"] == "clash"
    gstack("uninstall", "--project")
    assert tree(skills) == before


def link_each(source, skills):
    skills.mkdir(parents=True)
    for path in source.iterdir():
        (skills / path.name).symlink_to(path)


@pytest.fixture(params=["as installed", "real folders", "hidden folder"])
def dotfiles(request, skills, home):
    """Move the skills away and link them back, as stow does."""
    if request.param == "hidden folder":
        (skills / links.HIDDEN).symlink_to((skills / links.HIDDEN).rename(home / "dotfiles"))
        return home / "dotfiles"
    if request.param == "real folders":
        as_real_folders(skills)
    link_each(skills.rename(home / "dotfiles"), skills)
    return home / "dotfiles"


@pytest.mark.parametrize("new_machine", [False, True])
def test_a_skill_in_dotfiles_is_updated_through_its_link(gstack, skills, dotfiles, new_machine):
    if new_machine:
        (paths.data() / "installs.json").unlink()
    before = tree(skills)
    done = gstack("setup", "--host", "claude", "--brain", "builtin", "--json")
    assert statuses(done) == dict.fromkeys(SKILLS, "updated") | {"office-hours": "merged"}
    assert tree(skills) == before
    text = (dotfiles / "office-hours/SKILL.md").read_text()
    assert "# Our Hours" in text
    assert "## Brain Context Load" in text
    assert [finding.ok for finding in health.check(True)] == [True]


def test_uninstall_removes_the_links_and_nothing_in_dotfiles(gstack, skills, dotfiles):
    before = tree(dotfiles)
    assert "was your link to a folder that stays" in gstack("uninstall").out
    assert names(skills) == []
    assert tree(dotfiles) == before


def test_a_prefix_takes_the_edits_along_and_leaves_dotfiles_whole(gstack, skills, dotfiles):
    before = tree(dotfiles)
    gstack("setup", "--prefix", "my")
    assert names(skills) == [f"my-{skill}" for skill in SKILLS]
    assert "# Our Hours" in (skills / "my-office-hours/SKILL.md").read_text()
    assert tree(dotfiles) == before


def test_a_newer_stamp_in_dotfiles_is_reported(gstack, dotfiles):
    write(dotfiles / "autoplan/.gstack.json", '{"format": 99}')
    (failure,) = gstack("setup", "--json").json["failures"]
    assert "newer gstack" in failure


@pytest.mark.parametrize("owner", [".agents/skills", "dotfiles", "forgotten"])
def test_hosts_that_link_to_one_folder_do_not_undo_each_other(gstack, home, owner):
    gstack("setup", "--dir", str(home / owner), "--host", "codex")
    if owner == "forgotten":
        (paths.data() / "installs.json").unlink()
    for folder in {".claude/skills", ".agents/skills"} - {owner}:
        link_each(home / owner, home / folder)
    gstack("setup", "--host", "claude", "--host", "codex", "--host", "opencode", "--brain", "builtin")
    text = (home / owner / "office-hours/SKILL.md").read_text()
    assert "## Brain Context Load" in text
    assert "\nname: office-hours\n" in text
    assert [finding for finding in health.check(True) if not finding.ok] == []
    assert {skill["status"] for skill in gstack("setup", "--json").json["skills"]} == {"unchanged"}
