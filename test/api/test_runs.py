import os
import shutil
from pathlib import Path

import pytest

from gstack.api import facts, unsaved
from gstack.workspace.remotes import remote_name
from test.conftest import git
from test.fakes.fixtures import NAMES, PLAN, SLUG


def write_plan(name="a.md", text=PLAN):
    file = Path("docs/plans", name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_a_run_belongs_to_one_worktree_and_one_skill(gstack, save, project, home, monkeypatch):
    project("shop")
    save("Quotas and limits.", feature="Quotas")
    gstack("context", "limits", "--skill", "plan-eng-review")
    git("worktree", "add", "-q", home / "second")
    with monkeypatch.context() as there:
        there.chdir(home / "second")
        other = save("Limits again.", feature="Quotas")
        assert other["replaced"]
        assert "read 0 pages" in other["summary"]
    assert "read 0 pages" in save("Limits.", skill="office-hours")["summary"]
    line = "Brain: read 1 page, saved and read back 1 page, enriched 2 entity stubs, 0 throttles."
    assert save(PLAN, *NAMES)["summary"] == line
    assert gstack("summary").out == line + "\n"
    total = gstack("summary", "--all", "--json").json
    assert total["saved"] == 4
    done = {
        row["feature"]: [skill for skill, date in row["skills"].items() if date] for row in total["features"]
    }
    assert done == {"Rate limits": ["office-hours", "plan-eng-review"], "Quotas": ["plan-eng-review"]}


def test_a_forgotten_save_is_named_and_the_agent_is_reminded_once(gstack):
    os.utime(write_plan("old.md", "Older than the run."), (1, 1))
    gstack("context", "limits", "--skill", "plan-eng-review")
    assert unsaved.remind_once(Path.cwd()) is None
    file = write_plan("my plan.md")
    summary, doctor = gstack("summary").out, gstack("doctor")
    assert "gstack save 'docs/plans/my plan.md' --skill plan-eng-review" in summary
    assert summary.endswith("saved and read back 0 pages, enriched 0 entity stubs, 0 throttles.\n")
    assert doctor.status == 1
    assert "my plan.md changed" in doctor.out
    assert "old.md" not in summary + doctor.out
    assert ["my plan.md" in (unsaved.remind_once(Path.cwd()) or "") for _ in range(2)] == [True, False]
    gstack("save", "-", "--skill", "plan-eng-review", stdin=file.read_bytes())
    assert gstack("summary", "--json").json["unsaved"] == []
    file.write_text(PLAN + "One more thought.")
    assert len(gstack("summary", "--json").json["unsaved"]) == 1


def test_the_reminder_keeps_each_document_with_its_own_skill_and_feature(gstack):
    gstack("save", write_plan(), "--skill", "office-hours", "--feature", "Fair use")
    gstack("context", "limits", "--skill", "plan-eng-review")
    write_plan(text="Amended by the review.")
    write_plan("limits-ceo-plan.md", "# Limits")
    assert gstack("summary").out.splitlines()[:2] == [
        "Never saved: run `gstack save docs/plans/a.md --skill office-hours --feature 'Fair use'`.",
        "Never saved: run `gstack save docs/plans/limits-ceo-plan.md --skill plan-ceo-review`.",
    ]


def test_committing_the_plans_does_not_move_the_repository_on(gstack, project):
    project("shop")
    gstack("save", write_plan(), "--skill", "office-hours")
    for name in ("docs", "code.py"):
        Path("code.py").touch()
        git("add", name)
        git("commit", "-qm", name)
        assert ("moved on" in gstack("context", "limits").out) == (name == "code.py")


def test_facts_vouch_only_for_this_runs_present_text(gstack):
    def status():
        return facts.plan_facts(Path.cwd(), "plan-eng-review")[:2]

    file = write_plan()
    gstack("context", "limits", "--skill", "plan-eng-review")
    assert status() == (True, None)
    gstack("save", file, "--skill", "plan-eng-review")
    assert status() == (True, "verified")
    file.write_text("Changed.")
    assert status() == (True, None)


@pytest.mark.parametrize(
    "url",
    [
        "https://GitHub.com/Acme/Shop.git",
        "https://me:pa/ss@word@github.com/acme/shop/",
        "git@github.com:acme/shop.git",
        "ssh://git@github.com:22/acme/shop",
    ],
)
def test_a_remote_is_named_without_credentials(url):
    assert remote_name(url) == "github.com/acme/shop"


def test_a_project_stays_itself_when_its_remote_or_folder_changes(save, project, gstack, home):
    project("shop", remote=False)
    save()
    (home / "shop").rename(home / "moved")
    project("moved")
    for change in (
        [],
        ["add", "origin", "git@example.com:a/b.git"],
        ["set-url", "origin", "git@example.com:c/d"],
    ):
        git("remote", *change)
        result = save(f"After {change}.")
        assert result["slug"] == SLUG
        assert result["replaced"]
    assert len(gstack("list", "--json").json) == 1


@pytest.mark.parametrize("has_commits", [True, False])
@pytest.mark.parametrize(("before", "after"), [("a/old", "b/new"), ("a/old", ""), ("", "b/new"), ("", "")])
def test_a_project_stays_itself_when_both_change_at_once(
    save, gstack, home, monkeypatch, has_commits, before, after
):
    git("init", "-q", home / "shop")
    monkeypatch.chdir(home / "shop")
    if has_commits:
        git("commit", "-q", "--allow-empty", "-m", "Begin")
    if before:
        git("remote", "add", "origin", f"git@example.com:{before}")
    save()
    (home / "shop").rename(home / "moved")
    monkeypatch.chdir(home / "moved")
    if before:
        git("remote", "remove", "origin")
    if after:
        git("remote", "add", "origin", f"git@example.com:{after}")
    for _ in range(2):
        assert [page["slug"] for page in gstack("list", "--json").json] == [SLUG]
    assert save("Revised.")["replaced"]


def test_a_clone_of_the_new_remote_has_the_pages_from_before_the_change(save, project, gstack, home):
    project("shop")
    save()
    git("remote", "set-url", "origin", "https://example.com/acme/store")
    gstack("context", "bucket")
    git("clone", "-q", home / "shop", home / "second")
    project("second")
    git("remote", "set-url", "origin", "https://example.com/acme/store")
    assert [page["slug"] for page in gstack("list", "--json").json] == [SLUG]


def test_a_clone_takes_no_pages_from_a_deleted_clone_of_its_template(save, project, gstack, home):
    project("shop", remote=False)
    save()
    git("clone", "-q", home / "shop", home / "blog")
    project("blog")
    git("remote", "set-url", "origin", "https://example.com/acme/blog")
    shutil.rmtree(home / "shop")
    assert gstack("list", "--json").json == []


def test_a_new_repository_takes_no_pages_from_the_one_that_was_in_its_folder(save, gstack, home, monkeypatch):
    git("init", "-q", home / "shop")
    monkeypatch.chdir(home / "shop")
    save()
    (home / "shop").rename(home / "old")
    git("init", "-q", home / "shop")
    monkeypatch.chdir(home / "shop")
    git("remote", "add", "origin", "https://example.com/acme/blog")
    assert gstack("list", "--json").json == []


def test_a_repository_without_a_remote_keeps_its_pages_on_another_disk(save, project, gstack, home):
    project("shop", remote=False)
    save()
    shutil.copytree(home / "shop", home / "moved")
    shutil.rmtree(home / "shop")
    project("moved")
    assert [page["slug"] for page in gstack("list", "--json").json] == [SLUG]


def test_a_copy_with_another_remote_is_another_project(save, project, gstack, home):
    project("shop")
    save()
    shutil.copytree(home / "shop", home / "blog")
    shutil.rmtree(home / "shop")
    project("blog")
    git("remote", "set-url", "origin", "git@example.com:acme/blog")
    assert gstack("list", "--json").json == []


@pytest.mark.parametrize(("remote", "pages"), [("acme/blog", 0), ("acme/shop", 1)])
def test_a_new_clone_in_the_same_folder_goes_by_its_remote(save, project, gstack, home, remote, pages):
    project("shop")
    save()
    (home / "shop").rename(home / "template")
    git("clone", "-q", home / "template", home / "shop")
    project("shop")
    git("remote", "set-url", "origin", f"https://example.com/{remote}")
    for _ in range(2):
        assert len(gstack("search", "bucket", "--json").json["pages"]) == pages


def test_another_repository_in_the_same_folder_is_another_project(save, project, home):
    project("shop")
    save()
    (home / "shop").rename(home / "away")
    project("blog").rename(home / "shop")
    project("shop")
    assert save()["slug"] == f"{SLUG}-blog"


def test_list_keeps_plans_that_went_to_an_earlier_brain(save, fake, gstack):
    save(feature="a")
    save(feature="b")
    fake("http")
    save(feature="b")
    assert [plan["brain"] for plan in gstack("list", "--json").json] == ["gbrain", "builtin"]
    assert gstack("list").out.count("(saved to: builtin)") == 1


def test_list_shows_this_projects_plans_newest_first(save, project, gstack):
    project("blog")
    save(feature="theirs")
    project("shop")
    for number, feature in enumerate("aba"):
        save(f"Version {number}.", feature=feature)
    assert [plan["slug"] for plan in gstack("list", "--json").json] == ["eng-reviews/a", "eng-reviews/b"]
    assert "Did you mean eng-reviews/" in gstack("get", "eng-review/a").err
