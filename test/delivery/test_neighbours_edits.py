"""What a save does when somebody else writes or renames a page that it touches."""

import pytest

from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of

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
