"""What a save does when somebody else writes or renames a page that it touches."""

import pytest

from gstack import frontmatter
from gstack.delivery import entities
from test.fakes.fixtures import HELD_AS_EDITED, NAMES, PLAN, SLUG, VERIFIED, state_of

STUB = "entities/acme-freight"
THEIRS = "Our largest customer since March."


@pytest.mark.parametrize("route", ["stdio", "http"])
@pytest.mark.parametrize(("slug", "other"), [(SLUG, STUB), (STUB, SLUG)])
def test_a_displaced_edit_is_told_and_kept_under_its_own_slug(fake, save, gstack, route, slug, other):
    fake(route).fault("put_page", 1, slug=slug, meanwhile=THEIRS)
    result = save(PLAN, *NAMES)
    assert state_of(result) == VERIFIED
    assert f"`gstack get {slug} --history` has their text." in " ".join(result["notes"])
    assert THEIRS in gstack("get", slug, "--history").out
    assert THEIRS not in gstack("get", other, "--history").out


@pytest.fixture
def while_stubs_are_made(monkeypatch):
    """Has an edit made once, between a save's look at its page and the put."""

    def plant(edit):
        resolve = entities.resolve

        def edit_first(*arguments):
            monkeypatch.setattr(entities, "resolve", resolve)
            edit()
            return resolve(*arguments)

        monkeypatch.setattr(entities, "resolve", edit_first)

    return plant


@pytest.mark.parametrize(("route", "surface"), [("cli", "full"), ("http", "full"), ("http", "starter")])
def test_a_title_that_is_edited_during_a_save_is_not_replaced(
    fake, save, while_stubs_are_made, route, surface
):
    brain = fake(route)
    brain.set(surface=surface)
    save()
    page = brain.page(SLUG)
    theirs = frontmatter.join({"title": "Theirs", **page["frontmatter"]}, page["text"])
    while_stubs_are_made(lambda: brain.put(SLUG, theirs))
    assert state_of(save(PLAN, *NAMES)) == HELD_AS_EDITED
    assert brain.page(SLUG)["title"] == "Theirs"


def test_a_timeline_line_that_is_added_during_a_save_is_kept(fake, save, while_stubs_are_made):
    brain = fake("http")
    save()
    added = "API key.\n\n<!-- timeline -->\n\n- **2026-05-01** | Shipped"
    while_stubs_are_made(lambda: brain.edit(SLUG, "API key.", added))
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    assert "Shipped" in brain.page(SLUG)["text"]


def test_a_page_that_is_made_during_a_save_is_not_replaced(fake, save, while_stubs_are_made):
    brain = fake("http")
    while_stubs_are_made(lambda: brain.put(SLUG, THEIRS))
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    assert brain.page(SLUG)["text"] == THEIRS


def test_a_file_that_is_edited_during_a_save_is_not_replaced(fake, save, while_stubs_are_made, tmp_path):
    fake("http").set(sources={"default": str(tmp_path)})
    save()
    file = tmp_path / f"{SLUG}.md"
    while_stubs_are_made(lambda: file.write_text(file.read_text().replace("token", "leaky")))
    assert state_of(save(PLAN, *NAMES)) == HELD_AS_EDITED
    assert "leaky" in file.read_text()


def test_an_edit_that_a_stub_displaced_is_kept_though_the_stub_is_not_read_back(fake, save, gstack):
    fake("http").fault("put_page", 1, slug=STUB, meanwhile=THEIRS, mangle=["Named in", "Lost in"])
    assert save(PLAN, "--org", "Acme Freight")["entities"][0]["status"] == "failed"
    assert THEIRS in gstack("get", STUB, "--history").out


def test_what_gbrain_says_of_a_stub_is_passed_on(fake, save, tmp_path):
    fake("http").set(sources={"default": str(tmp_path)})
    (tmp_path / "entities").write_text("A file, where the folder should be.")
    result = save(PLAN, "--org", "Acme Freight")
    assert state_of(result) == VERIFIED
    assert result["notes"][0].startswith(f"{STUB}: gbrain stored the page in its database, but")


@pytest.mark.parametrize("route", ["stdio", "http"])
@pytest.mark.parametrize("generation", ["middle", "new"])
def test_a_renamed_related_page_is_linked_by_its_new_slug(fake, save, route, generation):
    brain = fake(route, generation)
    brain.put("notes/quotas", "Quotas.")
    brain.rename("notes/quotas", "decisions/quotas")
    result = save(PLAN, "--related", "notes/quotas")
    assert result["links"]["to"] == ["decisions/quotas"]
    assert result["links"]["unresolved"] == []
    assert brain.page(SLUG)["text"].endswith("Related: [[decisions/quotas]]")
    assert brain.backlinks("decisions/quotas") == [SLUG]


def test_a_save_replaces_its_own_page_after_a_rename(fake, save):
    brain = fake("http", "middle")
    save()
    brain.rename(SLUG, "plans/limits")
    result = save(f"{PLAN}\nAnd one for each address.\n")
    assert state_of(result) == VERIFIED
    assert result["slug"] == "plans/limits"
    assert brain.slugs() == ["default:plans/limits"]
