"""The kinds of repository, and the ways in which they name their versions."""

from itertools import pairwise

import pytest

from gstack.install.forks import versions
from gstack.install.forks.repository import without_credentials
from test.conftest import git
from test.install.forks.conftest import BREW, BREW_2, BREW_3, Forks, Upstream, bannered, mine, snapshot


def test_versions_compare_as_numbers():
    names = ["0.2.0.1", "v0.9", "0.10.0", "0.31.1.1-fixwave", "0.100.0", "v1"]
    assert all(versions.parse(older) < versions.parse(newer) for older, newer in pairwise(names))
    assert versions.parse("v0.10") == versions.parse("0.10.0.0") != versions.parse("0.1")
    assert [versions.parse(name) for name in ("latest-stable", "1234567", "")] == [None] * 3


@pytest.mark.parametrize("name", ["0.12", "v0.12.0.0", "0.12.0-fixwave", "latest-stable", "HEAD~2"])
def test_ways_to_name_the_target(forks, upstream, name):
    commit = upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0-fixwave", tag="latest-stable")
    upstream.commit({"skills/brew/SKILL.md": BREW_3})
    upstream.commit({}, "0.13.0")
    forks.put(BREW)
    assert forks.run("--to", name, "--write", "--json").json["commit"] == commit
    assert forks.text() == bannered(BREW_2, "v0.12.0-fixwave")


def test_a_version_that_a_revert_repeats(forks, upstream):
    for version in ("0.11.0", "0.10.0"):
        upstream.commit({}, version)
    again = upstream.commit({}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    forks.put(bannered(mine(BREW), "v0.11.0"))
    assert forks.run("--to", "0.11.0", "--json").json["commit"] == again
    forks.run("--write")
    assert forks.text() == bannered(mine(BREW_2), "v0.12.0")


def test_a_tag_marks_the_release_even_after_the_commit_that_set_the_version(forks, upstream):
    upstream.commit({}, "0.12.0")
    tagged = upstream.commit({"skills/brew/SKILL.md": BREW_2}, tag="v0.12.0")
    forks.put(BREW)
    assert forks.run("--to", "0.12.0", "--json").json["commit"] == tagged


def test_a_merged_branch_counts_and_an_unmerged_one_can_be_the_target(forks, upstream):
    git("checkout", "--quiet", "-b", "next", cwd=upstream.path)
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_3}, "0.13.0")
    git("checkout", "--quiet", "-", cwd=upstream.path)
    git("merge", "--no-ff", "--no-edit", "next~1", cwd=upstream.path)
    forks.put(BREW)
    forks.run("--write")
    assert forks.text() == bannered(BREW_2, "v0.12.0")
    forks.run("--write", "--to", "next")
    assert forks.text() == bannered(BREW_3, "v0.13.0")


@pytest.mark.parametrize("prefix", ["gbrain-v", "gbrain@", "@team/gbrain@", "gbrain/v", "GBrain_"])
def test_tags_that_carry_upstreams_name_are_its_versions(home, prefix):
    upstream = Upstream(home / "gbrain")
    upstream.commit({"brew/SKILL.md": BREW}, tag="v1.0.0")
    upstream.commit({"brew/SKILL.md": BREW_2}, tag=f"{prefix}2.0.0")
    upstream.commit({"brew/SKILL.md": BREW_3}, tag=f"{prefix}3.0.0")
    forks = Forks(upstream)
    forks.put(bannered(mine(BREW_2), "v2.0.0"))
    forks.run("--write")
    assert forks.text() == bannered(mine(BREW_3), "v3.0.0")


def test_the_tags_of_another_package_are_not_upstreams_versions(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0", tag="cli-v7.0.0")
    forks.put(BREW)
    assert "no version, tag or commit" in forks.run("--to", "7.0.0").err
    forks.run("--to", "cli-v7.0.0", "--write")
    assert forks.text() == bannered(BREW_2, "v0.12.0")


def test_any_name_in_the_tags_will_do_if_there_is_no_other_numbering(home):
    upstream = Upstream(home / "gbrain")
    upstream.commit({"brew/SKILL.md": BREW}, tag="release-1.0")
    upstream.commit({"brew/SKILL.md": BREW_2}, tag="release-1.1")
    forks = Forks(upstream)
    forks.put(BREW)
    forks.run("--from", "1.0", "--write")
    assert forks.text() == bannered(BREW_2, "v1.1")


def test_a_base_is_named_by_the_release_that_had_its_text(home):
    upstream = Upstream(home / "gbrain")
    upstream.commit({"brew/SKILL.md": BREW})
    released = upstream.commit({}, tag="v1.0.0")
    upstream.commit({"brew/SKILL.md": BREW.replace("offer milk", "offer lemon")}, tag="v2.0.0")
    forks = Forks(upstream)
    forks.put(mine(BREW))
    fork = forks.one()
    assert fork["from"] == "1.0.0"
    assert fork["from_commit"] == released


def test_an_upstream_with_only_tags_and_commits(home):
    upstream = Upstream(home / "tea pack")
    upstream.commit({"brew/SKILL.md": BREW}, tag="v1.0.0")
    upstream.commit({"brew/SKILL.md": BREW_2}, tag="2.0")
    newest = upstream.commit({"brew/SKILL.md": BREW_3})
    forks = Forks(upstream)
    forks.put(mine(BREW))
    assert forks.run("--write", "--to", "v2.0.0", "--json").json["steps"] == []
    assert forks.text() == bannered(mine(BREW_2), "v2.0").replace("gbrain", "tea-pack")
    forks.run("--write")
    assert forks.text() == bannered(mine(BREW_3), newest[:12]).replace("gbrain", "tea-pack")
    forks.put(None, "brew/.SKILL.md.upstream.json")
    fork = forks.one()
    assert fork["status"] == "current"
    assert fork["found_by"] == "banner"
    assert fork["from_commit"] == newest


def test_a_bare_mirror_that_lacks_a_large_file(forks, upstream, gstack, home):
    package = {"package.json": '{"name": "@tea/gbrain"}'}
    upstream.commit({"skills/brew/SKILL.md": BREW_2, "large.bin": b"\0" * 99} | package, "0.12.0")
    git("clone", "--quiet", "--bare", upstream.path, home / "repo")
    blob = git("rev-parse", "HEAD:large.bin", cwd=upstream.path)
    (home / "repo/objects" / blob[:2] / blob[2:]).unlink()
    before = snapshot(home / "repo")
    forks.put(BREW)
    assert gstack("upgrade", forks.path, "--upstream", (home / "repo").as_uri(), "--write").status == 0
    assert forks.text() == bannered(BREW_2, "v0.12.0")
    assert snapshot(home / "repo") == before


def test_a_url_is_fetched_afresh_and_its_token_is_neither_kept_nor_shown(forks, upstream, gstack, home):
    url = "https://me:hunter2@127.0.0.1/gbrain.git"
    git("config", "--global", f"url.{upstream.path}.insteadOf", url)
    forks.put(BREW)
    assert gstack("upgrade", forks.path, "--upstream", url, "--check").status == 0
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    shown = [gstack("upgrade", forks.path, "--upstream", url, *flag) for flag in ([], ["--write"])]
    assert forks.text() == bannered(BREW_2, "v0.12.0")
    assert "hunter2" not in f"{shown}{snapshot(home / '.gstack')}"


def test_only_credentials_are_cut_from_an_address():
    assert without_credentials("https://token@example.com/a") == "https://example.com/a"
    assert without_credentials("ssh://git@example.com/a") == "ssh://git@example.com/a"


def test_the_variables_of_a_git_hook_do_not_redirect_it(forks, released, monkeypatch, home):
    git("init", "--quiet")
    monkeypatch.setenv("GIT_DIR", str(home / "project/.git"))
    forks.put(BREW)
    assert forks.one()["status"] == "behind"


def test_a_checkout_inside_the_folder_is_not_a_fork(forks, released, gstack, upstream, home):
    forks.put(BREW)
    result = gstack("upgrade", home, "--upstream", upstream.path, "--json")
    assert [fork["name"] for fork in result.json["forks"]] == ["project/skills/brew"]


@pytest.mark.parametrize(
    ("address", "cause"),
    [("nowhere", "neither a folder nor"), ("bin", "not a git repository"), ("gbrain/skills", "top folder")],
)
def test_what_is_not_a_repository_is_named(forks, gstack, home, address, cause):
    result = gstack("upgrade", forks.path, "--upstream", home / address)
    assert result.status == 1
    assert result.err.count("\n") == 1
    assert cause in result.err


def test_without_git(forks, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install git" in forks.run().err


@pytest.mark.parametrize("fork", [bannered(mine(BREW), "v0.10.0"), mine(BREW)], ids=["banner", "none"])
def test_a_shallow_clone_never_passes_an_old_fork_as_current(forks, upstream, released, home, fork):
    git("clone", "--depth", "1", f"file://{upstream.path}", home / "shallow/gbrain")
    upstream.path = home / "shallow/gbrain"
    forks.put(fork)
    done = forks.run("--write")
    assert done.status == 1
    assert "git fetch --unshallow" in done.out
    assert snapshot(forks.path) == {"brew": False, "brew/SKILL.md": fork.encode()}
    git("fetch", "--unshallow", cwd=upstream.path)
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(mine(BREW_3), "v0.14.0.1")


def test_a_banner_from_before_all_history_needs_a_named_base(forks, released):
    forks.put(bannered(mine(BREW), "v0.9.0"))
    assert forks.one()["status"] == "error"
    assert forks.one("--from", "0.10.0")["status"] == "behind"


def test_nothing_is_written_through_a_link_into_the_checkout(forks, upstream):
    shared = ["skills/conventions/tone.md", "skills/brew/references/leaves.md"]
    old = upstream.commit(dict.fromkeys(shared, BREW), "0.11.0")
    upstream.commit(dict.fromkeys([*shared, "skills/brew/SKILL.md"], BREW_2), tag="v0.12.0")
    git("checkout", old, cwd=upstream.path)
    forks.put(bannered(mine(BREW), "v0.11.0"))
    for name in ("conventions", "brew/references"):
        (forks.path / name).symlink_to(upstream.path / "skills" / name)
    assert forks.one("--to", "v0.12.0", "--write")["status"] == "upgraded"
    assert git("status", "--porcelain", cwd=upstream.path) == ""


def test_a_path_that_cannot_be_followed_is_no_traceback(forks, released, gstack):
    forks.put(mine(BREW))
    (forks.path / "loop").mkdir()
    (forks.path / "loop/SKILL.md").symlink_to("SKILL.md")
    assert forks.one()["status"] == "behind"
    assert "Cannot follow the path ~gbrian" in gstack("upgrade", forks.path, "--upstream", "~gbrian").err
