"""Strengths are on one scale, so that a hook can act on plain matches alone."""

import pytest

from gstack.recall.cards.touching import PLAIN, touched_by

PATH = "docs/adr/0001-refunds.md"


@pytest.fixture(params=[0, 200], ids=["alone", "among many"])
def strength(repo, request):
    repo.adr(
        PATH, title="Refunds need a second approver", body="Two approvers sign a refund above the limit."
    )
    for number in range(2, 2 + request.param):
        repo.adr(
            f"docs/adr/{number:04}-other.md", title=f"Topic{number}", body=f"We keep widget{number} small."
        )

    def of(text):
        with repo.open() as library:
            decisions = touched_by(library, text).decisions
        return max((each.strength for each in decisions if each.record.path == PATH), default=0)

    return of


def test_a_request_on_the_very_subject_is_plain(strength):
    assert strength("Let one approver sign any refund") >= PLAIN


def test_a_request_that_shares_a_word_is_not_plain(strength):
    assert strength("Sign the release with the new key") < PLAIN


def test_one_everyday_word_is_no_match(strength):
    assert strength("We need a look") == 0
