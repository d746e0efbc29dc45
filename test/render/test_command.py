import shutil

import pytest

from gstack import config
from test.render.own import template


@pytest.fixture
def render(gstack, home):
    return lambda *more, host="claude": gstack("render", "--host", host, "--out", home / "out", *more)


def test_check_finds_stale_files_and_a_render_mends_them(render, home):
    assert render("--check").status == 1
    assert not (home / "out").exists()
    render()
    assert render("--check").status == 0
    (home / "out/office-hours/SKILL.md").write_text("old")
    (home / "out/plan-eng-review/references/faults.md").unlink()
    done = render("--check", "--json")
    assert done.status == 1
    assert done.json["stale"] == ["office-hours/SKILL.md", "plan-eng-review/references/faults.md"]
    assert render().status == 0
    assert render("--check").status == 0


def test_what_a_template_no_longer_has_is_removed(render, home):
    source = template(extra={"references/old.md": b"old"})
    render()
    shutil.rmtree(source.parent / "references")
    render()
    assert not (home / "out/mine/references").exists()
    shutil.rmtree(source.parent)
    render("--skill", "office-hours")
    assert (home / "out/mine/SKILL.md").exists()
    render()
    assert not (home / "out/mine").exists()


def test_somebody_elses_skill_is_not_replaced(render, home):
    theirs = home / "out/plan-eng-review/SKILL.md"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    done = render()
    assert done.status == 1
    assert str(theirs) in done.err
    assert [path for path in (home / "out").rglob("*") if path.is_file()] == [theirs]
    assert theirs.read_text() == "theirs"


@pytest.mark.parametrize(
    ("brain", "host", "flag", "on"),
    [
        ("auto", "claude", "auto", False),
        ("builtin", "claude", "auto", True),
        ("off", "claude", "auto", False),
        ("off", "hermes", "auto", True),
        ("off", "gbrain", "auto", True),
        ("off", "claude", "on", True),
        ("builtin", "hermes", "off", False),
    ],
)
def test_when_blocks_are_rendered(render, home, brain, host, flag, on):
    config.put("brain", brain)
    render("--blocks", flag, host=host)
    text = (home / "out/office-hours/SKILL.md").read_text()
    assert ("## Brain Context Load" in text) == on
    assert ("## Save Results to Brain" in text) == on
    assert "## Calibration" in text


def test_unknown_names_suggest_the_nearest(render):
    done = render(host="cluade")
    assert done.status == 2
    assert done.err == ("Unknown host 'cluade'. Did you mean 'claude'?\n")
    assert "Did you mean 'office-hours'?" in render("--skill", "office", "--blocks", "on").err


def test_a_copy_of_a_rendered_skill_or_a_link_to_one_is_the_users(render, home):
    render()
    shutil.copytree(home / "out/office-hours", home / "out/my-hours")
    (home / "out/hours").symlink_to("office-hours")
    assert render().status == 0
    assert render("--check").status == 0
    assert (home / "out/my-hours/SKILL.md").exists()
    assert (home / "out/hours/SKILL.md").exists()


def test_a_templates_linked_folder_is_copied(render, home):
    source = template()
    (home / "rubrics").mkdir()
    (home / "rubrics/a.md").write_text("Shared.")
    (home / "rubrics/back").symlink_to(source.parent)
    (source.parent / "references").symlink_to(home / "rubrics")
    render()
    assert [path.read_text() for path in (home / "out/mine/references").iterdir()] == ["Shared."]
