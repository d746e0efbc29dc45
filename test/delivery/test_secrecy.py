"""A private plan is private on every page that it has had or gets."""

from pathlib import Path

import pytest

from gstack import config

TEXT = "# Pay\n\nOkapi salaries fall.\n"
PRIVATE = "---\nprivate: true\n---\n"


@pytest.fixture(autouse=True)
def shop(project):
    project("shop")


@pytest.fixture
def save_file(gstack):
    def run(text, *flags, skill="plan-eng-review", file="plan.md"):
        Path(file).write_text(text)
        return gstack("save", file, "--skill", skill, *flags, "--json").json

    return run


@pytest.fixture
def is_found(gstack):
    return lambda word="okapi": bool(gstack("search", word, "--all-projects", "--json").json["pages"])


@pytest.mark.parametrize("tag", ["private", "Confidential"])
def test_a_tag_among_the_options_makes_a_plan_private(save, is_found, tag):
    save(TEXT, "--tag", tag)
    assert not is_found()


def test_a_feature_called_private_is_not(save, is_found):
    save(TEXT, feature="Private")
    assert is_found()


@pytest.mark.parametrize("flags", [("--feature", "Reorg"), ("--skill", "plan-ceo-review")])
def test_a_new_page_of_a_private_plan_is_private(save_file, is_found, flags):
    save_file(PRIVATE + TEXT)
    assert "private because of eng-reviews/pay" in save_file(TEXT, *flags)["notes"][0]
    assert not is_found()
    save_file(f"---\nvisibility: public\n---\n{TEXT}", *flags)
    assert is_found()


def test_a_plan_stays_private_though_its_first_save_never_arrived(save_file, gstack, is_found):
    config.put("brain_trust_policy@local", "shared")
    save_file(PRIVATE + TEXT)
    save_file(TEXT)
    assert gstack("outbox", "approve", "--all").status == 0
    assert not is_found()


def test_an_import_into_a_private_folder_stays_private_when_it_is_saved(save_file, gstack, is_found):
    Path("journal").mkdir()
    Path("journal/day.md").write_text(TEXT)
    gstack("import", "journal")
    save_file(TEXT, file="journal/day.md")
    assert not is_found()


@pytest.mark.parametrize("backend", ["builtin", "stdio"])
def test_the_earlier_pages_of_a_plan_that_turns_private_are_hidden(
    save_file, gstack, is_found, project, fake, backend
):
    if backend != "builtin":
        fake(backend)
    Path("plan.md").write_text(TEXT)
    gstack("import", "plan.md")
    save_file(TEXT)
    save_file(PRIVATE + TEXT.replace("Pay", "Pay cuts"))
    assert not is_found()
    assert "Okapi" in gstack("get", "eng-reviews/pay").out
    project("blog")
    for slug in ("imported/plan", "eng-reviews/pay"):
        assert gstack("get", slug, "--all-projects").status == 1
        assert gstack("get", slug, "--all-projects", "--history").status == 1


def test_an_earlier_save_that_still_waits_turns_private_too(save_file, gstack, is_found):
    config.put("brain_trust_policy@local", "shared")
    save_file(TEXT)
    save_file(PRIVATE + TEXT, "--feature", "Reorg")
    gstack("outbox", "approve", "--all")
    Path("plan.md").unlink()
    assert not is_found()


def test_other_plans_from_the_same_file_are_not_affected(save_file, is_found):
    save_file("# Menu\n\nServe tapir biscuits.\n")
    save_file(PRIVATE + TEXT)
    save_file("# Office\n\nPaint the walrus room.\n")
    assert is_found("tapir")
    assert is_found("walrus")


def test_an_import_that_is_no_longer_global_leaves_no_version_in_other_projects(gstack, project):
    Path("note.md").write_text(TEXT)
    gstack("import", "note.md", "--global")
    gstack("import", "note.md")
    project("blog")
    assert gstack("list", "--json").json == []
    assert gstack("get", "imported/note", "--history").status == 1
    assert gstack("forget", "imported/note", "--yes").status == 1


def test_context_names_no_bet_on_a_private_plan(save_file, gstack):
    save_file(PRIVATE + TEXT)
    for feature in ("Pay", "Menu"):
        options = ("--skill", "plan-eng-review", "--feature", feature, "--due", "2020-01-01")
        gstack("bets", "add", f"{feature} works", *options)
    assert [bet["claim"] for bet in gstack("context", "x", "--json").json["bets_due"]] == ["Menu works"]
