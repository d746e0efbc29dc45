import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack.fulltext import words
from gstack.page import Page
from gstack.recall.passages import Passages
from gstack.store import db

FILLER = "\n\n".join(f"Paragraph {n} is about nothing. It goes on for a while." for n in range(60))


@pytest.fixture
def choose():
    with db.opened() as store:
        yield lambda text, request, room, title="": Passages(
            Page("a", title, body=text), words.terms(request), store.db
        ).within(room)


def test_a_table_row_comes_with_its_header_and_a_gap_is_marked(choose):
    rows = "\n".join(f"| Fault {n} | Handled. Tested. |" for n in range(40))
    table = f"| Fault | State |\n|---|---|\n{rows}\n| The ledger fills | Silent |"
    page = f"The ledger is new.\n\n{FILLER}\n\n## Faults\n\n{table}"
    assert choose(page, "ledger", 92) == (
        "The ledger is new.\n[…]\n## Faults\n| Fault | State |\n[…]\n| The ledger fills | Silent |"
    )


def test_a_match_deep_in_a_page_comes_with_its_heading_and_whole_sentences(choose):
    section = (
        "## Storage\n\nWe weighed two, e.g. Redis. Dr. Ito chose\nPostgres 16.2 for the ledger. It is cheap."
    )
    text = choose(f"# Plan\n\n{FILLER}\n\n{section}\n\n## Rest\n\n{FILLER}", "ledger", 105)
    assert (
        text
        == "## Storage\nWe weighed two, e.g. Redis. Dr. Ito chose Postgres 16.2 for the ledger. It is cheap."
    )
    assert (
        choose(f"{FILLER}\n\n{section}", "ledger", 60)
        == "## Storage\nDr. Ito chose Postgres 16.2 for the ledger."
    )


def test_what_does_not_bear_on_the_request_is_left_out_but_the_decision_is_not(choose):
    text = choose(
        f"{FILLER}\n\nThe ledger is slow.\n\n## Decision\n\nShard it.\n\n## Rest\n\n{FILLER}", "ledger", 2000
    )
    assert text == "The ledger is slow.\n## Decision\nShard it."


def test_a_page_found_by_its_title_gives_its_opening(choose):
    assert choose(FILLER, "ledger", 60, "Ledger") == "Paragraph 0 is about nothing. It goes on for a while."


def test_gaps_are_marked(choose):
    text = choose(f"One ledger is here.\n\n{FILLER}\n\nAnother ledger is there.", "ledger", 55)
    assert text == "One ledger is here.\n[…]\nAnother ledger is there."


def test_chinese_sentences_end_at_their_own_stops(choose):
    text = "".join(f"第{n}句与此无关。" for n in range(50)) + "我们决定使用令牌桶。" + "后面的话。" * 50
    assert choose(text, "令牌桶", 40) == "我们决定使用令牌桶。"


def test_code_stays_whole_and_follows_its_lead_in(choose):
    passage = "Start the ledger so:\n```sh\n# not a heading\n\nrun. Now\n```"
    assert choose(f"{FILLER}\n\n{passage}\n\n{FILLER}", "ledger", 70) == passage


def test_a_text_without_sentences_is_cut_around_the_match(choose):
    text = choose("word " * 5000 + "ledger " + "word " * 5000, "ledger", 300)
    assert "ledger" in text
    assert set(text.split()) <= {"word", "ledger", "[…]"}


def test_a_match_in_a_huge_page_is_found(choose):
    half = "\n\n".join([FILLER] * 50)
    assert choose(f"{half}\n\nThe ledger is slow.\n\n{half}", "ledger", 25) == "The ledger is slow."


def test_any_text_fits_any_room(choose):
    pieces = st.sampled_from(
        ["ledger", ". A", "。", "\n", "\n\n", "```", "# ", "- ", ":", " ", "é" * 400, "\r"]
    )

    @given(st.lists(pieces, max_size=40).map("".join), st.integers(0, 900))
    def check(text, room):
        assert len(choose(text, "ledger", room).encode()) <= room

    check()


def test_a_match_in_a_long_paragraph_brings_its_neighbours_and_not_the_rest(choose):
    dull = "".join(f"Filler number {n} is dull. " for n in range(400))
    match = "Before one. The tapir is here. After one."
    page = f"## Summary\n\nWe ship on Friday.\n\n## Other\n\n{dull}{match}\n\n{dull.replace('dull', 'late')}"
    text = choose(page, "tapir", 6000)
    assert "We ship on Friday." in text
    assert match in text
    assert text.count("Filler") == 6
    assert choose(page, "tapir", 52) == f"## Other\n{match}"
