"""The recorded exchanges of gbrain 0.46.28, replayed to the client; and the stand-in held to them.

A recording is planted in the stand-in, which sends it over a real pipe or socket in place of its own reply.
"""

import json

import pytest

from gstack.brain import errors
from gstack.brain.protocol import Take
from gstack.page import Page
from test.fakes import model
from test.fakes.brains import TRANSCRIPTS, transcript, use_oauth

WIDGET = Page("plans/widget", "Widget plan", body="Ship the widget.")
HTTP_STEPS = {"/token": "token", "/.well-known/oauth-authorization-server": "discovery"}
REPLAYED = set()


def replays(*names):
    """Run the test once for each of these recordings, which it gets through the `recording` fixture."""
    REPLAYED.update(names)
    return pytest.mark.parametrize("recording", names, indirect=True)


def replays_with(parameters, cases):
    """As `replays`, for rows that start with a recording's name and go on with these further parameters."""
    REPLAYED.update(case[0] for case in cases)
    return pytest.mark.parametrize(("recording", *parameters), cases, indirect=["recording"])


class Recording:
    def __init__(self, name, fake):
        self.route = name.partition("-")[0]
        self.exchange = transcript(name)
        self.fake = fake
        self.brain = None

    def plant(self, on=None, route=None, after=0):
        """Start a stand-in that gives this reply once, to the operation that was recorded or to `on`."""
        self.brain = self.fake(route or self.route)
        self.brain.fault(on or self.operation(), 1, after=after, **self.reply())
        return self.brain

    def operation(self):
        request = self.exchange["request"]
        if self.exchange.get("path") in HTTP_STEPS:
            return HTTP_STEPS[self.exchange["path"]]
        return request["params"].get("name", request["method"])

    def reply(self):
        exchange = self.exchange
        if self.route == "cli":
            return {"status": exchange["exit"], "stdout": exchange["stdout"], "stderr": exchange["stderr"]}
        if self.route == "stdio":
            return {"result": exchange["response"]["result"]}
        return {"http": exchange["status"], "body": exchange["response"], "headers": exchange["headers"]}


@pytest.fixture
def recording(request, fake):
    """Fails the test unless the client was really sent the recording."""
    recorded = Recording(request.param, fake)
    yield recorded
    assert recorded.brain.unplayed_faults() == []


def test_every_recording_is_replayed():
    assert {file.stem for file in TRANSCRIPTS.iterdir()} == REPLAYED


@replays_with(["timeline"], [("cli-call-get-page", "## History\n- first draft"), ("stdio-get-page", "")])
def test_a_page_is_read_with_its_timeline(recording, connected, timeline):
    recording.plant("get_page")
    with connected() as client:
        page = client.get("plans/widget")
    assert page.title == "Widget plan"
    assert page.tags == ("alpha", "plan")
    assert page.source == "default"
    assert page.body.startswith("# Widget plan\n\nShip the widget")
    assert page.timeline == timeline


@replays("stdio-get-page-frontmatter")
def test_frontmatter_is_read_as_gbrain_typed_it(recording, connected):
    recording.plant()
    with connected() as client:
        page = client.get("n/fm")
    assert page.header["n2"] == "007"
    assert page.header["longkey"] == {"a": [1, "2"], "b": 1}


@replays("cli-call-get-page-missing", "stdio-get-page-missing", "http-get-page-missing")
def test_a_missing_page_is_none(recording, connected):
    recording.plant("get_page").put("plans/nope", "The stand-in has it, so only the recording says no.")
    with connected() as client:
        assert client.get("plans/nope") is None


@replays("http-batch")
def test_each_read_in_a_batch_gets_its_own_reply(recording, connected):
    brain = recording.plant("get_page")
    with connected() as client:
        client.expect_reads([Page("plans/widget"), Page("plans/nope")])
        assert client.get("plans/nope") is None
        assert client.get("plans/widget").text == "Ship the widget."
    assert brain.server.requests == 1


@replays_with(
    ["kind", "said"],
    [
        ("cli-get-under-live-serve", errors.Locked, "holds this PGLite brain"),
        ("cli-get-postgres-down", errors.Unavailable, "Cannot connect to database"),
        ("cli-no-brain", errors.Unavailable, "gbrain init"),
        ("cli-unknown-command", errors.Unsupported, "Unknown command"),
        ("stdio-unknown-tool", errors.Unsupported, "--surface full"),
        ("http-401", errors.Rejected, "refused the token"),
        ("http-406", errors.Rejected, "HTTP 406"),
    ],
)
def test_each_failed_read_has_its_kind(recording, connected, kind, said):
    recording.plant("get_page")
    with connected() as client, pytest.raises(kind, match=said) as raised:
        client.get("plans/a")
    assert type(raised.value) is kind


@replays("cli-search-json", "stdio-search")
def test_search_rows(recording, connected):
    recording.plant("search")
    with connected() as client:
        (match,) = client.search("widget", 3, wanted=bool)
    assert match.page.slug == "plans/widget"
    assert match.page.title == "Widget plan"
    assert match.page.source == "default"


@replays("stdio-search-empty")
def test_prose_after_the_first_block_is_no_part_of_the_value(recording, connected):
    recording.plant()
    with connected() as client:
        assert client.search("zzzqqq", 3, wanted=bool) == []


@replays_with(
    ["slug"],
    [
        ("cli-put", "plans/widget"),
        ("cli-put-unchanged", "plans/widget"),
        ("cli-put-with-links", "plans/links"),
        ("stdio-put-page", "plans/widget"),
        ("stdio-put-page-unchanged", "plans/widget"),
        ("stdio-put-page-unknown-param", "plans/u"),
        ("stdio-put-page-write-through", "plans/widget"),
        ("http-put-page", "plans/a"),
    ],
)
def test_a_stored_page_needs_no_note(recording, connected, slug):
    recording.plant("put_page")
    with connected() as client:
        assert client.put(Page(slug, body="x"), None).notes == []


@replays_with(
    ["slug", "said"],
    [
        ("stdio-put-page-quarantined", "plans/q", "hides it from search"),
        ("stdio-put-page-repo-missing", "plans/widget", "the repository's folder is missing"),
    ],
)
def test_a_page_that_is_stored_in_part_has_a_note(recording, connected, slug, said):
    recording.plant()
    with connected() as client:
        (note,) = client.put(Page(slug, body="x"), None).notes
    assert said in note


@replays_with(
    ["kind", "said"],
    [
        ("cli-put-bad-yaml", errors.Rejected, "Invalid YAML"),
        ("cli-put-under-live-serve", errors.Locked, "holds this PGLite brain"),
        ("cli-put-unknown-source", errors.Rejected, "not found or is archived"),
        ("stdio-put-page-bad-yaml", errors.Rejected, "Invalid YAML"),
        ("stdio-put-page-duplicate-id", errors.Rejected, "duplicate of n/id1"),
        ("stdio-put-page-unknown-source", errors.Rejected, "pages_source_id_fkey"),
        ("stdio-put-page-verbs-surface", errors.Unsupported, "--surface full"),
        ("stdio-missing-param", errors.Rejected, "Missing required parameter"),
        ("http-insufficient-scope", errors.Rejected, "scopes read and write"),
    ],
)
def test_each_failed_put_has_its_kind(recording, connected, kind, said):
    recording.plant("put_page")
    with connected() as client, pytest.raises(kind, match=said) as raised:
        client.put(WIDGET, None)
    assert type(raised.value) is kind


@replays("stdio-get-versions")
def test_a_version_that_we_never_saw_was_displaced(recording, connected):
    brain = recording.plant()
    brain.put("n/private", "The recorded page was the third.")
    brain.put("entities/acme", "x")
    with connected() as client:
        (displaced,) = client.put(WIDGET, None).displaced
    assert displaced.text == "Their text."


@replays("stdio-remove-tag")
def test_a_removed_tag_needs_no_note(recording, connected):
    recording.plant()
    with connected() as client:
        assert client.put(WIDGET, Page("plans/widget", tags=("alpha",))).notes == []


@replays_with(["source"], [("cli-sources-list-json", "team"), ("stdio-sources-list", "default")])
def test_a_listed_source_passes_the_check(recording, connected, source):
    recording.plant("sources_list").set(sources={"another": None})
    with connected(source) as client:
        client.check()
        assert client.source == source


@replays_with(
    ["on", "route"],
    [
        ("cli-sources-current-json", "sources_current", "cli"),
        ("stdio-add-link-missing", "add_link", "http"),
    ],
)
def test_the_source_is_the_one_that_gbrain_names(recording, connected, on, route):
    brain = recording.plant(on, route)
    brain.set(sources={"default": None, "team": None}, default_source="team")
    if brain.server:
        brain.server.source = "team"
    with connected() as client:
        client.resolve_source()
        assert client.source == "default"


@replays("http-whoami-oauth")
def test_an_oauth_client_is_told_its_source(recording, connected, home):
    brain = recording.plant()
    brain.server.source = "team"
    use_oauth(home, brain.server.origin)
    with connected() as client:
        client.resolve_source()
        assert client.source == "default"


@replays("stdio-add-timeline-entry-missing")
def test_a_narrow_surface_names_the_source_too(recording, connected):
    brain = recording.plant(route="http")
    brain.set(surface="starter")
    brain.server.source = "team"
    with connected() as client:
        client.resolve_source()
        assert client.source == "default"


@replays("stdio-add-link-bad-provenance")
def test_a_link_that_only_the_database_refuses_shows_a_hidden_page(recording, connected):
    recording.plant(route="http", after=1)  # The first `add_link` asks for the source
    with connected() as client:
        (page,) = client.look("n/private")
    assert page.hidden


@replays_with(["hidden_pages"], [("stdio-traverse-graph-private", 1), ("stdio-traverse-graph-missing", 0)])
def test_a_narrow_surface_tells_a_hidden_page_from_a_free_slug(recording, connected, hidden_pages):
    recording.plant(route="http").set(surface="starter")
    with connected() as client:
        assert len(client.look("n/any")) == hidden_pages


@replays("http-initialize")
def test_the_release_is_read_from_the_handshake(recording, connected):
    recording.plant().set(
        surface="starter", generation="middle"
    )  # By its own release, the look would be refused
    with connected() as client:
        assert client.look("n/any") == []


@replays("stdio-initialize")
def test_after_the_handshake_the_server_is_used(recording, connected):
    brain = recording.plant()
    with connected() as client:
        client.get("n/any")
    assert [call["route"] for call in brain.calls("get_page")] == ["stdio"]


@replays("cli-serve-under-live-serve")
def test_a_server_that_cannot_start_gives_way_to_the_cli(recording, connected):
    brain = recording.plant("serve", "stdio")
    with connected() as client:
        client.get("n/any")
    assert [call["route"] for call in brain.calls("get_page")] == ["cli"]


@replays("stdio-get-links")
def test_an_edge_that_is_there_is_not_added(recording, connected):
    brain = recording.plant()
    with connected() as client:
        assert client.link("plans/widget", ["entities/acme"]) == ["entities/acme"]
    assert brain.calls("add_link") == []


@replays("stdio-add-link", "stdio-add-timeline-entry")
def test_a_mention_is_one_edge_and_one_event(recording, connected):
    brain = recording.plant()
    brain.put("entities/acme", "x")
    brain.put("plans/widget", "x")
    with connected() as client:
        client.mention("entities/acme", "plans/widget", "2026-01-05")
    assert len(brain.calls("add_link")) == 1
    assert len(brain.calls("add_timeline_entry")) == 1


@replays("stdio-takes-list")
def test_takes_are_read_with_their_outcome(recording, connected):
    recording.plant()
    with connected() as client:
        assert client.takes("plans/widget") == [Take(1, "Ships by June", 0.7, "correct")]


@replays("stdio-takes-add", "stdio-takes-resolve")
def test_a_take_is_written_by_one_call(recording, connected):
    brain = recording.plant()  # It has no repository, so its own reply would be a refusal
    with connected() as client:
        if recording.operation() == "takes_add":
            client.add_take("plans/widget", "Ships by June", 0.72)
        else:
            client.resolve_take("plans/widget", 1, "correct")
    assert len(brain.calls(recording.operation())) == 1


@replays_with(
    ["kind"],
    [("stdio-takes-add-no-repo", errors.Unsupported), ("stdio-takes-add-holder-denied", errors.Rejected)],
)
def test_each_refused_take_has_its_kind(recording, connected, kind):
    recording.plant()
    with connected() as client, pytest.raises(kind) as raised:
        client.add_take("plans/widget", "Ships by June", 0.7)
    assert type(raised.value) is kind


@replays_with(["token"], [("http-oauth-discovery", "minted-1"), ("http-token", "<token>")])
def test_the_token_that_oauth_gives_is_sent(recording, connected, home, token):
    brain = recording.plant()
    brain.put("plans/a", "Found.")
    brain.server.tokens = {token}
    use_oauth(home, brain.server.origin)
    with connected() as client:
        assert client.get("plans/a").text == "Found."


@replays_with(
    ["kind", "said"],
    [
        ("http-token-429", errors.Throttled, "for 882 s"),
        ("http-token-bad-secret", errors.Rejected, "id and secret"),
    ],
)
def test_each_refused_token_request_has_its_kind(recording, connected, home, kind, said):
    use_oauth(home, recording.plant().server.origin)
    with connected() as client, pytest.raises(kind, match=said):
        client.get("plans/a")


# In an order in which each call finds the pages that it needs.
STAND_IN_CALLS = """
    put-page get-page put-page-unchanged get-page-missing add-link add-link-missing add-link-bad-provenance
    get-links traverse-graph-private traverse-graph-missing add-timeline-entry add-timeline-entry-missing
    search search-empty put-page-bad-yaml put-page-duplicate-id put-page-quarantined remove-tag
    takes-add-no-repo unknown-tool
"""
STABLE_KEYS = ("slug", "status", "title", "compiled_truth", "tags", "from_slug", "to_slug", "link_source")


def essentials(result):
    """Return the parts of a tool's result that do not depend on the moment or on ranking."""
    value = json.loads(result["content"][0]["text"])
    if result.get("isError"):
        return {"error": value["error"], "message": value["message"]}
    rows = value if isinstance(value, list) else [value]
    return [{key: row.get(key) for key in STABLE_KEYS} for row in rows]


def test_the_stand_in_agrees_with_the_recordings():
    brain = model.Model(model.fresh_state("old"), "default", remote=True)
    brain.store("entities/acme", "x")
    brain.store("n/id1", "---\nid: abc\n---\nx")
    brain.store("n/private", "---\nvisibility: private\n---\nMine.")
    for name in STAND_IN_CALLS.split():
        recorded = transcript(f"stdio-{name}")
        call = recorded["request"]["params"]
        result = model.as_result(brain, call["name"], call["arguments"])
        assert essentials(result) == essentials(recorded["response"]["result"]), name
