"""`.gstack.yaml` can change only what a stranger may."""

import pytest

from gstack import config, repository_settings


def load(folder, text):
    folder.write(".gstack.yaml", text)
    return repository_settings.load(folder.root)


def test_its_plans_dir_beats_the_users(folder):
    config.put("plans_dir", "mine")
    assert load(folder, "plans_dir: ./design/plans/\n").plans_dir == "design/plans"


def test_the_users_keep_plans_beats_its(folder):
    assert load(folder, "keep_plans: off\n").keep_plans == "off"
    config.put("keep_plans", "brain")
    assert load(folder, "keep_plans: repo\n").keep_plans == "brain"


@pytest.mark.parametrize(
    "value", ["../x", "/tmp", "~/x", ".git/hooks", "a/.claude", ".", "out/x", "hidden", '"a`id`"', "[a, b]"]
)
def test_plans_dir_stays_inside_and_out_of_dot_folders(folder, home, value):
    (folder.root / "out").symlink_to(home)
    (folder.root / "hidden").symlink_to(".github")
    settings = load(folder, f"plans_dir: {value}\nkeep_plans: repo\n")
    assert settings.plans_dir == "docs/plans"
    assert "plans_dir is ignored" in settings.problems[0]
    assert settings.keep_plans == "repo"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("brain_url: https://example.com\n", "brain_url is ignored"),
        ("keep_plans: always\n", "one of brain, repo, off"),
        ("records: {a: b}\n", "list of globs"),
        ("records: ['*a*a*a*a*a*a*a*b']\n", "wildcards"),
        ("records: [\n", "not valid YAML"),
        ("- a\n", "not a mapping"),
        pytest.param("#" * 64_001, "over the limit", id="huge"),
    ],
)
def test_what_is_not_allowed_is_reported_and_changes_nothing(folder, text, cause):
    default = repository_settings.load(folder.root)
    assert load(folder, text)._replace(problems=()) == default
    assert cause in folder.problems()[".gstack.yaml"]


def test_a_link_is_not_followed(folder, home):
    (home / "elsewhere.yaml").write_text("plans_dir: elsewhere\n")
    (folder.root / ".gstack.yaml").symlink_to(home / "elsewhere.yaml")
    assert repository_settings.load(folder.root).plans_dir == "docs/plans"
