"""A save is held exactly while it would undo somebody's change to the page."""

import pytest

from test.fakes.brains import Builtin
from test.fakes.fixtures import HELD_AS_EDITED, SLUG, VERIFIED, state_of

PLAN = "Acme pays.\n\n- one\n- two\n- three"
LINKS = "Related: [[entities/acme]]"

CASES = {
    "a changed line": (("two", "deux"), "Acme pays.\n\n- one\n- deux\n- three"),
    "an added line": (("- two", "- two\n- more"), "Acme pays.\n\n- one\n- two\n- more\n- three"),
    "a line below the links": ((LINKS, f"{LINKS}\n\nAsk sales."), f"{PLAN}\n\nAsk sales."),
    "a removed line": (("- two\n", ""), "Acme pays.\n\n- one\n- three"),
    "a moved line": (
        ("- one\n- two\n- three", "- three\n- one\n- two"),
        "Acme pays.\n\n- three\n- one\n- two",
    ),
}


@pytest.fixture
def edit(save):
    save(PLAN, "--org", "Acme")
    return lambda old, new: Builtin().edit(SLUG, old, new)


@pytest.mark.parametrize(("change", "with_change"), CASES.values(), ids=CASES)
def test_a_save_is_held_until_it_has_the_change(edit, save, gstack, change, with_change):
    edit(*change)
    assert state_of(save(f"Draft.\n\n{PLAN}", "--org", "Acme")) == HELD_AS_EDITED
    assert state_of(save(f"Draft.\n\n{with_change}", "--org", "Acme")) == VERIFIED
    assert gstack("outbox", "list", "--json").json == []


def test_one_change_of_two_is_not_enough(edit, save):
    edit("one", "un")
    edit("three", "trois")
    assert state_of(save(PLAN.replace("one", "un"), "--org", "Acme")) == HELD_AS_EDITED


def test_keeping_the_old_line_beside_the_new_one_is_not_enough(edit, save):
    edit("two", "deux")
    assert state_of(save(PLAN.replace("- two", "- two\n- deux"), "--org", "Acme")) == HELD_AS_EDITED


@pytest.mark.parametrize("links", [f"{LINKS}, [[notes/prices]]", ""])
def test_a_change_to_the_links_is_an_edit(edit, save, links):
    edit(LINKS, links)
    assert state_of(save(f"{PLAN}\n- four", "--org", "Acme")) == HELD_AS_EDITED
