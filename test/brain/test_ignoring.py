"""A private plan does not reach the remote of the brain's repository unless the user approves that."""

import shutil

import pytest

from gstack import config
from gstack.brain.gbrain import ignoring
from gstack.text import digest
from test.conftest import git
from test.fakes.fixtures import HELD_FOR_TRUST, LOCKED, PLAN, SLUG, VERIFIED, state_of

PRIVATE = "---\nvisibility: private\n---\nA raise for Ann."
FILE = f"{SLUG}.md"


@pytest.fixture
def repo(home):
    """A brain's repository, whose remote is a bare one beside it."""
    folder = home / "brain-repo"
    git("init", "-q", "--bare", home / "remote.git")
    git("init", "-q", folder)
    git("commit", "-q", "--allow-empty", "-m", "Start", cwd=folder)
    git("remote", "add", "origin", home / "remote.git", cwd=folder)
    return folder


def commit_all(folder):
    """Commit as `gbrain sources push` does, and return the files that git then tracks."""
    git("add", "-A", cwd=folder)
    git("commit", "-q", "--allow-empty", "-m", "All", cwd=folder)
    return git("ls-files", cwd=folder).splitlines()


@pytest.mark.parametrize("generation", ["old", "new"])
@pytest.mark.parametrize("route", ["stdio", "cli"])
def test_a_private_plan_is_ignored_until_it_is_made_public(fake, save, repo, route, generation):
    fake(route, generation).set(repo=str(repo))
    assert state_of(save(PRIVATE)) == VERIFIED
    assert state_of(save("Private still, though it no longer says so.")) == VERIFIED
    assert (repo / FILE).exists()
    assert commit_all(repo) == []
    assert state_of(save(f"---\nvisibility: public\n---\n{PLAN}")) == VERIFIED
    assert commit_all(repo) == [FILE]


@pytest.mark.parametrize("route", ["stdio", "http"])
def test_a_page_that_is_private_by_its_slug_is_ignored(fake, save, repo, route):
    fake(route).set(sources={"default": str(repo)})
    config.put("private_prefixes", "eng-reviews/")
    assert state_of(save()) == VERIFIED
    assert (repo / FILE).exists()
    assert commit_all(repo) == []


def test_a_tracked_plan_that_turns_private_is_held(fake, save, gstack, repo):
    fake().set(repo=str(repo))
    save()
    commit_all(repo)
    held = save(PRIVATE)
    assert state_of(held) == HELD_FOR_TRUST
    assert "would be pushed" in held["stderr"]
    assert SLUG not in (repo / ".git" / "info" / "exclude").read_text()
    assert gstack("outbox", "flush").status == 3
    assert "Ann" not in (repo / FILE).read_text()
    assert gstack("outbox", "approve", held["entry"]).status == 0
    assert "Ann" in (repo / FILE).read_text()


def test_a_held_file_can_be_saved_under_another_feature(fake, gstack, project, repo):
    fake().set(repo=str(repo))
    file = project("shop") / "plan.md"
    command = ("save", file, "--skill", "plan-eng-review", "--timeout", 120, "--feature")
    file.write_text(PLAN)
    gstack(*command, "Rate limits")
    commit_all(repo)
    file.write_text(PRIVATE)
    assert gstack(*command, "Rate limits").status == 3
    assert gstack(*command, "Pay").status == 0
    assert commit_all(repo) == [FILE]
    assert "Ann" not in git("log", "--patch", cwd=repo)


def test_approving_a_shared_brain_does_not_approve_a_push(fake, save, gstack, repo):
    fake("cli").set(repo=str(repo))
    save()
    commit_all(repo)
    config.put(f"brain_trust_policy@{digest('postgresql://127.0.0.1:1/brain', 8)}", "shared")
    entry = save(PRIVATE)["entry"]
    assert gstack("outbox", "approve", entry).status == 3
    assert gstack("outbox", "approve", entry).status == 0


def test_a_private_plan_waits_while_a_live_server_hides_the_repository(fake, save, repo):
    brain = fake("stdio", "new")
    brain.set(sources={"default": str(repo)})
    brain.hold_lock()
    assert state_of(save(PRIVATE)) == LOCKED
    assert not (repo / FILE).exists()


def test_a_tracked_file_is_no_danger_without_a_remote(repo):
    (repo / "a.md").write_text("x")
    commit_all(repo)
    git("remote", "remove", "origin", cwd=repo)
    assert ignoring.keep_out(repo / "a.md") == ""


def test_a_rule_that_overrides_ours_is_a_danger(repo):
    (repo / ".gitignore").write_text("!*.md\n")
    assert "has a remote" in ignoring.keep_out(repo / "a.md")


def test_a_repository_that_git_cannot_read_is_a_danger(repo):
    shutil.rmtree(repo / ".git")
    (repo / ".git").write_text("gitdir: gone")
    assert "could not be told" in ignoring.keep_out(repo / "a.md")


@pytest.mark.parametrize("is_repository_yet", [True, False])
def test_only_that_file_is_ignored_and_no_list_is_committed(tmp_path, is_repository_yet):
    if is_repository_yet:
        git("init", "-q", tmp_path)
        (tmp_path / ".git" / "info").mkdir(exist_ok=True)
        (tmp_path / ".git" / "info" / "exclude").write_text("*.log")
    folder = tmp_path / "brain [a]"
    for name in ("*.md", "知识.md"):
        assert ignoring.keep_out(folder / name) == ""
    folder.mkdir(exist_ok=True)
    for name in ("*.md", "知识.md", "b.md"):
        (folder / name).write_text("x")
    git("init", "-q", tmp_path)
    assert commit_all(tmp_path) == ["brain [a]/b.md"]


@pytest.mark.periodic
def test_a_hardened_gbrain_commits_no_private_plan(real, save, repo):
    brain = real()
    git("config", "user.name", "Test", cwd=repo)
    git("config", "user.email", "test@example.com", cwd=repo)
    brain.run("sources", "add", "notes", "--path", str(repo), "--force")
    brain.run("sources", "harden", "notes", "--no-cron", "--no-verify", check=False)
    assert state_of(save(PRIVATE, "--source", "notes", feature="Salaries")) == VERIFIED
    assert state_of(save(PLAN, "--source", "notes")) == VERIFIED
    assert state_of(save(PRIVATE, "--source", "notes")) == HELD_FOR_TRUST
    history = git("log", "--patch", cwd=repo)
    assert "token bucket" in history
    assert "salaries" not in history
    assert "Ann" not in history
