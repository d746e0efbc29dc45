"""Stories: install, edit, change the template, install again."""

import itertools
import shlex
import shutil

import pytest

from gstack import files
from gstack.install import health, installer
from gstack.install.merge import has_markers
from test.install.helpers import SKILLS, edit, names, statuses, tree, write
from test.render.own import template

BODY = "# Mine\n\nAsk three questions.\n\n## Then\n\nWait for a day.\n\n## Last\n\nWrite it down.\n"


@pytest.fixture
def source():
    return template(BODY, extra={"references/old.md": b"Old.\n"})


@pytest.fixture
def setup(gstack, source):
    return lambda *more: statuses(gstack("setup", "--host", "claude", "--skill", "mine", "--json", *more))[
        "mine"
    ]


@pytest.fixture
def skill(setup, home):
    setup()
    return home / ".claude/skills/mine/SKILL.md"


@pytest.fixture
def marked(setup, source, skill):
    edit(skill, "Ask three questions.", "Ask five questions.")
    edit(source, "Ask three questions.", "Ask two questions.")
    edit(source, "Write it down.", "Write it all down.")
    assert setup() == "waiting"
    return skill.with_name("SKILL.md.gstack-merge")


def resolve(marked, source):
    marked.write_text(source.read_text().replace("---\n", "---\nname: mine\n", 1).replace("two", "four"))


def test_both_changes_are_there(setup, source, skill):
    edit(skill, "three questions", "five questions")
    assert setup() == "edited"
    edit(source, "Write it down.", "Write it all down.")
    assert setup() == "merged"
    assert skill.read_text().endswith(BODY.replace("three", "five").replace("it down", "it all down"))


def test_an_edit_to_a_shipped_skill_outlives_blocks_coming_and_going(gstack, home):
    gstack("setup", "--host", "claude")
    skill = home / ".claude/skills/plan-eng-review/SKILL.md"
    edit(skill, "- Plan; do not build.", "- Answer in French.\n- Plan; do not build.")
    edit(skill, "## Hand over\n", "## House rules\n\nAsk the on-call.\n\n## Hand over\n")
    edited = skill.read_text()
    installer.refresh(True)
    assert "Answer in French" in skill.read_text()
    assert "## Save Results to Brain" in skill.read_text()
    installer.refresh(False)
    assert skill.read_text() == edited


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r\n")])
def test_an_edit_survives_however_it_was_saved(setup, source, skill, encoding, end):
    skill.write_text(skill.read_text().replace("three", "café"), encoding=encoding, newline=end)
    edit(source, "Write it down.", "Write it all down.")
    assert setup() == "merged"
    assert f"Ask café questions.{end}".encode() in skill.read_bytes()
    assert b"all down" in skill.read_bytes()


def test_a_clash_leaves_the_skill_as_it_was_and_the_printed_command_finishes_it(
    gstack, setup, source, skill, marked, home
):
    assert skill.read_text().endswith(BODY.replace("three", "five"))
    assert has_markers(marked.read_text())
    assert gstack("merge", "--json").json == {"waiting": [str(marked)]}
    (finding,) = health.check(False)
    assert finding.fix in gstack("setup", "--skill", "mine").out
    command = shlex.split(finding.fix.replace("~", str(home)))[1:]
    assert "still has conflict markers" in gstack(*command).err
    resolve(marked, source)
    assert setup() == "waiting"  # Work on the merge is not overwritten
    edit(skill, "Wait for a day.", "Wait for a week.")
    assert gstack(*command).status == 0
    assert skill.read_text().endswith(
        BODY.replace("three", "four").replace("a day", "a week").replace("it down", "it all down")
    )
    assert not marked.exists()
    assert setup() == "edited"


def test_a_resolution_that_no_host_would_load_is_refused(gstack, skill, marked):
    before = skill.read_text()
    marked.write_text("")
    assert "has no frontmatter" in gstack("merge", marked).err
    assert skill.read_text() == before


def test_taking_one_side(gstack, setup, source, skill, marked):
    mine = skill.read_text()
    gstack("merge", skill, "--take", "mine")
    assert setup() == "edited"
    assert skill.read_text() == mine
    edit(source, "Ask two questions.", "Ask six questions.")
    assert setup() == "waiting"
    gstack("merge", marked, "--take", "new")
    assert setup() == "unchanged"
    assert skill.with_name("SKILL.md.mine").read_text() == mine
    assert "No merge is waiting" in gstack("merge", marked).err


def test_a_clash_that_goes_away_takes_its_merge_along(setup, skill, marked):
    edit(skill, "five", "three")
    assert setup() == "updated"
    assert not marked.exists()
    assert "two questions" in skill.read_text()


def test_files_come_and_go_with_the_template_unless_they_are_the_users(setup, source, skill):
    own = write(skill.parent / "references/new.md", "My notes.\n")
    (source.parent / "references/old.md").rename(source.parent / "references/new.md")
    assert setup() == "waiting"
    assert own.read_text() == "My notes.\n"
    own.unlink()
    assert setup() == "updated"
    assert tree(own.parent) == {"new.md": b"Old.\n"}


def test_nothing_is_written_through_a_link(gstack, setup, source, skill, home):
    shutil.move(skill.parent / "references", home / "dotfiles")
    (skill.parent / "references").symlink_to(home / "dotfiles")
    edit(source.parent / "references/old.md", "Old", "New")
    setup()
    gstack("uninstall")
    assert tree(home / "dotfiles") == {"old.md": b"Old.\n"}


def test_uninstall_keeps_an_edited_skill_whole_and_setup_takes_it_up_again(gstack, setup, skill):
    edit(skill, "three", "five")
    before = tree(skill.parent)
    assert statuses(gstack("uninstall", "--json")) == {"mine": "kept"}
    assert tree(skill.parent) == before
    assert setup() == "edited"


def test_uninstall_keeps_added_files_but_not_a_mere_resave(gstack, setup, skill):
    skill.write_text(skill.read_text(), newline="\r\n")
    notes = write(skill.parent / "notes.md", "Mine.")
    assert statuses(gstack("uninstall", "--json")) == {"mine": "removed"}
    assert notes.exists()
    assert not skill.exists()
    write(skill, "My own now.")
    assert statuses(gstack("setup", "--host", "claude", "--json"))["mine"] == "clash"
    skill.unlink()
    assert setup() == "installed"


def test_a_refresh_respects_a_deleted_skill(setup, skill):
    skill.parent.unlink()
    assert installer.refresh(False).rows()[0].result == "1 missing"
    assert not skill.parent.exists()
    assert setup() == "installed"


@pytest.mark.parametrize("fresh", [True, False])
def test_a_setup_cut_short_at_any_write_leaves_the_skill_whole(
    gstack, setup, source, home, monkeypatch, fresh
):
    skill, write_atomic = home / ".claude/skills/mine/SKILL.md", files.write_atomic
    for allowed in itertools.count():
        shutil.rmtree(home / ".claude", ignore_errors=True)
        template(BODY)
        if not fresh:
            setup()
            edit(skill, "three", "five")
        edit(source, "Write it down.", "See references/new.md.")
        write(source.parent / "references/new.md", "New.\n")
        writes = itertools.count()

        def failing(*arguments, writes=writes, allowed=allowed):
            if next(writes) >= allowed:
                raise KeyboardInterrupt
            write_atomic(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(files, "write_atomic", failing)
            status = gstack("setup", "--host", "claude", "--skill", "mine").status
        if skill.exists() and "new.md" in skill.read_text():
            assert (skill.parent / "references/new.md").exists()
        # Going back shows whether the stamp mistook the half-done update for the user's edit.
        template(BODY)
        (source.parent / "references/new.md").unlink()
        setup()
        assert skill.read_text().endswith(BODY if fresh else BODY.replace("three", "five"))
        assert sorted(tree(skill.parent)) == [".gstack.json", "SKILL.md", "references", "references/old.md"]
        if status == 0:
            break
    assert allowed >= 4


@pytest.mark.parametrize("fault", ["missing", "replaced", "no template", "no program", "no hook"])
def test_each_problem_comes_with_a_command_that_mends_it(gstack, source, home, monkeypatch, fault):
    assert [(finding.ok, finding.fix) for finding in health.check(False)] == [(True, "gstack setup")]
    gstack("setup", "--host", "claude", "--hook")
    assert [finding.ok for finding in health.check(False)] == [True, True]
    assert health.check(True)[0].fix == "gstack config gbrain-refresh"
    skills = home / ".claude/skills"
    if fault in ("missing", "replaced"):
        (skills / "mine").unlink()
    if fault == "replaced":
        write(skills / "mine/SKILL.md", "Theirs.")
    elif fault == "no template":
        shutil.rmtree(source.parent)
    elif fault == "no program":
        monkeypatch.setenv("PATH", str(home / "bin"))
    elif fault == "no hook":
        (home / ".claude/settings.json").write_text("{}")
    before = tree(home, skip=())
    problem = next(finding for finding in health.check(False) if not finding.ok)
    assert tree(home, skip=()) == before
    gstack(*shlex.split(problem.fix)[1:])
    assert [finding for finding in health.check(False) if not finding.ok] == []
    assert len(names(skills)) >= len(SKILLS)


def test_a_resolution_is_judged_as_it_stands_and_keeps_the_files_line_ends(gstack, source, skill, marked):
    skill.write_text(skill.read_text(), newline="\r\n")
    gstack("setup")
    resolve(marked, source)
    edit(marked, "Mine.", "Mine: the short form")
    assert "not valid YAML" in gstack("merge", marked).err
    resolve(marked, source)
    assert gstack("merge", marked).status == 0
    assert b"Ask four questions.\r\n" in skill.read_bytes()


def test_a_file_that_is_not_text_is_replaced_only_by_choice(gstack, setup, source, skill):
    own = skill.parent / "references/old.md"
    own.write_bytes(b"\x00\x01\x81\x00\x00\xff\x00")
    edit(source.parent / "references/old.md", "Old", "New")
    assert setup() == "waiting"
    assert "--take mine" in gstack("merge", own).err
    assert own.read_bytes().startswith(b"\x00\x01")


def test_work_on_a_merge_outlives_the_stamp_that_recorded_it(setup, source, skill):
    stamp = skill.with_name(".gstack.json")
    committed = stamp.read_bytes()
    edit(skill, "three", "five")
    edit(source, "three", "two")
    setup()
    write(skill.with_name("SKILL.md.gstack-merge"), "Half settled.")
    stamp.write_bytes(committed)  # As `git stash` does, leaving the untracked merge
    assert setup() == "waiting"
    assert skill.with_name("SKILL.md.gstack-merge.mine").read_text() == "Half settled."
