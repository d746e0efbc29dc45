"""gstack writes only what it was asked to, and loses nothing of anyone else's, on each generation of gbrain."""

from dataclasses import replace

import pytest

from gstack.brain.errors import Rejected
from gstack.page import Page
from test.fakes.fixtures import NAMES, PLAN, REJECTED, SLUG, VERIFIED, state_of

ROUTES = ["stdio", "cli", "http"]
GENERATIONS = ["old", "middle", "new"]
STUBS = ["entities/acme-freight", "entities/renee-example"]
PRIVATE = "---\nvisibility: private\n---\nMine."
OURS = Page(SLUG, "Rate limits", body="Ours.")


def put_over_what_is_there(client, page):
    copies = [copy for copy in client.look(page.slug) if not copy.file]
    return client.put(page, copies[0] if copies else None)


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.parametrize("route", ROUTES)
def test_a_save_writes_the_plan_and_its_stubs_and_nothing_else(fake, save, tmp_path, route, generation):
    brain = fake(route, generation)
    brain.set(repo=str(tmp_path))
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    assert sorted(call["arguments"]["slug"] for call in brain.calls("put_page")) == [SLUG, *STUBS]
    assert brain.calls("delete_page") == []
    assert brain.calls("remove_link") == []
    assert brain.backlinks(SLUG) == STUBS
    for stub in STUBS:
        assert brain.backlinks(stub) == [SLUG]


@pytest.mark.parametrize("generation", GENERATIONS)
@pytest.mark.parametrize("route", ["stdio", "http"])
def test_a_private_page_is_found_without_a_write(fake, save, route, generation):
    brain = fake(route, generation)
    brain.put(SLUG, PRIVATE)
    result = save()
    assert state_of(result) == VERIFIED
    assert result["slug"] != SLUG
    assert brain.page(SLUG)["text"] == "Mine."
    assert brain.calls("remove_link") == []
    assert brain.backlinks(SLUG) == []


def test_a_narrow_server_that_cannot_show_a_free_slug_gets_no_new_page(fake, save):
    brain = fake("http", "middle")
    brain.set(surface="starter")
    result = save()
    assert state_of(result) == REJECTED
    assert "--surface full" in result["stderr"]
    assert brain.calls("put_page") == []


def test_a_public_twin_in_another_source_does_not_pass_for_a_free_slug(fake, connected):
    brain = fake("http")
    brain.set(surface="starter", sources={"default": None, "team": None})
    brain.put(SLUG, PRIVATE)
    brain.put(SLUG, "Public.", source="team")
    with connected() as client, pytest.raises(Rejected, match="private page"):
        client.look(SLUG)


def test_a_narrow_server_of_our_own_leaves_the_question_to_the_cli(fake, connected):
    brain = fake("stdio", "middle")
    brain.set(surface="starter")
    brain.put(SLUG, PRIVATE)
    brain.fault("sources_list", result={"content": [{"text": '{"sources": [{"id": "default"}]}'}]})
    with connected() as client:
        (page,) = client.look(SLUG)
    assert page.text == "Mine."


@pytest.mark.parametrize("link_types", [["mentions"], ["works_at"]])
@pytest.mark.parametrize("generation", ["middle", "new"])
def test_edges_and_events_are_made_under_any_schema_pack(fake, save, generation, link_types):
    brain = fake("http", generation)
    brain.set(link_types=link_types)
    assert save(PLAN, *NAMES)["links"]["unresolved"] == []
    assert brain.backlinks(SLUG) == STUBS
    assert brain.events(STUBS[0]) == ["Named in a plan"]


def test_dropping_our_untyped_edge_leaves_the_one_that_gbrain_made(fake, connected):
    brain = fake("http", "middle")
    brain.set(link_types=[])
    brain.put("notes/a", "x")
    brain.put(SLUG, "x")
    with connected() as client:
        client.link(SLUG, ["notes/a"])
        brain.put(SLUG, "[[notes/a]]")
        client.link(SLUG, [])
    assert [edge["link_source"] for edge in brain.call("get_links", slug=SLUG)] == ["markdown"]


@pytest.mark.parametrize("asked", [[], ["--source", "team"]])
@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_scoped_token_saves_to_its_source(fake, save, generation, asked):
    brain = fake("http", generation)
    brain.set(sources={"default": None, "team": None})
    brain.put(SLUG, "Another source's page.")
    brain.server.source = "team"
    assert state_of(save(PLAN, *asked)) == VERIFIED
    assert brain.slugs() == [f"default:{SLUG}", f"team:{SLUG}"]


def test_a_source_that_gbrain_does_not_name_is_not_assumed(fake, save):
    brain = fake("http", "middle")
    for operation in ("add_link", "add_timeline_entry"):
        brain.fault(operation, error="page_not_found", message="No such page.")
    result = save()
    assert state_of(result) == REJECTED
    assert "which source" in result["stderr"]
    assert brain.slugs() == []


def test_with_create_only_puts_the_readback_names_the_source(fake, save):
    brain = fake("http", "new")
    brain.set(surface="starter", sources={"default": None, "team": None})
    brain.server.source = "team"
    assert save()["source"] == "team"


@pytest.mark.parametrize("generation", ["middle", "new"])
@pytest.mark.parametrize("route", ROUTES)
def test_a_renamed_page_is_found_and_replaced_under_its_new_slug(fake, connected, route, generation):
    brain = fake(route, generation)
    brain.put(SLUG, "First.")
    brain.rename(SLUG, "plans/limits")
    with connected() as client:
        assert client.get(SLUG).slug == "plans/limits"
        (found,) = client.look(SLUG)
        client.put(replace(OURS, slug=found.slug), found)
    assert brain.slugs() == ["default:plans/limits"]
    assert brain.page("plans/limits")["text"] == "Ours."


def test_the_file_of_a_renamed_page_is_the_one_at_its_new_slug(fake, connected, tmp_path):
    brain = fake("http", "middle")
    brain.put(SLUG, "First.")
    brain.rename(SLUG, "limits")
    brain.set(sources={"default": str(tmp_path)})
    (tmp_path / "limits.md").write_text("Edited by hand.")
    with connected() as client:
        assert [copy.text for copy in client.look(SLUG)] == ["First.", "Edited by hand."]


@pytest.mark.parametrize("route", ROUTES)
def test_a_file_that_gbrain_failed_to_write_is_reported(fake, save, tmp_path, route):
    fake(route).set(sources={"default": str(tmp_path)})
    (tmp_path / "eng-reviews").write_text("A file, where the folder should be.")
    result = save()
    assert state_of(result) == VERIFIED
    assert "did not write its file" in str(result)


@pytest.mark.parametrize("earlier_texts", [[], ["First.", "Second."]])
@pytest.mark.parametrize("route", ROUTES)
def test_an_edit_between_look_and_put_comes_back_as_displaced(fake, connected, route, earlier_texts):
    brain = fake(route)
    for text in earlier_texts:
        brain.put(SLUG, text)
    brain.fault("put_page", 1, meanwhile="---\nowner: them\n---\nTheir text.")
    with connected() as client:
        (displaced,) = put_over_what_is_there(client, OURS).displaced
        assert put_over_what_is_there(client, replace(OURS, body="Again.")).displaced == []
    assert displaced.text == "Their text."
    assert displaced.header == {"owner": "them"}


def test_another_sources_history_is_not_taken_for_a_lost_edit(fake, connected):
    brain = fake("http")
    brain.set(sources={"default": None, "team": None})
    brain.put(SLUG, "First.", source="team")
    brain.put(SLUG, "Second.", source="team")
    with connected() as client:
        assert put_over_what_is_there(client, OURS).displaced == []


def test_a_history_that_cannot_be_read_is_a_note(fake, connected):
    fake("http").fault("get_versions", http=503)
    with connected() as client:
        (note,) = put_over_what_is_there(client, OURS).notes
    assert "history was not checked" in note


@pytest.mark.parametrize("generation", ["old", "new"])
@pytest.mark.parametrize("route", ROUTES)
def test_tags_and_aliases_follow_the_page(fake, connected, tmp_path, route, generation):
    brain = fake(route, generation)
    brain.set(sources={"default": str(tmp_path)})
    brain.put(SLUG, "---\ntags: [draft, api]\naliases: [Throttling]\n---\nFirst.")
    with connected() as client:
        receipt = put_over_what_is_there(client, replace(OURS, tags=("api",)))
        assert client.named("Throttling") == []
    assert receipt.notes == []
    assert receipt.displaced == []
    assert brain.page(SLUG)["tags"] == ["api"]
    assert "draft" not in (tmp_path / f"{SLUG}.md").read_text()


def test_a_tag_that_cannot_be_removed_is_a_note(fake, connected):
    brain = fake("http")
    brain.set(surface="starter")
    brain.put(SLUG, "---\ntags: [draft]\n---\nFirst.")
    with connected() as client:
        (note,) = put_over_what_is_there(client, OURS).notes
    assert "may keep the tags draft" in note
