"""The files beside SKILL.md, and those that skills share."""

import os
import shutil

import pytest

from gstack import files
from test.install.forks.conftest import BREW, BREW_2, bannered, mine, snapshot, write

TIPS = "# Tips\n\nKeep the leaves in a tin.\n\nBuy little and often.\n\nNever boil the water twice.\n"
MY_TIPS, NEW_TIPS = TIPS.replace("a tin", "a jar"), TIPS.replace("twice", "again")


def test_files_are_merged_added_and_removed_as_upstreams_were(forks, upstream):
    names = ["edited.md", "dropped.md", "edited-dropped.md", "declined.md"]
    old = dict.fromkeys(names, TIPS) | {"logo.png": b"\0old", "edited.png": b"\0old"}
    write(upstream.path / "skills/brew", old)
    upstream.commit({}, "0.11.0")
    new = {"edited.md": NEW_TIPS, "declined.md": NEW_TIPS, "dropped.md": None, "edited-dropped.md": None}
    new |= {"logo.png": b"\0new", "edited.png": b"\0new", "bin/run": "echo\n", "inner/SKILL.md": "Another\n"}
    write(upstream.path / "skills/brew", new)
    (upstream.path / "skills/brew/bin/run").chmod(0o755)
    (upstream.path / "skills/brew/link").symlink_to("..")
    upstream.commit({}, "0.12.0")
    write(forks.path / "brew", old | {"SKILL.md": bannered(BREW, "v0.11.0"), "own.md": "Mine\n"})
    edits = {"edited.md": MY_TIPS, "edited-dropped.md": MY_TIPS, "edited.png": b"\0mine", "declined.md": None}
    write(forks.path / "brew", edits)

    fork = forks.one("--write")

    found = snapshot(forks.path / "brew")
    del found[".SKILL.md.upstream.json"], found["bin"]
    assert found == {
        "SKILL.md": bannered(BREW, "v0.12.0").encode(),
        "edited.md": MY_TIPS.replace("twice", "again").encode(),
        "edited-dropped.md": MY_TIPS.encode(),
        "logo.png": b"\0new",
        "edited.png": b"\0mine",
        "bin/run": b"echo\n",
        "own.md": b"Mine\n",
    }
    assert os.access(forks.path / "brew/bin/run", os.X_OK)
    assert "edited-dropped.md" in fork["notes"][0]
    assert "edited.png" in fork["notes"][1]
    assert forks.run("--check").status == 0


def test_a_clash_in_one_file_holds_the_whole_skill_and_is_settled_for_good(forks, upstream):
    upstream.commit({"skills/brew/tips.md": TIPS}, "0.11.0")
    upstream.commit({"skills/brew/tips.md": TIPS.replace("a tin", "a box"), "skills/brew/SKILL.md": BREW_2})
    forks.put(bannered(BREW, "v0.11.0"))
    forks.put(MY_TIPS, "brew/tips.md")
    assert forks.one("--write")["merges"] == ["skills/brew/tips.md.merge"]
    assert forks.text() == bannered(BREW, "v0.11.0")
    forks.put(MY_TIPS, "brew/tips.md.merge")
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(BREW_2, "v0.11.0")
    assert forks.text("brew/tips.md") == MY_TIPS
    assert forks.run("--check").status == 0


def test_a_new_file_never_replaces_the_users_own_of_that_name(forks, upstream):
    upstream.commit({"skills/brew/tips.md": TIPS}, "0.11.0")
    forks.put(BREW)
    forks.put("My own tips\n", "brew/tips.md")
    assert forks.one("--write")["status"] == "conflict"
    assert forks.text("brew/tips.md") == "My own tips\n"


def test_a_fork_of_skill_md_alone_gets_only_the_new_files_that_it_names(forks, upstream):
    upstream.commit({"skills/brew/tests.jsonl": "{}\n"}, "0.11.0")
    new = {"SKILL.md": BREW + "\nSee tips.md.\n", "tips.md": TIPS, "more-tests.jsonl": "{}\n"}
    write(upstream.path / "skills/brew", new)
    upstream.commit({}, "0.12.0")
    forks.put(bannered(BREW, "v0.11.0"))
    forks.run("--write")
    assert sorted(path.name for path in forks.path.glob("brew/[!.]*")) == ["SKILL.md", "tips.md"]


def test_shared_files_are_merged_if_copied_and_named_if_newly_needed(forks, upstream):
    upstream.commit({"skills/rules/tips.md": TIPS, "skills/README.md": TIPS}, "0.11.0")
    new = {"rules/tips.md": NEW_TIPS, "README.md": NEW_TIPS, "rules/water.md": "Soft\n"}
    write(upstream.path / "skills", new | {"brew/SKILL.md": BREW + "\nSee skills/rules/water.md.\n"})
    upstream.commit({}, "0.12.0")
    write(
        forks.path, {"brew/SKILL.md": BREW, "rules/tips.md": MY_TIPS, "README.md": "These are my skills.\n"}
    )
    assert "rules/water.md" in forks.one("--write")["notes"][0]
    assert forks.text("rules/tips.md") == MY_TIPS.replace("twice", "again")
    assert forks.text("README.md") == "These are my skills.\n"
    assert forks.run("--check").status == 0


@pytest.mark.parametrize("put", [shutil.move, shutil.copy])
def test_a_settled_merge_put_in_place_by_hand_still_brings_the_other_files(forks, upstream, put):
    upstream.commit({"skills/brew/notes.md": BREW}, "0.11.0")
    newer = {
        "skills/brew/SKILL.md": BREW_2,
        "skills/brew/notes.md": BREW + "\nMore.\n",
        "skills/brew/a.md": "A\n",
    }
    upstream.commit(newer, "0.12.0")
    forks.put(bannered(BREW.replace("Stand beside", "Sit beside"), "v0.11.0"))
    forks.put(mine(BREW), "brew/notes.md")
    assert forks.one("--write")["status"] == "conflict"
    settled = bannered(BREW_2.replace("Walk away", "Sit down"), "v0.12.0")
    forks.put(settled, "brew/SKILL.md.merge")
    put(forks.path / "brew/SKILL.md.merge", forks.path / "brew/SKILL.md")
    assert forks.one("--write")["status"] == "upgraded"
    assert forks.text() == settled
    assert not (forks.path / "brew/SKILL.md.merge").exists()
    assert forks.text("brew/notes.md") == mine(BREW) + "\nMore.\n"
    assert forks.text("brew/a.md") == "A\n"
    assert forks.one()["status"] == "current"


def test_an_edited_file_left_behind_by_a_hand_raised_banner_is_brought_up(forks, upstream):
    upstream.commit({"skills/brew/notes.md": BREW}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_2, "skills/brew/notes.md": BREW_2}, "0.12.0")
    forks.put(bannered(BREW_2, "v0.12.0"))
    forks.put(mine(BREW), "brew/notes.md")
    forks.run("--write")
    assert forks.text("brew/notes.md") == mine(BREW_2)


def test_text_that_was_pasted_in_whole_still_gets_the_file_that_came_with_it(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2, "skills/brew/tips.md": TIPS}, "0.11.0")
    forks.put(bannered(BREW_2, "v0.10.0"))
    forks.run("--write")
    assert forks.text("brew/tips.md") == TIPS


def test_a_file_that_a_hand_raised_banner_passes_over_is_named_once(forks, upstream):
    naming = f"{BREW}\nSee tips.md.\n"
    upstream.commit({"skills/brew/SKILL.md": naming, "skills/brew/tips.md": TIPS}, "0.11.0")
    upstream.commit({}, "0.12.0")
    forks.put(bannered(naming, "v0.11.0"))
    assert "tips.md" in forks.one("--write")["notes"][0]
    assert not (forks.path / "brew/tips.md").exists()
    assert forks.one()["notes"] == []


def test_a_large_file_that_upstream_brought_can_be_taken_back(forks, upstream, gstack):
    upstream.commit(
        {"skills/brew/SKILL.md": BREW_2, "skills/brew/film": bytes(files.MAX_BYTES + 1)}, "0.11.0"
    )
    forks.put(BREW)
    forks.run("--write")
    assert (forks.path / "brew/film").exists()
    assert gstack("upgrade", forks.path, "--undo").status == 0
    assert snapshot(forks.path / "brew") == {"SKILL.md": BREW.encode()}
