"""Reads that go to an HTTP brain together must tell what they would have told one by one."""

import pytest

from gstack.brain import errors
from gstack.page import Page
from test.fakes.fixtures import NAMES, PLAN, VERIFIED, state_of

PAGES = [Page("plans/a"), Page("plans/b"), Page("plans/c")]
REFUSALS = {
    "bad request": {"http": 400},
    "gateway failure": {"http": 502},
    "one error for all": {"http": 200, "body": {"jsonrpc": "2.0", "error": {"code": -32600}, "id": None}},
    "not JSON": {"http": 200, "body": "<html>"},
}


@pytest.fixture
def brain(fake):
    made = fake("http")
    for page in PAGES:
        made.put(page.slug, f"Quotas, as {page.slug} has them.")
    return made


@pytest.mark.parametrize("plain_json", [False, True])
def test_expected_reads_take_one_request(brain, connected, plain_json):
    brain.server.plain_json = plain_json
    with connected() as client:
        client.expect_reads(PAGES)
        for page in PAGES:
            assert page.slug in client.get(page.slug).text
    assert brain.server.requests == 1


def test_a_reply_is_used_only_once(brain, connected):
    with connected() as client:
        client.expect_reads(PAGES)
        client.get("plans/a")
        brain.put("plans/a", "Edited.")
        assert client.get("plans/a").text == "Edited."


def test_a_reply_from_before_a_write_is_not_used_after_it(brain, connected):
    with connected() as client:
        client.expect_reads(PAGES)
        client.put(Page("plans/a", "A", body="New."), None)
        brain.put("plans/b", "Edited.")
        assert client.get("plans/b").text == "Edited."


def test_one_failure_in_a_batch_costs_no_other_read(brain, connected):
    brain.fault("get_page", slug="plans/b", error="internal_error", message="The disk failed")
    with connected() as client:
        client.expect_reads(PAGES)
        assert client.get("plans/a")
        with pytest.raises(errors.Unavailable, match="The disk failed"):
            client.get("plans/b")
        assert client.get("plans/c")


def test_a_throttled_batch_is_not_sent_again_in_parts(brain, connected):
    brain.server.refusal_of_batches = {"http": 429}
    with connected() as client, pytest.raises(errors.Throttled):
        client.expect_reads(PAGES)
    assert brain.server.requests == 1


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_server_that_takes_no_batches_is_offered_only_one(brain, save, refusal):
    brain.server.refusal_of_batches = REFUSALS[refusal]
    result = save(PLAN, *NAMES)
    assert state_of(result) == VERIFIED
    assert result["notes"] == []
    assert brain.server.requests == len(brain.calls()) + 1


def test_a_load_reads_every_page_that_it_shows_in_one_request(brain, gstack):
    shown = gstack("context", "quotas", "--json").json["pages"]
    assert len(shown) == len(PAGES)
    assert len(brain.calls("get_page")) == len(PAGES)
    assert brain.server.requests == len(brain.calls("search")) + 1


def test_a_read_that_hangs_leaves_time_for_the_better_pages(brain, gstack):
    gstack("context", "quotas")
    first, *_, last = (call["arguments"]["slug"] for call in brain.calls("get_page"))
    brain.fault("get_page", slug=last, sleep=60)
    shown = gstack("context", "quotas", "--json", "--timeout", 4).json["pages"]
    assert first in [page["slug"] for page in shown]
