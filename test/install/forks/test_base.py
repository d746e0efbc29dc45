"""Which upstream text a fork comes from, also after it was upgraded by hand."""

import shlex

import pytest

from test.install.forks.conftest import (
    BREW,
    BREW_2,
    BREW_3,
    NEW_STEP,
    NOTE,
    OLD_STEP,
    WASH,
    bannered,
    mine,
    snapshot,
)

PASTED = NOTE.replace("v0.10.1", "v0.12.0")
BY_HAND = BREW.replace(OLD_STEP, f"{OLD_STEP}\n{PASTED}")


@pytest.mark.parametrize(("text", "version"), [(BREW, "0.10.0"), (BREW_2, "0.12.0")])
def test_a_renamed_fork_without_a_banner_is_found_by_its_text(forks, released, text, version):
    forks.put(mine(text).replace("name: brew", "name: cuppa"), "cuppa/SKILL.md")
    fork = forks.one("--write", name="cuppa")
    assert fork["from"] == version
    assert fork["found_by"] == "closest text"
    assert forks.text("cuppa/SKILL.md") == bannered(
        mine(BREW_3).replace("name: brew", "name: cuppa"), "v0.14.0.1"
    )


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: brew\n---\n\nInstall packages with Homebrew, then prune its cache.\n",
        BREW.replace("---\n", "---\n# Based on teapack v4.1.0\n", 1),
    ],
)
def test_a_skill_that_is_not_of_this_upstream_is_left_alone(forks, released, text):
    forks.put(text)
    forks.put(WASH, "wash/SKILL.md")
    assert forks.one("--write")["status"] == "own"
    assert snapshot(forks.path / "brew") == {"SKILL.md": text.encode()}


def test_a_trigger_of_the_users_is_not_taken_for_one_that_upstream_added(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW.replace("make tea\n", "make tea\n  - thirsty\n")}, "0.11.0")
    forks.put(BREW.replace("make tea\n", "make tea\n  - cuppa\n"))
    forks.run("--write")
    assert "  - thirsty\n  - cuppa\n" in forks.text()


def test_copies_of_a_skill_upstream_do_not_draw_the_fork_away(forks, upstream):
    upstream.commit({"plugin/skills/brew/SKILL.md": BREW, "skills/brew/SKILL.md": BREW_2}, "0.12.0")
    forks.put(mine(BREW))
    assert forks.one()["upstream_path"] == "skills/brew/SKILL.md"


@pytest.mark.parametrize("text", [BREW, BREW_2])
def test_one_banner_fits_several_texts(forks, upstream, text):
    commits = {BREW: upstream.commit({}), BREW_2: upstream.commit({"skills/brew/SKILL.md": BREW_2})}
    upstream.commit({"skills/brew/SKILL.md": BREW_3.replace("kitchen", "pantry")}, "0.12.0")
    forks.put(bannered(mine(text), "v0.10.0"))
    assert (forks.one("--write")["from_commit"] == commits[BREW_2]) == (text == BREW_2)
    assert forks.text() == bannered(mine(BREW_3).replace("kitchen", "pantry"), "v0.12.0")


def test_a_change_without_a_new_version_is_behind_and_once_declined_stays_declined(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2})
    forks.put(bannered(BREW, "v0.10.0"))
    assert forks.one("--write")["status"] == "upgraded"
    forks.put(bannered(mine(BREW), "v0.10.0"))
    fork = forks.one("--write")
    assert fork["status"] == "current"
    assert fork["found_by"] == "record"
    assert fork["missing_lines"] == []


def test_the_record_is_void_once_the_old_text_is_restored(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2})
    for _ in range(2):
        forks.put(bannered(BREW, "v0.10.0"))
        assert forks.one("--write")["status"] == "upgraded"


def test_a_banner_for_a_release_that_was_never_a_version_falls_back_on_the_text(forks, released):
    forks.put(bannered(mine(BREW_2), "v0.10.3"))
    fork = forks.one("--write")
    assert fork["from"] == "0.12.0"
    assert forks.text() == bannered(mine(BREW_3), "v0.14.0.1")
    assert "v0.10.3" in fork["notes"][0]


@pytest.mark.parametrize(("label", "options"), [("v0.14.0.1", ["--to", "0.12.0"]), ("v0.20.0", [])])
def test_a_fork_is_never_taken_backwards(forks, released, label, options):
    forks.put(bannered(BREW_3, label))
    assert forks.one("--write", *options)["status"] == "ahead"
    assert forks.text() == bannered(BREW_3, label)


def test_a_skill_that_upstream_deleted_stays(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": None}, "0.11.0")
    upstream.commit({}, "0.12.0")
    forks.put(BREW)
    fork = forks.one("--write")
    assert fork["status"] == "removed"
    assert forks.text() == BREW
    assert forks.run("--check").status == 0
    assert "v0.11.0" in fork["notes"][0]


def test_a_skill_that_upstream_moved_is_followed_with_its_files(forks, upstream):
    upstream.commit({"skills/brew/tips.md": "Old\n"}, "0.11.0")
    gone = {"skills/brew/SKILL.md": None, "skills/brew/tips.md": None}
    upstream.commit(gone | {"pack/tea/SKILL.md": BREW_2, "pack/tea/tips.md": "New\n"}, "0.12.0")
    forks.put(mine(BREW))
    forks.put("Old\n", "brew/tips.md")
    forks.run("--write")
    assert forks.text() == bannered(mine(BREW_2), "v0.12.0")
    assert forks.text("brew/tips.md") == "New\n"


@pytest.mark.parametrize("text", [BY_HAND, bannered(BY_HAND, "v0.10.0")])
def test_pasted_by_hand_with_the_banner_left(forks, released, text):
    forks.put(text)
    fork = forks.one("--write")
    assert forks.text() == bannered(BREW_3.replace(NOTE, PASTED), "v0.14.0.1")
    assert fork["missing_lines"] == []


def test_carried_whole_by_hand_with_the_banner_left(forks, released, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_3.replace("kitchen", "pantry")}, "0.15.0")
    forks.put(bannered(mine(BREW_2), "v0.10.0"))
    result = forks.run("--write", "--json").json
    assert forks.text() == bannered(mine(BREW_3).replace("kitchen", "pantry"), "v0.15.0")
    assert result["steps"][0]["version"] == "0.12.0"


def offered(fork, words):
    return shlex.split(next(note for note in fork["notes"] if words in note).split(": gstack ")[1])


@pytest.mark.parametrize("target", ["0.12.0", "0.14.0.1"])
def test_pasted_by_hand_with_the_banner_raised(forks, released, gstack, target):
    forks.put(bannered(BY_HAND, "v0.12.0"))
    assert NEW_STEP in forks.run("--write", "--to", target).out
    assert forks.run("--check", "--to", target).status == 1
    fork = forks.one("--to", target)
    assert fork["status"] == "partial"
    assert fork["missing_lines"][0] == NEW_STEP.strip()
    assert gstack(*offered(fork, "bring in the rest")).status == 0
    assert OLD_STEP not in forks.text()
    assert forks.text().count(NEW_STEP) == 1
    assert forks.text().count("switches itself off") == 1
    assert forks.run("--check", "--to", target).status == 0


def test_an_old_line_kept_on_purpose_can_be_accepted(forks, released, gstack):
    forks.put(bannered(BY_HAND, "v0.12.0"))
    assert gstack(*offered(forks.one("--to", "0.12.0"), "on purpose")).status == 0
    assert forks.run("--check", "--to", "0.12.0").status == 0
    assert forks.text() == bannered(BY_HAND, "v0.12.0")


def test_a_banner_raised_over_a_missed_addition_is_noticed(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": f"{BREW}\n{NOTE}"}, "0.12.0")
    forks.put(bannered(BREW, "v0.12.0"))
    fork = forks.one()
    assert fork["status"] == "partial"
    assert fork["missing_lines"] == NOTE.splitlines()


def test_a_fork_that_lost_its_longest_section_is_still_a_fork(forks, upstream):
    steps = "".join(f"- Turn cup {number} until mark {number} faces guest {number}\n" for number in range(40))
    ceremony = f"\n## Ceremony\n\n{steps}"
    short = (
        "---\nname: pour\n---\n\n# Pour\n\nHold the pot low and slow, so that no leaf gets past the spout.\n\n"
        "## Guests\n\nServe the eldest guest first, and yourself last.\n"
    )
    upstream.commit({"skills/pour/SKILL.md": short + ceremony}, "0.11.0")
    newer = short.replace("low and slow", "high and fast")
    upstream.commit({"skills/pour/SKILL.md": newer + ceremony}, "0.12.0")
    forks.put(short, "pour/SKILL.md")
    forks.run("--write")
    assert forks.text("pour/SKILL.md") == bannered(newer, "v0.12.0")
