"""What the report says, and in which order."""

import pytest

from test.install.forks.conftest import BREW, BREW_2, NEW_STEP, NOTE, WASH, bannered

pytestmark = pytest.mark.usefixtures("released")


def test_the_outcome_comes_first_and_the_diff_after_all_that_is_to_do(forks):
    forks.put(bannered(BREW, "v0.10.0"))
    shown = forks.run().out
    lines = shown.splitlines()
    assert lines[0] == "1 fork against gbrain 0.14.0.1: 1 behind."
    assert lines[2] == "brew  behind  from 0.10.0 (banner)"
    assert shown.index("Steps that are not text") < shown.index("--- a/brew/SKILL.md")
    assert lines[-1].startswith("Nothing was written. To upgrade:")


REWORDINGS = {
    "one word": (NEW_STEP, NEW_STEP.replace("Walk", "Wander")),
    "every word": (NEW_STEP, "2. Do something else meanwhile\n"),
    "re-wrapped too": (
        NOTE,
        "**Note (v0.10.1):** Our kettle now\nswitches itself\noff, so no one has to wait in the kitchen.\n",
    ),
}


@pytest.mark.parametrize("name", REWORDINGS)
@pytest.mark.parametrize("banner", ["", "# Based on gbrain v0.12.0\n"])
def test_the_users_own_rewording_is_not_listed_as_lacking(forks, name, banner):
    forks.put(banner + BREW_2.replace(*REWORDINGS[name]))
    fork = forks.one()
    assert fork["status"] == "behind"
    assert fork["missing_lines"] == []


def test_a_missed_paragraph_is_listed_even_next_to_a_rewording(forks):
    forks.put(bannered(BREW_2.replace("Walk", "Wander").replace(f"\n{NOTE}", ""), "v0.12.0"))
    assert forks.one()["missing_lines"] == NOTE.splitlines()


def test_an_outdated_line_beside_the_users_own_is_not_taken_for_a_rewording(forks):
    outdated = BREW_2.replace("offer milk.\n", "offer milk.\nWe use the blue cups.\n")
    forks.put(bannered(outdated, "v0.14.0.1"))
    assert forks.one()["missing_lines"] == ["Pour through a strainer and offer lemon."]


def test_a_clash_names_its_section_and_line(forks):
    forks.put(bannered(BREW.replace("Stand beside", "Sit beside").replace("milk", "honey"), "v0.10.0"))
    assert 'Clash in "Boil"' in forks.run().out
    clashes = forks.one("--write")["clashes"]
    assert [clash["section"] for clash in clashes] == ["Boil", "Serve"]
    lines = forks.text("brew/SKILL.md.merge").splitlines()
    for clash in clashes:
        assert lines[clash["line"] - 1] == "<<<<<<< yours"


def test_a_half_settled_merge_names_the_clashes_that_are_left(forks):
    forks.put(bannered(BREW.replace("Stand beside", "Sit beside").replace("milk", "honey"), "v0.10.0"))
    forks.run("--write")
    marked = forks.text("brew/SKILL.md.merge")
    for marker in ("<<<<<<< yours\n", "=======\n", ">>>>>>> upstream\n"):
        marked = marked.replace(marker, "", 1)
    forks.put(marked, "brew/SKILL.md.merge")
    assert [clash["section"] for clash in forks.one()["clashes"]] == ["Serve"]


def test_only_leaves_the_other_forks_out(forks):
    forks.put(BREW)
    forks.put(WASH, "wash/SKILL.md")
    report = forks.run("--only", "wash", "--json").json
    assert [fork["name"] for fork in report["forks"]] == ["wash"]
    assert "--only wash" in report["apply"]
