"""What users stored with gstack 0.1.0 opens whole."""

import pytest

from test.conftest import git
from test.released import V1, lay_down_v1


@pytest.fixture(autouse=True, params=["moved", "in place"])
def released(home, monkeypatch, request):
    if request.param == "moved":
        request.getfixturevalue("usual_folders")
    lay_down_v1(home)
    monkeypatch.chdir(home / "shop")


@pytest.mark.parametrize(
    ("folder", "slug", "words"),
    [
        ("shop", "eng-reviews/rate-limits", "one token bucket"),
        ("shop", "ceo-plans/pricing", "€40"),
        ("shop", "ceo-plans/salaries", "Raise the bands"),
        ("shop", "decisions/use-postgres", "one Postgres database"),
        ("shop", "entities/renee-example", "Renée Example"),
        ("clinic", "eng-reviews/rate-limits-clinic", "appointment reminders"),
        ("scratch", "office-hours/offline-mode", "Queue edits"),
        ("notes", "reading/queues", "bounded queue"),
    ],
)
def test_a_page_is_read_where_it_was_saved(gstack, home, monkeypatch, folder, slug, words):
    monkeypatch.chdir(home / folder)
    assert words in gstack("get", slug).out


def test_the_repositories_are_those_that_the_store_knows():
    assert git("rev-parse", "HEAD") in (V1 / "store.sql").read_text("utf-8")


def test_the_index_finds_a_page(gstack):
    assert "eng-reviews/rate-limits" in gstack("search", "bucket").out


def test_the_history_is_kept(gstack):
    assert "60 requests a minute" in gstack("get", "eng-reviews/rate-limits", "--history").out


def test_the_outbox_is_kept(gstack):
    statuses = {entry["slug"]: entry["status"] for entry in gstack("outbox", "list", "--json").json}
    assert statuses == {"eng-reviews/webhooks": "held", "eng-reviews/invoices": "deferred"}


def test_the_bets_are_kept(gstack):
    assert "Under 1% of keys" in gstack("bets", "list").out


def test_what_was_installed_can_be_uninstalled(gstack, home):
    assert gstack("uninstall").status == 0
    assert not (home / ".claude/skills/plan-eng-review").exists()
    assert not (home / ".claude/settings.json").exists()


def test_an_upgrade_can_be_undone(gstack, home):
    assert gstack("upgrade", home / "forks", "--undo").status == 0
    assert "Stand beside the kettle" in (home / "forks/brew/SKILL.md").read_text()
