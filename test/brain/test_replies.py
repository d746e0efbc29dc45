"""Telling the kinds of failure apart by their text."""

import pytest

from gstack.brain import errors
from gstack.brain.gbrain import replies


@pytest.mark.parametrize(
    ("stderr", "sent", "error"),
    [
        ("Error: rate limit exceeded", {"slug": "eng-reviews/rate-limits"}, errors.Throttled),
        ("Request throttled", {}, errors.Throttled),
        ("Server is at capacity", {"slug": "a/capacity"}, errors.Throttled),
        ("database busy", {}, errors.Throttled),
        ("Page not found: eng-reviews/capacity-plan", {}, replies.NotFound),
        ("cannot write eng-reviews/capacity-plan: disk error", {}, errors.Unavailable),
        (
            "bad title 'Eng Review: busy hours'",
            {"content": 'title: "Eng Review: busy hours"'},
            errors.Unavailable,
        ),
        ("search failed for rate limit design", {"query": "rate limit design"}, errors.Unavailable),
        ('{"error": "pglite_busy", "reason": "live_serve"}', {}, errors.Locked),
    ],
)
def test_a_throttle_word_counts_only_when_it_is_gbrains_own(stderr, sent, error):
    assert type(replies.failure(stderr, sent)) is error


def test_a_database_password_is_not_repeated():
    assert "hunter2" not in str(replies.failure("Cannot connect to database: postgres://a:hunter2@db/x", {}))
