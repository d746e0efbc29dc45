"""One suite for every backend and route."""

import pytest

from gstack import paths
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of

AWKWARD = """\
---
title: "WIP: limits"
id: 12
version: 2.10
date: 2026-02-03
tags: api, Security
---

# A "quick" fix: queue #4 (50% of $HOME)

```sh
tee banner <<EOF
Deployed from $(pwd) {{ host }}
EOF
```

## History

- 2026-04-09: Tried a global counter.

## Release

A tenth of the keys each day.\u2028Still one line.

---

## Timeline

Finished in June.
"""


def test_a_save_lands_with_stubs_edges_and_one_timeline_entry(brain, save, gstack):
    brain.put("notes/quotas", "---\ntitle: Quotas\n---\nAn earlier decision.")
    result = save(PLAN, *NAMES, "--related", "notes/quotas", "--related", "notes/nope", "--tag", "Api")
    assert state_of(result) == VERIFIED
    assert result["slug"] == SLUG
    assert result["brain"] == brain.name
    assert result["source"] == "default"
    assert not (result["replaced"])
    assert [(e["slug"], e["status"]) for e in result["entities"]] == [
        ("entities/renee-example", "created"),
        ("entities/acme-freight", "created"),
    ]
    assert result["links"]["created"] == 3
    assert result["links"]["unresolved"] == ["notes/nope"]
    assert (
        result["summary"]
        == "Brain: read 0 pages, saved and read back 1 page, enriched 2 entity stubs, 0 throttles."
    )
    page = brain.page(SLUG)
    assert page["title"] == "Eng Review: Rate limits"
    assert sorted(page["tags"]) == ["Api", "eng-review", "rate-limits"]
    assert (
        page["text"]
        == f"{PLAN}\nRelated: [[notes/quotas]], [[entities/renee-example]], [[entities/acme-freight]]"
    )
    assert sorted(brain.page("entities/acme-freight")["tags"]) == ["entity", "organization"]
    assert gstack("get", SLUG, "--json").json["body"] == page["text"]

    again = save(PLAN.replace("token", "leaky"), *NAMES)
    assert state_of(again) == VERIFIED
    assert again["slug"] == SLUG
    assert again["replaced"]
    assert [entity["status"] for entity in again["entities"]] == ["reused", "reused"]
    assert brain.backlinks("entities/renee-example") == [SLUG]
    assert brain.backlinks("notes/quotas") == []
    lines = {"builtin": [NAMED_IN], "cli": []}.get(brain.route, ["Named in a plan"])
    assert brain.events("entities/renee-example") == lines


def test_an_awkward_plan_is_stored_whole_under_two_features(brain, save):
    for feature, slug in (('Billing: "phase" two', "billing-phase-two"), ("知识库 设计", "知识库-设计")):
        assert state_of(save(AWKWARD, feature=feature)) == VERIFIED
        page = brain.page(f"eng-reviews/{slug}")
        assert page["title"] == f"Eng Review: {feature}"
        assert {"api", "Security"} <= set(page["tags"])
        own = {"title": "WIP: limits", "id": "12", "version": "2.10", "date": "2026-02-03"}
        assert page["frontmatter"]["plan_frontmatter"] == own
        assert set(AWKWARD.split("---\n", 2)[2].split("\n")) - {"---"} <= set(page["text"].split("\n"))
    assert state_of(save(AWKWARD.replace("June", "July"), feature="知识库 设计")) == VERIFIED
    assert "June" not in brain.page("eng-reviews/知识库-设计")["text"]


def test_two_projects_keep_their_own_pages(brain, save, project):
    project("shop")
    assert save("Shop auth.", feature="auth")["slug"] == "eng-reviews/auth"
    project("blog")
    for text in ("Blog auth.", "Blog auth, revised."):
        result = save(text, feature="auth")
        assert state_of(result) == VERIFIED
        assert result["slug"] == "eng-reviews/auth-blog"
        assert any("beside" in note for note in result["notes"])
    assert brain.page("eng-reviews/auth")["text"] == "Shop auth."


def test_an_edit_holds_the_next_save_until_it_is_approved(brain, save, gstack):
    save()
    brain.edit(SLUG, "token bucket", "sliding window")
    held = save(PLAN + "\nBurst 20.")
    assert state_of(held) == (3, "held", "edited")
    assert gstack("outbox", "flush").status == 3
    assert "-Keep one sliding window for each API key." in gstack("outbox", "show", held["entry"]).out
    assert "sliding window" in brain.page(SLUG)["text"]
    assert gstack("outbox", "approve", held["entry"]).status == 0
    assert brain.page(SLUG)["text"].endswith("Burst 20.")
    history = gstack("get", SLUG, "--history", "--json").json["history"]
    assert [(v["status"], "sliding" in v["body"]) for v in history] == [
        ("verified", False),
        ("overwritten", True),
        ("verified", False),
    ]


def test_an_edit_that_was_copied_into_the_plan_holds_nothing(brain, save):
    save(PLAN, *NAMES)
    brain.edit(SLUG, "token bucket", "sliding window")
    result = save(PLAN.replace("token bucket", "sliding window") + "\nBurst 20.", *NAMES)
    assert state_of(result) == VERIFIED
    assert "Burst 20." in brain.page(SLUG)["text"]


def test_private_and_unstamped_pages_are_never_overwritten_or_shown(brain, save, gstack, project):
    project("shop")
    brain.put(SLUG, "---\ntitle: Mine\nvisibility: private\n---\nMy diary on rate limits.")
    brain.put("entities/renee-example", "---\ntitle: Z\nvisibility: private\n---\nMy diary on Renée.")
    brain.put(f"{SLUG}-shop", "---\ntitle: Notes\n---\nWritten by hand.")
    result = save(PLAN, "--person", "Renée Example")
    assert state_of(result) == VERIFIED
    assert result["slug"].startswith(f"{SLUG}-shop-")
    assert result["entities"][0]["slug"] is None
    for command in (["get", SLUG], ["search", "diary", "limits"], ["context", "diary", "limits"]):
        assert "My diary" not in gstack(*command).out
    assert brain.page(SLUG)["text"] == "My diary on rate limits."
    assert brain.page("entities/renee-example")["text"] == "My diary on Renée."
    assert brain.page(f"{SLUG}-shop")["text"] == "Written by hand."
    assert brain.backlinks(SLUG) == []


def test_a_private_plan_stays_private_and_makes_no_stub(brain, save):
    result = save(f"---\nvisibility: Private\n---\n{PLAN}", *NAMES)
    if brain.route == "http":
        assert state_of(result) == (4, "deferred", "rejected")
        assert (brain.page(SLUG)) is None
    else:
        assert state_of(result) == VERIFIED
        assert brain.page(SLUG)["frontmatter"]["visibility"] == "private"
        assert state_of(save(PLAN + "More.", *NAMES)) == VERIFIED
        assert brain.page(SLUG)["frontmatter"]["visibility"] == "private"
    assert brain.page("entities/renee-example") is None


PERSON = "entities/renee-example"
COMPANY = "entities/acme-freight"
NAMED_IN = f"Named in [[{SLUG}]]"


def assert_no_line_names_the_plan(brain, result, slug):
    assert "rate" not in " ".join(brain.events(slug)).lower()
    assert "timeline" not in " ".join(result["notes"])


def test_a_plan_that_turns_private_loses_its_edges_both_ways(brain, save):
    if brain.route == "http":
        pytest.skip("a private plan cannot be saved over HTTP")
    brain.put("notes/quotas", "An earlier decision.")
    flags = (*NAMES, "--related", "notes/quotas")
    save(PLAN, *flags)
    result = save(f"---\nvisibility: private\n---\n{PLAN}", *flags)
    assert state_of(result) == VERIFIED
    for slug in (SLUG, PERSON, COMPANY, "notes/quotas"):
        assert brain.backlinks(slug) == [], slug
    assert_no_line_names_the_plan(brain, result, PERSON)


def test_a_dropped_name_loses_its_edges_both_ways(brain, save):
    brain.put("people/renee", "---\ntitle: Renée Example\n---\nRuns the API team.")
    save(PLAN, *NAMES)
    result = save(PLAN, "--org", "Acme Freight")
    assert brain.backlinks("people/renee") == []
    assert brain.backlinks(COMPANY) == [SLUG]
    assert brain.backlinks(SLUG) == ([COMPANY] if brain.name == "gbrain" else [])
    assert_no_line_names_the_plan(brain, result, "people/renee")


def test_a_line_that_the_first_release_wrote_is_reported(fake, save):
    brain = fake("http")
    save(PLAN, *NAMES)
    brain.call("add_timeline_entry", slug=PERSON, date="2026-01-05", summary=NAMED_IN)
    (note,) = [note for note in save(PLAN)["notes"] if NAMED_IN in note]
    assert f"timeline of {PERSON}, because" in note


def test_gbrain_gets_one_line_for_each_day_on_which_a_plan_names_somebody(fake, save):
    brain = fake("http")
    brain.put(PERSON, "---\ntitle: Renée Example\n---\nRuns the API team.")
    brain.call("add_timeline_entry", slug=PERSON, date="2020-01-05", summary="Named in a plan")
    save(PLAN, *NAMES)
    save(PLAN, *NAMES, feature="Quotas")
    assert brain.events(PERSON) == ["Named in a plan"] * 2


def test_dropping_a_page_spares_the_edges_that_others_made(fake, save):
    brain = fake("http")
    other = save("Quotas.", feature="Quotas")["slug"]
    save(PLAN, *NAMES, "--related", other)
    save("Quotas.", "--related", SLUG, feature="Quotas")
    brain.call("add_link", to=SLUG, link_type="works_at", **{"from": PERSON})
    save(PLAN)
    assert brain.backlinks(SLUG) == [other, PERSON]
    assert brain.backlinks(other) == []


def test_a_name_from_another_machines_save_is_dropped_too(fake, save):
    brain = fake("http")
    save(PLAN, *NAMES)
    for file in paths.data().glob("store.sqlite*"):
        file.unlink()
    assert state_of(save(PLAN)) == VERIFIED
    assert brain.backlinks(SLUG) == []


def test_a_name_is_dropped_when_only_a_flush_reads_the_save_back(fake, save, gstack):
    brain = fake("http")
    save(PLAN, *NAMES)
    brain.fault("get_page", after=2, error="internal_error")  # The look, and the check before the put
    assert save(PLAN)["status"] == "unverified"
    brain.mend()
    assert gstack("outbox", "flush").status == 0
    assert brain.backlinks(SLUG) == []


def test_a_first_save_looks_for_no_edges_to_remove(fake, save):
    brain = fake("http")
    save(PLAN, *NAMES)
    assert brain.calls("get_backlinks") == []


def test_names_reuse_pages_by_title_or_alias_and_never_guess(brain, save):
    brain.put("people/zm", "---\ntitle: Dr Z\naliases: [Renée Example]\n---\nRuns the API team.")
    brain.put("companies/north", "---\ntitle: North Ltd\naliases: [Acme Freight]\n---\nOne.")
    brain.put("companies/wind", "---\ntitle: Wind Inc\naliases: [Acme Freight]\n---\nTwo.")
    result = save(PLAN, *NAMES, "--person", "Ren")
    assert [(entity["slug"], entity["status"]) for entity in result["entities"]] == [
        ("people/zm", "reused"),
        (None, "not-in-plan"),
        (None, "ambiguous"),
    ]
    assert any("companies/north and companies/wind" in note for note in result["notes"])
    assert brain.page("people/zm")["text"] == "Runs the API team."
    assert brain.backlinks("people/zm") == [SLUG]
    assert brain.page("entities/renee-example") is None


def test_a_missing_page_and_an_unknown_source(brain, save, gstack):
    assert gstack("get", "eng-reviews/capacity-plan").status == 1
    assert state_of(save(PLAN, *NAMES, "--source", "nope")) == (4, "deferred", "rejected")
    assert brain.page(SLUG) is None
    assert brain.page("entities/renee-example") is None


def test_what_gbrain_and_others_added_is_carried_forward(brain, save):
    if brain.name == "builtin" or brain.route == "http":
        pytest.skip("needs gbrain's own tables, which only its CLI shows")
    save()
    table = "<!--- gbrain:takes:begin -->\n| 1 | Ships by June | bet |\n<!--- gbrain:takes:end -->"
    added = (
        f"API key.\n\n## Takes\n\n{table}\n\n<!-- timeline -->\n\n## Timeline\n\n- **2026-05-01** | Shipped"
    )
    brain.edit(SLUG, "API key.", added)
    for text in ("Second version.", "Third version."):
        assert state_of(save(text)) == VERIFIED
        stored = brain.page(SLUG)["text"]
        assert stored.startswith(text)
        assert stored.count(table) == 1
        assert stored.count("Shipped") == 1
        assert "token bucket" not in stored


def test_a_context_load_finds_a_saved_plan(brain, save, gstack):
    save(PLAN, *NAMES)
    found = gstack("context", "token", "bucket", "Acme", "--json", "--timeout", 120).json
    assert found["status"] == "ok"
    assert [page["slug"] for page in found["pages"]] == [SLUG]
