"""Faults on the way to a brain, and the outbox."""

import time
from pathlib import Path

import pytest

from gstack import config
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of


def waiting(gstack):
    return [(e["slug"], e["status"], e["reason"]) for e in gstack("outbox", "list", "--json").json]


@pytest.mark.parametrize("route", ["stdio", "cli", "http"])
@pytest.mark.parametrize(
    "fault",
    [
        {"receipt": {}},
        {"mangle": ["token bucket", "leaky bucket"]},
        {"mangle": ["Eng Review", "Review"]},
        {"mangle": ['- "eng-review"\n', ""]},
        {"into": "elsewhere"},
    ],
)
def test_a_put_that_stores_nothing_or_something_else_is_never_verified(fake, save, gstack, route, fault):
    fake(route).fault("put_page", **fault)
    result = save()
    assert result["exit"] == 4
    assert result["status"] == "unverified"
    assert "saved and read back 0 pages" in result["summary"]
    assert waiting(gstack) == [(SLUG, "unverified", "mismatch")]


def test_output_cut_at_64_kib_is_never_taken_for_the_page(fake, save, gstack):
    brain = fake("cli")
    brain.fault("get_page", cut=65_536)
    assert save("A long line of the plan.\n" * 4_000)["status"] == "unverified"
    assert gstack("get", SLUG)[:2] == (4, "")
    brain.mend()
    assert gstack("outbox", "flush").status == 0
    assert len(brain.calls("put_page")) == 1


def test_a_throttle_is_counted_not_retried_and_goes_out_after_the_next_save(fake, save, gstack):
    brain = fake("cli")
    brain.fault("put_page", 1, stderr="Error: rate limit exceeded")
    result = save()
    assert state_of(result) == (4, "deferred", "throttled")
    assert len(brain.calls("put_page")) == 1
    assert (
        result["summary"]
        == "Brain: read 0 pages, saved and read back 0 pages, enriched 0 entity stubs, 1 throttle."
    )
    assert save("Other.", feature="Other")["notes"] == [f"From the outbox: {SLUG} is verified."]
    assert waiting(gstack) == []


def test_a_rejected_entry_is_retried_only_when_asked(fake, save, gstack):
    fake("http").fault("put_page", 1, error="permission_denied")
    save()
    save("Other.", feature="Other")
    assert waiting(gstack) == [(SLUG, "deferred", "rejected")]
    assert gstack("outbox", "flush").status == 0


@pytest.mark.parametrize(
    ("operation", "fault"),
    [
        ("search", {"error": "internal_error"}),
        ("search", {"cut": 1}),
        ("put_page", {"http": 429, "slug": "entities/"}),
    ],
)
def test_a_failed_stub_never_costs_the_plan_and_none_is_made_on_a_guess(fake, save, operation, fault):
    brain = fake("http")
    brain.fault(operation, **fault)
    result = save(PLAN, *NAMES)
    assert state_of(result) == VERIFIED
    assert [entity["status"] for entity in result["entities"]] == ["failed"] * 2
    assert brain.slugs() == [f"default:{SLUG}"]
    assert brain.page(SLUG)["text"] == PLAN.strip()


def test_a_slow_stub_never_costs_the_plan(fake, save):
    fake("http").fault("search", sleep=60)
    assert state_of(save(PLAN, *NAMES, "--timeout", 5)) == VERIFIED


def test_a_flush_leaves_each_entry_its_true_state(fake, save, gstack):
    brain = fake("http")
    save("Key: AKIA" + "Q3ZR7T2M5KWX8BN4", feature="a")
    brain.fault("*", http=503)
    save("B.", feature="b")
    save("C.", feature="c")
    brain.mend()
    brain.fault("put_page", slug="/b", error="invalid_params")
    assert gstack("outbox", "flush").status == 4
    assert waiting(gstack) == [("eng-reviews/a", "held", "secret"), ("eng-reviews/b", "deferred", "rejected")]
    assert brain.slugs() == ["default:eng-reviews/c"]


def test_a_newer_save_supersedes_a_waiting_one(fake, save, gstack):
    brain = fake("http")
    brain.fault("*", http=503)
    save("First.")
    save("Second.")
    assert len(waiting(gstack)) == 1
    brain.mend()
    assert [gstack("outbox", "flush").status for _ in range(2)] == [0, 0]
    assert brain.page(SLUG)["text"] == "Second."
    assert len(brain.calls("put_page")) == 1
    assert [v["body"] for v in gstack("get", SLUG, "--history", "--json").json["history"]] == [
        "Second.",
        "First.",
    ]


@pytest.mark.parametrize("meanwhile", ["saved elsewhere", "deleted"])
def test_an_older_text_never_goes_over_a_newer_one(fake, save, gstack, monkeypatch, home, meanwhile):
    brain = fake("http")
    save("First.")
    brain.fault("*", 1, http=503)
    save("Stale.")
    time.sleep(0.01)
    if meanwhile == "deleted":
        brain.call("delete_page", slug=SLUG)
    else:
        (home / "laptop").mkdir()
        (home / "laptop" / "config.yaml").write_bytes(config.path().read_bytes())
        with monkeypatch.context() as laptop:
            laptop.setenv("GSTACK_HOME", str(home / "laptop"))
            assert state_of(save("Newest.")) == VERIFIED
    assert gstack("outbox", "flush").status == 3
    assert waiting(gstack) == [(SLUG, "held", "newer")]
    assert "Stale" not in str(brain.page(SLUG))


def test_a_page_that_was_deleted_earlier_is_saved_again(fake, save):
    brain = fake("http", "new")
    save()
    brain.call("delete_page", slug=SLUG)
    time.sleep(0.01)
    result = save()
    assert state_of(result) == VERIFIED
    assert not (result["replaced"])


def test_an_approval_covers_only_the_text_that_was_shown(fake, save, gstack):
    brain = fake("http")
    save()
    brain.edit(SLUG, "token", "leaky")
    entry = save("Ours.")["entry"]
    brain.edit(SLUG, "leaky", "rusty")
    assert gstack("outbox", "approve", entry).status == 3
    assert "rusty" in brain.page(SLUG)["text"]
    assert gstack("outbox", "approve", entry).status == 0
    assert brain.page(SLUG)["text"] == "Ours."
    assert gstack("outbox", "approve", entry).status == 1


def test_a_rewrite_that_drops_the_stamp_is_an_edit(fake, save):
    brain = fake("http")
    save()
    brain.put(SLUG, "All mine now.")
    assert state_of(save()) == (3, "held", "edited")


def test_other_peoples_keys_survive_a_replacement(fake, save):
    brain = fake("http")
    save()
    with brain.state() as state:
        state["pages"][f"default:{SLUG}"]["frontmatter"]["owner"] = {"team": "api"}
    assert state_of(save("Second.")) == VERIFIED
    assert brain.page(SLUG)["frontmatter"]["owner"] == {"team": "api"}


def test_an_entry_keeps_the_source_that_it_was_made_for(fake, save, gstack, monkeypatch):
    brain = fake()
    brain.set(sources={"default": None, "team": None})
    lock = brain.hold_lock()
    save("For the team.", "--source", "team")
    save("For me.")
    lock.unlink()
    monkeypatch.setenv("GBRAIN_SOURCE", "team")
    Path(".gbrain-source").write_text("team")
    assert gstack("outbox", "flush").status == 0
    assert [brain.page(SLUG, source_id=source)["text"] for source in ("team", "default")] == [
        "For the team.",
        "For me.",
    ]


def test_flush_wait_honours_retry_after_and_backs_off(fake, save, gstack, monkeypatch):
    brain, naps, start = fake("http"), [], time.time
    brain.fault("put_page", 1, http=429, headers={"Retry-After": 20})
    brain.fault("put_page", 2, http=503)
    save()
    monkeypatch.setattr(time, "sleep", naps.append)
    monkeypatch.setattr(time, "time", lambda: start() + sum(naps))
    assert gstack("outbox", "flush", "--wait", "--timeout", 5).status == 4
    assert naps == []
    assert gstack("outbox", "flush", "--wait", "--timeout", 600).status == 0
    assert 10 < naps[0] < 21
    assert naps[1:] == [1, 2]
    assert len(brain.calls("put_page")) == 4


def test_a_dropped_entry_is_not_sent_and_stays_in_the_history(fake, save, gstack):
    brain = fake("http")
    brain.fault("*", 1, http=503)
    assert gstack("outbox", "drop", save()["entry"]).status == 0
    assert gstack("outbox", "flush").status == 0
    assert brain.slugs() == []
    assert gstack("get", SLUG, "--history", "--json").json["status"] == "dropped"


def test_features_that_share_a_slug_stay_apart(save):
    slugs = [save(f"{name}.", feature=name)["slug"] for name in ("má", "ma", "mà", "Má!")]
    assert len(set(slugs)) == 3
    assert slugs[0] == slugs[3]


def test_names_in_any_script_get_their_own_stubs(save):
    names = ("Lê Văn", "Lệ Văn", "山田例子", "Иван Пример")
    flags = [word for name in names for word in ("--person", name)]
    entities = save("**Lê\nVăn**, Lệ Văn, 与山田例子讨论, Иван Пример.", *flags)["entities"]
    assert len({entity["slug"] for entity in entities if entity["status"] == "created"}) == 4
