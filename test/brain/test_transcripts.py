"""The recorded exchanges of gbrain 0.46.28, replayed to the client; and the stand-in held to them."""

import json
from pathlib import Path

import pytest

from gstack.brain import errors
from gstack.brain.address import Address
from gstack.brain.gbrain import backend, replies
from gstack.brain.gbrain.child import Child
from gstack.clock import Deadline
from gstack.page import Page
from gstack.store import db
from test.fakes import model
from test.fakes.brains import transcript


@pytest.fixture
def replay(fp, monkeypatch):
    """A CLI-only brain whose next processes answer as these transcripts do."""
    monkeypatch.setattr(Child, "send", lambda *_, **__: None)  # A replayed process has no input
    monkeypatch.setattr(Child, "_signal", lambda *_: None)  # Nor a real PID
    with db.opened("read") as store:

        def connect(*names):
            for recorded in map(transcript, names):
                answer = {
                    "stdout": recorded["stdout"],
                    "stderr": recorded["stderr"],
                    "returncode": recorded["exit"],
                }
                fp.register(["gbrain", fp.any()], **answer)
            return backend.connect(Address("postgres", "postgresql://x"), store, "", Path.cwd(), Deadline(30))

        yield connect


SETTLING = ("cli-sources-list-json", "cli-sources-current-json", "cli-unknown-command")


def test_a_page_is_read_with_its_timeline(replay, fp):
    page = replay("cli-call-get-page").get("plans/widget")
    assert (page.title, page.tags, page.source) == ("Widget plan", ("alpha", "plan"), "default")
    assert page.text.endswith("Second line.\n\n<!-- timeline -->\n\n## History\n- first draft")
    assert list(fp.calls) == [["gbrain", "call", "get_page", '{"slug": "plans/widget"}']]


@pytest.mark.parametrize("name", ["cli-call-get-page-missing", "cli-get-missing", "cli-thin-get-missing"])
def test_a_missing_page_is_none(replay, name):
    assert replay(name).get("plans/nope") is None


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("cli-get-under-live-serve", errors.Locked),
        ("cli-get-postgres-down", errors.Unavailable),
        ("cli-no-brain", errors.Unavailable),
        ("cli-put-unknown-source", errors.Rejected),
        ("cli-unknown-command", errors.Unsupported),
        ("cli-takes-add-no-repo", errors.Unsupported),
        ("cli-get", errors.Garbled),
    ],
)
def test_each_failure_has_its_kind(replay, name, error):
    with pytest.raises(errors.BrainError) as raised:
        replay(name).get("plans/a")
    assert type(raised.value) is error


def test_search_rows(replay):
    (hit,) = replay("cli-search-json").search("widget", 3)
    assert (hit.slug, hit.title, hit.source) == ("plans/widget", "Widget plan", "default")


@pytest.mark.parametrize("name", ["cli-put", "cli-put-unchanged"])
def test_a_put_goes_to_the_settled_source(replay, name):
    brain = replay(*SETTLING, name)
    assert brain.put(Page("plans/widget", "Widget plan", body="x"), None).notes == []
    assert brain.source == "default"


def test_a_put_that_exits_0_with_an_error_is_rejected(replay):
    with pytest.raises(errors.Rejected, match="Invalid YAML"):
        replay(*SETTLING, "cli-put-bad-yaml").put(Page("plans/bad", body="x"), None)


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("stdio-get-page-missing", replies.NotFound),
        ("stdio-add-link-missing", replies.NotFound),
        ("stdio-put-page-unknown-source", errors.Rejected),
        ("stdio-put-page-verbs-surface", errors.Unsupported),
        ("stdio-takes-add-no-repo", errors.Unsupported),
        ("stdio-takes-add-holder-denied", errors.Rejected),
        ("stdio-missing-param", errors.Rejected),
    ],
)
def test_tool_errors(name, error):
    with pytest.raises(errors.BrainError) as raised:
        replies.of_tool(transcript(name)["response"]["result"], {})
    assert type(raised.value) is error


def test_prose_after_the_first_block_is_no_part_of_the_value():
    assert replies.of_tool(transcript("stdio-search-empty")["response"]["result"], {}) == []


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


def test_the_stand_in_agrees_with_the_recordings():
    state = model.fresh_state("old")
    brain = model.Model(state, "default", remote=True)
    brain.store("entities/acme", "x")
    brain.store("n/id1", "---\nid: abc\n---\nx")
    names = "put-page get-page get-page-missing add-link add-link-missing get-backlinks search search-empty"
    names += " put-page-bad-yaml put-page-duplicate-id put-page-quarantined takes-add-no-repo unknown-tool"
    stable = ("slug", "status", "title", "compiled_truth", "tags", "from_slug", "to_slug", "source_id")
    for name in names.split():
        recorded = transcript(f"stdio-{name}")
        call, wanted = recorded["request"]["params"], recorded["response"]["result"]
        got = model.as_result(brain, call["name"], call["arguments"])
        assert got.get("isError") == wanted.get("isError"), name
        rows = [json.loads(result["content"][0]["text"]) for result in (got, wanted)]
        for ours, theirs in zip(*(row if isinstance(row, list) else [row] for row in rows), strict=True):
            keys = ("error", "message") if wanted.get("isError") else stable
            assert [ours.get(key) for key in keys] == [theirs.get(key) for key in keys], name
