"""A record's deciding words, in the layouts that teams use."""

import pytest

from gstack import paths
from gstack.recall.deciding import deciding_words
from test.recall.conftest import TOKEN

PATH = "docs/adr/0001-jobs.md"
CHOICE = "Jobs go through one queue."
OPTIONS = "- Cron on each host\n- A queue\n"

LAYOUTS = {
    "nygard": f"# 1. Jobs\n\nDate: 2024-01-02\n\n## Status\n\nAccepted\n\n## Context\n\nWe use cron.\n\n"
    f"## Decision\n\n{CHOICE}\n\n## Consequences\n\nOne more server.\n",
    "madr": f"---\nstatus: accepted\n---\n# Jobs\n\n## Context and Problem Statement\n\nHow?\n\n"
    f"## Considered Options\n\n{OPTIONS}\n## Decision Outcome\n\n{CHOICE}\n",
    "labels": f"# Jobs\n\n**Status:** Accepted\n\n**Context:** We use cron.\n\n**Alternatives:**\n\n{OPTIONS}\n"
    f"**Decision:** {CHOICE}\n",
    "options that open the decision": f"# Jobs\n\n## Decision\n\nWe discussed two options:\n\n{OPTIONS}\n"
    f"We chose the second. {CHOICE}\n",
    "a summary": f"# Jobs\n\n- Status: accepted\n\n## Motivation\n\nWe use cron.\n\n## Summary\n\n{CHOICE}\n",
    "a verdict on each option": "# Jobs\n\n## Options\n\n### Cron\n\n#### Decision\n\nCron stays.\n\n"
    f"## Decision\n\n{CHOICE}\n",
    "struck text": f"# Jobs\n\n## Decision\n\n~~Cron runs everything. It is simple.~~\n{CHOICE}\n",
    "no sections": f"# Jobs\n\n{CHOICE}\n",
    "german": f"# Jobs\n\n## Kontext\n\nWe use cron.\n\n## Entscheidung\n\n{CHOICE}\n",
}


def words(repo, path=PATH):
    with repo.open() as library:
        return deciding_words(library, library.get(path))


def cached():
    return b"".join(file.read_bytes() for file in paths.cache().rglob("*") if file.is_file())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_decision_is_quoted_and_not_what_led_to_it(repo, layout):
    repo.write(PATH, LAYOUTS[layout])
    assert words(repo).text.removeprefix("We chose the second. ") == CHOICE


def test_the_line_is_that_of_the_statement(repo):
    repo.write(PATH, LAYOUTS["nygard"])
    assert LAYOUTS["nygard"].split("\n")[words(repo).line - 1] == CHOICE


def test_restructured_text(repo):
    path = repo.write(
        "docs/decisions/0001-jobs.rst",
        f"Jobs\n####\n\nStatus\n******\n\nAccepted\n\nContext\n*******\n\nCron.\n\nDecision\n********\n\n{CHOICE}\n",
    )
    assert words(repo, path).text == CHOICE


def test_a_record_with_only_options_says_that_they_are_options(repo):
    repo.write(PATH, f"# Jobs\n\n## Alternatives considered\n\n{OPTIONS}")
    assert words(repo).text == "(Considered as an alternative) Cron on each host; A queue"


def test_a_record_without_prose_gives_its_title(repo):
    repo.write(PATH, "# One queue for jobs\n\n## Status\n\nAccepted\n")
    assert words(repo).text == "One queue for jobs"


def test_a_long_decision_is_cut(repo):
    repo.adr(PATH, body="We will keep " + "very " * 400 + "little. And more.")
    assert 250 < len(words(repo).text) < 350


def test_an_edit_shows_at_once(repo):
    repo.adr(PATH, body="We will use cron.")
    words(repo)
    repo.adr(PATH, body="We will use Nomad.")
    assert words(repo).text == "We will use Nomad."


def test_a_credential_is_masked(repo):
    repo.adr(PATH, body=f"We will sign in with {TOKEN}.")
    assert words(repo).text == "We will sign in with [secret]."


def test_cards_leave_the_cache_with_the_next_command_once_their_record_is_private(repo):
    repo.adr(PATH, body="We will buy Zanzibar Freight.")
    words(repo)
    assert b"buy Zanzibar Freight" in cached()
    repo.write(PATH, "---\nvisibility: private\n---\n" + (repo.root / PATH).read_text())
    repo.records()
    assert b"zanzibar" not in cached().lower()


def test_cards_are_cut_once(repo, monkeypatch):
    repo.adr(PATH)
    first = words(repo)
    monkeypatch.delattr("gstack.recall.cards.cache.cut")
    assert words(repo) == first


def test_a_damaged_card_is_cut_again(repo):
    repo.adr(PATH)
    first = words(repo)
    with repo.open() as library:
        library.db.execute("UPDATE cards SET cards = '[[1'")
    assert words(repo) == first


def test_nothing_needs_to_be_written(repo):
    repo.adr(PATH)
    with repo.open() as library:
        library.db.execute("PRAGMA query_only = ON")
        assert deciding_words(library, library.get(PATH)).text == "We will use a queue."
