"""Context loads from gbrain, and from the local copies when it cannot answer."""

import itertools

import pytest

from gstack.page import Match, Page
from gstack.recall import asking, finding
from gstack.workspace.workspace import Options, Workspace, open_workspace
from test.fakes.fixtures import SLUG
from test.recall.conftest import TOKEN, slugs

PLAN = "Use a token bucket per API key, as the café asked."
PRIVATE = "---\ntitle: My diary\nvisibility: private\n---\nA token bucket."


@pytest.mark.parametrize(
    "brain",
    [
        "http-old",
        "cli-old",
        *(pytest.param(f"real-{k}", marks=pytest.mark.periodic) for k in ("pglite", "http")),
    ],
    indirect=True,
)
def test_pages_that_gstack_never_saw_are_found_and_private_ones_never_named(brain, gstack):
    for slug, text in {
        "notes/all": "A token bucket for the gateway.",
        "notes/some": "A leaky bucket holds the mail.",
        "notes/one": "Our gateway runs on two hosts.",
        "notes/none": "Lunch is at noon.",
        "notes/diary": PRIVATE,
    }.items():
        brain.put(slug, text)
    result = gstack("context", "token bucket gateway", "--json", "--timeout", 120)
    assert result.json["status"] == "ok"
    assert result.json["source"] == "default"
    assert slugs(result.json) == ["notes/all", "notes/some", "notes/one"]
    assert "diary" not in result.out


def test_paths_and_pieces_of_chinese_are_asked_for_alone(fake, context):
    brain = fake("http")
    brain.put("notes/a", "公共 接口 限流")
    assert slugs(context("如何为公共接口设计限流 in src/net/conn.cpp.")) == ["notes/a"]
    assert "'src/net/conn.cpp'" in str(brain.calls("search"))


def test_what_is_shown_is_the_brains_and_not_the_copy(fake, save, context):
    brain = fake("http")
    saved = [save(PLAN, feature=name)["slug"] for name in ("Edited", "Deleted", "Hidden", "Rewritten")]
    brain.edit(saved[0], "per API key", "per tenant")
    brain.call("delete_page", slug=saved[1])
    brain.put(saved[2], PRIVATE)
    brain.put(saved[3], "Now about lunch.")
    loaded = context("token bucket")
    assert slugs(loaded) == [saved[0]]
    assert loaded["more"] == []
    assert "per tenant" in loaded["pages"][0]["text"]


def test_a_copy_suggests_a_page_that_gbrains_search_misses(fake, save, context):
    fake("http")
    save(PLAN)
    assert slugs(context("cafe")) == [SLUG]


@pytest.mark.parametrize(
    ("operation", "fault"),
    [("search", {"http": 503}), ("search", {"hang_up": True}), ("get_page", {"error": "internal_error"})],
)
def test_a_failing_brain_gives_local_copies_until_it_recovers(fake, save, context, gstack, operation, fault):
    brain = fake("http")
    save(PLAN)
    brain.fault(operation, **fault)
    loaded = context("token bucket")
    assert loaded["status"] == "local-copies"
    assert slugs(loaded) == [SLUG]
    result = gstack("search", "token bucket")
    assert result.status == 4
    assert "local copies" in result.out
    assert result.err.count("\n") == 1
    brain.mend()
    assert context("token bucket")["status"] == "ok"


@pytest.mark.parametrize("change", ["deleted", "made private"])
def test_a_copy_does_not_stand_in_for_a_page_that_the_brain_withdrew(fake, save, context, change):
    brain = fake("http")
    save(PLAN)
    if change == "deleted":
        brain.call("delete_page", slug=SLUG)
    else:
        brain.put(SLUG, f"---\nvisibility: private\n---\n{PLAN}")
    assert slugs(context("token bucket")) == []
    brain.fault("search", http=503)
    assert slugs(context("token bucket")) == []


def test_a_locked_brain_gives_waiting_plans_but_not_held_secrets(fake, save, context):
    fake("stdio").hold_lock()
    assert context("token bucket")["status"] == "unavailable"
    save(PLAN)
    save(f"{PLAN}\n{TOKEN}", feature="Leaky")
    loaded = context("token bucket")
    assert loaded["status"] == "local-copies"
    assert loaded["reason"] == "locked"
    assert slugs(loaded) == [SLUG]
    assert "gbrain tools of your own" in loaded["notes"][-1]


def test_a_waiting_version_replaces_the_copy_and_is_mentioned_when_the_brain_is_back(fake, save, context):
    brain = fake("http")
    save(PLAN)
    brain.fault("*", http=503)
    save(PLAN.replace("per API key", "per tenant"))
    assert ["per tenant" in page["text"] for page in context("token bucket")["pages"]] == [True]
    brain.mend()
    assert context("token bucket")["notes"] == [
        "Not searched: 1 plan of this project in `gstack outbox list`."
    ]


def test_a_throttle_ends_the_asking_and_is_counted(fake, context, gstack):
    brain = fake("http")
    brain.put("notes/a", "A token bucket.")
    brain.fault("search", http=429, after=1)
    assert context("token bucket")["reason"] == "throttled"
    assert [call["op"] for call in brain.calls()] == ["search", "search"]
    assert "1 throttle." in gstack("summary").out


@pytest.mark.parametrize(("request_", "status"), [("token bucket", "ok"), ("zebra stripes", "unavailable")])
def test_a_later_search_that_fails_keeps_what_was_found_and_is_never_empty(fake, context, request_, status):
    brain = fake("http")
    brain.put("notes/a", "A token bucket.")
    brain.fault("search", http=503, after=1)
    loaded = context(request_)
    assert loaded["status"] == status
    assert "503" in loaded["notes"][0]


def test_an_unknown_source_is_not_an_empty_one(fake, context):
    fake("http").put("notes/a", "A token bucket.")
    loaded = context("token bucket", "--source", "team")
    assert loaded["status"] == "unavailable"
    assert "no source 'team'" in loaded["notes"][0]


def test_no_brain_sees_a_credential_or_an_operator_in_the_request(fake, context):
    brain = fake("http")
    loaded = context(f'rotate "{TOKEN}" -now')
    assert loaded["status"] == "empty"
    assert "credential" in loaded["notes"][0]
    assert "rotate now" in str(brain.calls("search"))
    assert TOKEN[4:].lower() not in str(brain.calls()).lower()


class Scripted:
    """Every search brings three new pages. The first of them was found by its meaning, if `embeds`."""

    ranks_fully, source = False, "default"

    def __init__(self, seconds, embeds=False):
        self.now, self.calls, self._seconds, self._embeds = 0, [], seconds, embeds
        self._numbers = itertools.count()

    def monotonic(self):
        return self.now

    def _call(self, name):
        self.now += self._seconds
        self.calls.append(name)

    def search(self, query, limit, wanted):
        self._call("search")
        pages = [self._page(f"notes/{next(self._numbers)}") for _ in range(3)]
        return [Match(p, 1, by_meaning=self._embeds and p.slug == "notes/0") for p in pages]

    def expect_reads(self, pages):
        """Each read takes its time all the same, as through a pipe."""

    def get(self, slug, source):
        self._call("get")
        return self._page(slug)

    def _page(self, slug):
        return Page(
            slug,
            body="Throttling." if slug == "notes/0" else "Rate limits for the public gateway.",
            source="default",
        )


def ask(brain, monkeypatch):
    monkeypatch.setattr(asking, "time", brain)
    monkeypatch.setattr(Workspace, "brain", brain)
    with open_workspace("read", Options()) as workspace:
        return finding.find(workspace, "rate limits for the public gateway", limit=10, needed=3)


@pytest.mark.parametrize(("seconds", "searches", "reads", "pages"), [(0.05, 7, 12, 10), (1.2, 2, 3, 3)])
def test_a_slow_brain_is_asked_less(monkeypatch, seconds, searches, reads, pages):
    brain = Scripted(seconds)
    found = ask(brain, monkeypatch)
    assert brain.calls.count("search") == searches
    assert brain.calls.count("get") == reads
    assert len(found.pages) == pages


@pytest.mark.parametrize("embeds", [True, False])
def test_a_page_found_by_meaning_needs_no_word_of_the_request(monkeypatch, embeds):
    found = ask(Scripted(0.05, embeds), monkeypatch)
    assert ("notes/0" in [page.slug for page in found.pages[:3]]) == embeds
