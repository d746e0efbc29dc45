"""Preview, write, check, clash and undo, as a user runs them."""

import json
import shlex
from pathlib import Path

import pytest

from test.install.forks.conftest import BREW, BREW_2, BREW_3, WASH, bannered, mine, snapshot

pytestmark = pytest.mark.usefixtures("released")

FORK = bannered(mine(BREW), "v0.10.0")
UPGRADED = bannered(mine(BREW_3), "v0.14.0.1")
CLASHING = FORK.replace("offer milk", "offer honey")
SETTLED = UPGRADED.replace("offer lemon", "offer honey and lemon")


def test_a_preview_writes_nothing_and_gives_the_command_that_does(forks, gstack, home):
    forks.put(FORK)
    before = snapshot(home)
    result = forks.run()
    assert result.status == 0
    assert "+Pour through a strainer and offer lemon." in result.out
    assert snapshot(home) == before
    assert gstack(*shlex.split(result.out.splitlines()[-1].split("To upgrade: gstack")[1])).status == 0
    assert forks.text() == UPGRADED


def test_check_fails_until_the_fork_is_upgraded_and_a_second_write_does_nothing(forks, home):
    forks.put(FORK)
    behind = forks.run("--check")
    assert behind.status == 1
    assert "1 behind" in behind.err
    assert forks.one("--write")["status"] == "upgraded"
    assert forks.run("--check").status == 0
    before = snapshot(home)
    assert forks.one("--write")["status"] == "current"
    assert snapshot(home) == before


def test_an_unchanged_skill_is_not_behind_but_gets_its_banner_raised(forks):
    forks.put(bannered(WASH, "v0.10.0"), "wash/SKILL.md")
    assert forks.run("--check").status == 0
    forks.run("--write")
    assert forks.text("wash/SKILL.md") == bannered(WASH, "v0.14.0.1")


LONG = "# Based on gbrain {} skills/brew, extended with my own config\n"
PLACES = {
    "above": lambda text, line: line + text,
    "above, apart": lambda text, line: f"{line}\n{text}",
    "inside": lambda text, line: text.replace("triggers:", line + "triggers:"),
    "inside, last": lambda text, line: text.replace("tea\n---", f"tea\n{line}---"),
    "below": lambda text, line: text.replace("\n# Brew", line + "\n# Brew"),
    "below, apart": lambda text, line: text.replace("# Brew", line + "\n# Brew"),
    "below, on the title": lambda text, line: text.replace("# Brew", line + "# Brew"),
}


@pytest.mark.parametrize("place", PLACES)
def test_the_banner_is_raised_where_it_stands(forks, place):
    forks.put(PLACES[place](mine(BREW), LONG.format("v0.10")))
    fork = forks.one("--to", "0.12.0", "--write")
    assert fork["from"] == "0.10.0"
    assert fork["found_by"] == "banner"
    assert forks.text() == PLACES[place](mine(BREW_2), LONG.format("v0.12.0"))
    assert any("hides the frontmatter" in note for note in fork["notes"]) == place.startswith("above")


def test_utf_16_keeps_its_byte_order(forks):
    forks.put(f"\ufeff{FORK}".encode("utf-16-be"))
    forks.run("--write")
    assert (forks.path / "brew/SKILL.md").read_bytes() == f"\ufeff{UPGRADED}".encode("utf-16-be")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_encoding_and_line_ends_stay(forks, encoding, end):
    forks.put(FORK.replace("\n", end).encode(encoding))
    forks.run("--write")
    assert (forks.path / "brew/SKILL.md").read_bytes() == UPGRADED.replace("\n", end).encode(encoding)


@pytest.mark.parametrize(("edit", "new"), [(str, "—"), (mine, "→")])
def test_new_characters_are_utf_8_in_ascii_files_and_where_the_encoding_lacks_them(
    forks, upstream, edit, new
):
    forks.put(edit(BREW).encode("cp1252"))
    upstream.commit({"skills/brew/SKILL.md": f"{BREW}\nSip {new} slowly.\n"}, "0.15.0")
    forks.run("--write")
    assert forks.text() == bannered(f"{edit(BREW)}\nSip {new} slowly.\n", "v0.15.0")


def test_a_clash_leaves_the_fork_alone_until_the_user_finishes_it(forks, gstack, upstream):
    forks.put(CLASHING)
    forks.put(WASH, "wash/SKILL.md")
    result = forks.run("--write", "--json")
    clash = result.json["forks"][0]
    assert result.status == 1
    assert clash["status"] == "conflict"
    assert clash["merges"] == ["skills/brew/SKILL.md.merge"]
    assert forks.text() == CLASHING
    assert forks.text("wash/SKILL.md") == bannered(WASH, "v0.14.0.1")
    assert "honey.\n=======\nPour through a strainer and offer lemon." in forks.text("brew/SKILL.md.merge")
    assert clash["finish"] in forks.run("--write").out

    upstream.commit({"skills/brew/SKILL.md": BREW_3.replace("fresh", "rain")}, "0.15.0")
    forks.put(SETTLED, "brew/SKILL.md.merge")
    assert gstack(*shlex.split(clash["finish"])[1:]).status == 0
    assert forks.text() == SETTLED
    assert not Path(clash["merges"][0]).exists()
    assert forks.run("--write").status == 0
    assert forks.text() == SETTLED.replace("fresh", "rain").replace("0.14.0.1", "0.15.0")


@pytest.mark.parametrize("edit", [lambda text: text.replace("honey", "syrup"), lambda text: ""])
def test_a_half_settled_merge_is_neither_taken_nor_written_over(forks, edit):
    forks.put(CLASHING)
    forks.run("--write")
    forks.put(edit(forks.text("brew/SKILL.md.merge")), "brew/SKILL.md.merge")
    before = snapshot(forks.path)
    assert forks.one("--write")["status"] == "conflict"
    assert snapshot(forks.path) == before


def test_a_settled_merge_does_not_replace_a_fork_that_was_edited_meanwhile(forks):
    forks.put(CLASHING)
    forks.run("--write")
    forks.put(SETTLED, "brew/SKILL.md.merge")
    forks.put(CLASHING + "\nMore.\n")
    before = snapshot(forks.path)
    assert "have been edited since" in forks.one("--write")["notes"][0]
    assert snapshot(forks.path) == before


def test_a_clash_that_the_user_avoids_in_the_fork_is_cleared(forks):
    forks.put(CLASHING)
    forks.run("--write")
    forks.put(FORK)
    assert forks.run("--write").status == 0
    assert forks.text() == UPGRADED
    assert list(forks.path.rglob("*.merge")) == []


def test_a_file_of_the_users_is_not_written_over_by_a_marked_merge(forks):
    forks.put(CLASHING)
    forks.put("My notes", "brew/SKILL.md.merge")
    assert "is in the way" in forks.one("--write")["notes"][0]
    assert forks.text("brew/SKILL.md.merge") == "My notes"


def test_undo_walks_back_one_write_at_a_time(forks, gstack, upstream):
    upstream.commit({"skills/brew/references/new.md": "New\n"}, "0.15.0")
    forks.put(FORK.replace("\n", "\r\n"))
    states = []
    for version in ("0.12.0", "0.15.0"):
        states.append(snapshot(forks.path))
        forks.run("--write", "--to", version)
    for state in reversed(states):
        assert gstack("upgrade", forks.path, "--undo").status == 0
        assert snapshot(forks.path) == state
    assert "No upgrade" in gstack("upgrade", forks.path, "--undo").err


def test_undo_never_loses_a_later_edit(forks, gstack):
    forks.put(FORK)
    forks.run("--write")
    forks.put(UPGRADED + "Later.\n")
    before = snapshot(forks.path)
    assert "has been edited since" in gstack("upgrade", forks.path, "--undo").err
    assert snapshot(forks.path) == before


def test_stored_files_of_a_newer_format_are_refused_untouched(forks, gstack, home):
    forks.put(FORK)
    backup = forks.run("--write", "--to", "0.12.0", "--json").json["backup"]
    for path in (Path(backup), forks.path / "brew/.SKILL.md.upstream.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    before = snapshot(home)
    assert "newer gstack" in forks.one("--write")["notes"][0]
    assert "newer gstack" in gstack("upgrade", forks.path, "--undo").err
    assert snapshot(home) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary"), (WASH + "<<<<<<< yours\n", "conflict markers")],
)
def test_one_bad_file_is_named_and_does_not_hold_up_the_others(forks, content, cause):
    forks.put(FORK)
    forks.put(content, "wash/SKILL.md")
    result = forks.run("--write")
    assert result.status == 1
    assert forks.text() == UPGRADED
    assert cause in result.out


def test_one_linked_skill_can_be_the_folder(forks, gstack, upstream, monkeypatch):
    forks.put(FORK, "../real.md")
    (forks.path / "SKILL.md").symlink_to("../real.md")
    (forks.path / "loop").symlink_to(".")
    monkeypatch.chdir(forks.path)
    assert len(gstack("upgrade", ".", "--upstream", upstream.path, "--write", "--json").json["forks"]) == 1
    assert Path("SKILL.md").is_symlink()
    assert Path("../real.md").read_text() == UPGRADED


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--write", "--check"], 2, "only one of"),
        (["--to", "0.11.0"], 2, "Try 0.10.0 or 0.12.0"),
        (["--to=--all"], 2, "no version, tag or commit '--all'"),
        (["--from", "nonsense"], 2, "'nonsense'"),
        ([], 1, "No SKILL.md in skills is a fork"),
    ],
)
def test_bad_input_ends_with_one_line(forks, options, status, cause):
    result = forks.run(*options, "--json")
    assert result.status == status
    assert result.err == result.json["error"] + "\n"
    assert cause in result.err


def test_a_settled_merge_is_not_taken_for_an_older_target(forks):
    forks.put(CLASHING)
    forks.run("--write")
    forks.put(SETTLED, "brew/SKILL.md.merge")
    before = snapshot(forks.path)
    assert "another version" in forks.one("--write", "--to", "0.12.0")["notes"][0]
    assert snapshot(forks.path) == before


def test_undo_in_the_skills_own_folder_once_the_edited_file_is_moved_away(forks, gstack, home, monkeypatch):
    forks.put(FORK)
    monkeypatch.chdir(forks.path / "brew")
    gstack("upgrade", ".", "--upstream", forks.upstream.path, "--write")
    Path("SKILL.md").rename(home / "edited.md")
    assert gstack("upgrade", ".", "--undo").status == 0
    assert snapshot(Path()) == {"SKILL.md": FORK.encode()}


def test_a_banner_does_not_come_to_hide_frontmatter_that_upstream_brings(forks, upstream):
    body = "# Dry\n\nHang every towel on the rail by the window.\n"
    upstream.commit({"skills/dry/SKILL.md": body}, "0.15.0")
    forks.put(body, "dry/SKILL.md")
    forks.run("--write")
    upstream.commit({"skills/dry/SKILL.md": f"---\nname: dry\n---\n{body}"}, "0.16.0")
    forks.run("--write")
    assert forks.text("dry/SKILL.md") == bannered(f"---\nname: dry\n---\n{body}", "v0.16.0")
