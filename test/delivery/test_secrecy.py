"""A private plan is private on every page that it has had or gets."""

from pathlib import Path

import pytest

from gstack import config
from gstack.store import db
from test.conftest import git

TEXT = "# Pay\n\nOkapi salaries fall.\n"
RECORD, MOVED = "docs/plans/x.md", "docs/plans/y.md"
PRIVATE = "---\nprivate: true\n---\n"


@pytest.fixture(autouse=True)
def shop(project):
    project("shop")
    Path("docs/plans").mkdir(parents=True)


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


def test_an_earlier_page_is_made_private_in_gbrain_too(save_file, gstack, fake):
    brain = fake("stdio")
    save_file(TEXT)
    save_file(PRIVATE + TEXT.replace("Pay", "Pay cuts"))
    assert brain.page("eng-reviews/pay")["frontmatter"]["visibility"] == "private"
    assert gstack("outbox", "list", "--json").json == []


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


def test_a_private_plan_stays_so_when_its_file_is_moved(save_file, gstack, is_found):
    save_file(TEXT, "--tag", "private", file=RECORD)
    Path(RECORD).rename(MOVED)
    assert gstack("decisions", "--json").json == []
    save_file(TEXT.replace("Pay", "Reorg"), file=MOVED)
    Path(MOVED).unlink()
    assert not is_found()


def test_another_plan_at_a_private_plans_path_is_shown(save_file, gstack):
    save_file(PRIVATE + TEXT, file=RECORD)
    Path(RECORD).write_text("# Hiring\n\nHire two engineers.\n")
    assert [record["path"] for record in gstack("decisions", "--json").json] == [RECORD]


def test_a_private_plan_stays_hidden_with_a_new_remote_and_a_damaged_store(save_file, is_found):
    save_file(TEXT, "--tag", "private", file=RECORD)
    git("remote", "set-url", "origin", "https://example.com/acme/store")
    db.path().write_text("junk")
    assert not is_found()


def test_a_file_that_turns_private_closes_its_page_to_other_projects(save_file, gstack, project, home):
    slug = save_file(TEXT)["slug"]
    Path("plan.md").write_text(PRIVATE + TEXT)
    project("blog")
    assert gstack("get", slug, "--all-projects").status == 1
    assert gstack("list", "--all-projects", "--json").json == []
    gstack("export", home / "out")
    assert (home / f"out/{slug}.md").stat().st_mode & 0o777 == 0o600


def test_a_file_that_git_never_saw_is_moved_and_turns_private(save_file, is_found):
    save_file(TEXT, file=RECORD)
    Path(RECORD).unlink()
    Path(MOVED).write_text(f"---\nvisibility: private\n---\n{TEXT}")
    assert not is_found()


def test_another_project_follows_a_move_to_see_that_a_file_is_private(save_file, is_found, project):
    text = TEXT + "".join(f"Okapi of grade {grade} get less.\n" for grade in range(9))
    save_file(text, file=RECORD)
    git("add", "-A")
    git("commit", "-qm", "Plan")
    git("mv", RECORD, MOVED)
    Path(MOVED).write_text(PRIVATE + text)
    project("blog")
    assert not is_found()


def test_forget_names_the_same_files_other_pages(save_file, gstack):
    save_file(TEXT)
    slug = save_file(TEXT.replace("Pay", "Reorg"))["slug"]
    assert "also saved as eng-reviews/pay" in gstack("forget", slug, "--yes").out


def test_plans_from_one_template_do_not_share_their_privacy(save_file, gstack, is_found):
    checklist = "".join(f"- [ ] The reviewers of team {team} have signed this off.\n" for team in range(9))
    save_file(PRIVATE + TEXT + checklist, file=RECORD)
    save_file(f"# Menu\n\nServe tapir biscuits.\n{checklist}", file=MOVED)
    Path(RECORD).unlink()
    assert is_found("tapir")
    assert [record["path"] for record in gstack("decisions", "--json").json] == [MOVED]
