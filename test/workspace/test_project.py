"""Naming the project, so that its policy is never missed."""

import json
import shutil
from pathlib import Path

import pytest

from gstack import paths
from test.conftest import USER_PATH, git
from test.fakes.fixtures import PLAN, SLUG


def deny(name):
    (paths.make_settings() / "gbrain-repo-policy.json").write_text(json.dumps({name: "deny"}))


@pytest.fixture(params=["another owner", "bad config", "no git"])
def failing_git(request, project, monkeypatch):
    """Enters a repository in which git fails, and gives a function that mends it."""
    project("shop")
    settings = Path(".git/config")
    sound = settings.read_text()
    with monkeypatch.context() as patch:
        if request.param == "another owner":
            patch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        elif request.param == "bad config":
            settings.write_text("[core")
        else:
            patch.setenv("PATH", "/nowhere")

        def mend():
            patch.undo()
            settings.write_text(sound)

        yield mend


def test_while_git_fails_a_plan_waits_and_then_goes_to_its_own_project(fake, failing_git, save, gstack):
    brain = fake("http")
    result = save()
    assert result["status"] == "deferred"
    assert "git failed in" in result["stderr"]
    assert gstack("context", "bucket", "--json").json["status"] == "unavailable"
    assert gstack("outbox", "flush").status == 4
    assert "git failed in" in gstack("doctor").out
    assert brain.calls() == []
    failing_git()
    assert gstack("outbox", "flush").status == 0
    assert brain.page(SLUG)["frontmatter"]["gstack"]["project"] == "example.com/acme/shop"


def test_a_plan_that_waited_for_git_still_obeys_the_policy(fake, failing_git, save, gstack):
    brain = fake("http")
    deny("example.com/acme/shop")
    save()
    failing_git()
    assert "deny" in gstack("outbox", "flush").err
    assert brain.calls() == []


@pytest.mark.parametrize("denied", ["example.com/acme/shop", "work/acme/shop"])
@pytest.mark.parametrize("alias", ["insteadOf", "ssh"])
def test_a_policy_holds_under_either_name_of_a_remote(project, save, home, alias, denied):
    project("shop")
    git("remote", "set-url", "origin", "work:acme/shop.git")
    if alias == "insteadOf":
        git("config", "--global", "url.https://example.com/.insteadOf", "work:")
    else:
        (home / "bin/ssh").symlink_to(
            shutil.which("ssh", path=USER_PATH) or pytest.skip("ssh is not on PATH")
        )
        (home / ".ssh").mkdir()
        (home / ".ssh/config").write_text("Host work\n  HostName example.com\n")
    assert save(PLAN)["project"] == "example.com/acme/shop"
    deny(denied)
    assert save(PLAN)["status"] == "skipped"
