"""Stories in which the skills change their names."""

import itertools
import shutil

import pytest

from gstack import files, paths
from gstack.install import health, installer
from test.conftest import git
from test.install.helpers import SKILLS, edit, names, statuses, tree, write
from test.render.own import template

PREFIXED = [f"g-{skill}" for skill in SKILLS]


@pytest.fixture
def skills(gstack, home):
    gstack("setup", "--host", "claude")
    return home / ".claude/skills"


def test_edits_and_added_files_follow_the_skill(gstack, skills):
    edit(skills / "office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    with (skills / "office-hours/SKILL.md").open("a") as file:
        file.write("Then run `/plan-eng-review` in French.\n")
    write(skills / "office-hours/scripts/ours.sh", "true\n").chmod(0o755)
    before = tree(skills)
    assert statuses(gstack("setup", "--prefix", "g", "--json"))["g-office-hours"] == "merged"
    assert sorted(path.name for path in skills.iterdir()) == PREFIXED
    text = (skills / "g-office-hours/SKILL.md").read_text()
    assert "name: g-office-hours\n" in text
    assert "# Our Hours" in text
    assert "`/g-plan-eng-review` in French" in text
    assert (skills / "g-office-hours/scripts/ours.sh").stat().st_mode & 0o100
    gstack("setup", "--prefix", "")
    assert tree(skills) == before


def test_an_edit_that_clashes_with_the_new_text_waits_in_the_new_folder(gstack, home):
    skills, source = home / ".claude/skills", template("Ask three questions.\n")
    gstack("setup", "--host", "claude", "--skill", "mine")
    edit(skills / "mine/SKILL.md", "three", "five")
    edit(source, "three", "two")
    assert statuses(gstack("setup", "--skill", "mine", "--prefix", "g", "--json"))["g-mine"] == "waiting"
    assert names(skills) == ["g-mine"]
    assert "name: g-mine\n" in (skills / "g-mine/SKILL.md").read_text()
    assert "five" in (skills / "g-mine/SKILL.md").read_text()
    assert gstack("merge", skills / "g-mine/SKILL.md", "--take", "new").status == 0
    assert "two" in (skills / "g-mine/SKILL.md").read_text()


@pytest.mark.parametrize("obstacle", ["own name", "link"])
def test_a_copy_whose_edits_cannot_follow_stays_whole(gstack, skills, home, obstacle):
    edit(skills / "office-hours/SKILL.md", "# Office Hours", "# Our Hours")
    if obstacle == "own name":
        edit(skills / "office-hours/SKILL.md", "name: office-hours", "name: our-hours")
    else:
        (skills / "office-hours/notes").symlink_to(home)
    before = tree(skills / "office-hours")
    assert statuses(gstack("setup", "--prefix", "g", "--json"))["office-hours"] == "kept"
    shutil.rmtree(paths.data())
    gstack("setup", "--host", "claude", "--brain", "builtin")
    assert names(skills) == [*PREFIXED, "office-hours"]
    assert tree(skills / "office-hours") == before


def test_a_rename_cut_short_is_finished_by_the_next_setup(gstack, home, monkeypatch):
    skills, write_atomic = home / ".claude/skills", files.write_atomic
    template("# Mine\n\nAsk three questions.\n", extra={"references/a.md": b"A.\n"})
    for allowed in itertools.count():
        gstack("setup", "--host", "claude", "--skill", "mine", "--prefix", "")
        if not allowed:
            edit(skills / "mine/SKILL.md", "three", "five")
            edit(skills / "mine/references/a.md", "A.", "B.")
        writes = itertools.count()

        def failing(path, *rest, writes=writes, allowed=allowed):
            if path.is_relative_to(skills) and next(writes) >= allowed:
                raise KeyboardInterrupt
            write_atomic(path, *rest)

        with monkeypatch.context() as patch:
            patch.setattr(files, "write_atomic", failing)
            status = gstack("setup", "--skill", "mine", "--prefix", "g").status
        gstack("setup", "--skill", "mine")
        assert names(skills) == ["g-mine"]
        assert "five" in (skills / "g-mine/SKILL.md").read_text()
        assert (skills / "g-mine/references/a.md").read_text() == "B.\n"
        if status == 0:
            break
    assert allowed >= 3


def test_later_skills_and_hosts_get_the_prefix(gstack, home):
    gstack("setup", "--host", "claude", "--skill", "office-hours", "--prefix", "g")
    gstack("setup", "--host", "claude", "--host", "opencode")
    assert names(home / ".claude/skills") == names(home / ".config/opencode/skills") == PREFIXED


def test_a_teammates_prefix_is_followed(gstack, home, monkeypatch):
    git("init")
    gstack("setup", "--project", "--host", "claude")
    with monkeypatch.context() as patch:
        patch.setenv("GSTACK_HOME", str(home / "teammate"))
        gstack("setup", "--project", "--prefix", "g")
    assert all(finding.ok for finding in health.check(False))
    assert [row.result for row in installer.refresh(False).rows()] == [f"{len(SKILLS)} unchanged"]
    assert statuses(gstack("setup", "--project", "--json")) == dict.fromkeys(PREFIXED, "unchanged")


def test_copies_that_one_host_can_see_change_their_names_together(gstack, home):
    gstack("setup", *(f"--host={host}" for host in ("claude", "cursor", "codex", "kiro")))
    gstack("setup", "--host", "claude", "--prefix", "g")
    for folder in (".claude", ".cursor", ".agents"):
        assert names(home / folder / "skills") == PREFIXED
    assert names(home / ".kiro/skills") == SKILLS
