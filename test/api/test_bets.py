import json
from pathlib import Path

import pytest

from gstack import config, settings_copy
from gstack.delivery import takes
from gstack.store import db
from gstack.workspace.connections import Connections
from test.conftest import git
from test.fakes.fixtures import PLAN
from test.recall.repository import write


@pytest.fixture
def bet(gstack):
    def add(claim="Ships by June | really", *flags, skill="office-hours", due="2030-01-01"):
        return gstack(
            "bets", "add", claim, "--skill", skill, "--due", due, "--json", "--timeout", 120, *flags
        ).json

    return add


def test_scores_set_hits_against_confidence(bet, gstack):
    made = [bet("A"), bet("B"), bet("C", "--weight", 0.6, skill="retro"), bet("D"), bet("Open")]
    for one, outcome in zip(made, ("correct", "incorrect", "partial", "unresolvable"), strict=False):
        assert gstack("bets", "resolve", one["id"], outcome).status == 0
    assert [tuple(row.values()) for row in gstack("bets", "score", "--json").json] == [
        ("office-hours", 2, 0.5, 0.9, 0.41),
        ("retro", 1, 0.5, 0.6, 0.01),
        ("all", 3, 0.5, 0.8, 0.2767),
    ]
    assert gstack("bets", "resolve", made[0]["id"], "incorrect").status == 1


def test_due_bets_of_this_project_come_up(bet, gstack, project):
    project("blog")
    bet("Theirs", due="2020-01-01")
    project("shop")
    bet("Overdue", due="2020-01-01")
    bet("Later", due="2999-01-01")
    assert [one["claim"] for one in gstack("bets", "list", "--due", "--json").json] == ["Overdue"]
    printed = gstack("context", "anything").out
    assert "Overdue" in printed
    assert "Later" not in printed
    assert "Theirs" not in printed


def test_bad_bets_are_refused(bet):
    assert "0 to 1" in bet("A", "--weight", 70)["error"]
    assert "0 to 1" in bet("A", "--weight", "nan")["error"]
    assert "--due" in bet("A", due="next June")["error"]
    assert "credential" in bet("AKIA" + "Q3ZR7T2M5KWX8BN4")["error"]


def test_no_brain_is_called_unless_writeback_is_on(bet, fake):
    brain = fake("http")
    assert (bet()["writeback"]) is None
    assert brain.calls() == []


@pytest.mark.parametrize("folder", [True, False])
@pytest.mark.parametrize("kind", ["stand-in", pytest.param("real", marks=pytest.mark.periodic)])
def test_a_bet_becomes_one_take_or_a_fenced_block(bet, gstack, save, fake, real, tmp_path, kind, folder):
    brain = real() if kind == "real" else fake()
    if folder:
        brain.run("config", "set", "sync.repo_path", str(tmp_path)) if kind == "real" else brain.set(
            repo=str(tmp_path)
        )
    config.put("brain_calibration_writeback", "on")
    first = bet()
    save(PLAN, skill="office-hours")
    assert bet()["id"] == first["id"]
    assert (first["writeback"]) == ("take" if folder else "page")
    assert gstack("bets", "resolve", first["id"], "correct", "--json").json["writeback"] == first["writeback"]
    takes = [
        (t["kind"], t["weight"], t["resolved_quality"])
        for t in brain.call("takes_list", page_slug=first["slug"])
    ]
    assert takes == ([("bet", pytest.approx(0.9), "correct")] if folder else [])
    text = brain.page(first["slug"])["text"]
    assert '```yaml\nkind: "bet"' in text
    assert ('outcome: "correct"' in text) == (not folder)


def test_a_bet_waits_for_a_brain_that_is_down(bet, gstack, fake, monkeypatch):
    brain = fake("http", "new")
    monkeypatch.setenv("BRAIN_CALIBRATION_WRITEBACK", "true")
    brain.fault("takes_list", 1, http=503)
    made = bet()
    assert made["writeback"] == "waiting"
    gstack("outbox", "flush")
    assert gstack("bets", "list", "--json").json[0]["writeback"] == "take"
    assert len(brain.call("takes_list", page_slug=f"bets/{made['id']}")) == 1


@pytest.fixture
def waiting_bet(bet, fake, project):
    """A stand-in that works again, and the id of a bet that waits for it, made in the project `shop`."""
    project("shop")
    brain = fake("http", "new")
    config.put("brain_calibration_writeback", "on")
    brain.fault("get_page", http=503)
    made = bet()
    assert made["writeback"] == "waiting"
    brain.mend()
    return brain, made["id"]


def run_sql_before(monkeypatch, owner, name, statement):
    """Change the store as another command would, each time that this function is about to run."""
    original = getattr(owner, name)

    def interrupted(*arguments):
        with db.opened() as store:
            store.db.execute(statement)
        return original(*arguments)

    monkeypatch.setattr(owner, name, interrupted)


RESOLVE = "UPDATE bets SET outcome = 'correct', waiting = 1"


def test_a_flush_sends_a_resolution_made_while_it_waited_for_the_lock(waiting_bet, gstack, monkeypatch):
    brain, bet_id = waiting_bet
    run_sql_before(monkeypatch, Connections, "lock_brain", RESOLVE)
    assert gstack("outbox", "flush").status == 0
    (listed,) = gstack("bets", "list", "--json").json
    assert listed["outcome"] == "correct"
    assert listed["writeback"] == "take"
    (take,) = brain.call("takes_list", page_slug=f"bets/{bet_id}")
    assert take["resolved_quality"] == "correct"


def test_a_resolution_made_during_the_write_is_kept_and_still_waits(waiting_bet, gstack, monkeypatch):
    brain, bet_id = waiting_bet
    run_sql_before(monkeypatch, takes, "copy_to_brain", RESOLVE)
    gstack("outbox", "flush")
    (listed,) = gstack("bets", "list", "--json").json
    assert listed["outcome"] == "correct"
    assert listed["writeback"] == "waiting"
    assert gstack("outbox", "flush").status == 0
    (take,) = brain.call("takes_list", page_slug=f"bets/{bet_id}")
    assert take["resolved_quality"] == "correct"


def test_a_bet_that_is_forgotten_while_a_flush_waits_is_not_sent(waiting_bet, gstack, monkeypatch):
    brain, _ = waiting_bet
    run_sql_before(monkeypatch, Connections, "lock_brain", "DELETE FROM bets")
    assert gstack("outbox", "flush").status == 0
    assert brain.slugs() == []


@pytest.mark.parametrize("denied", ["shop", "store"])
def test_a_denial_under_either_name_of_a_renamed_remote_stops_a_bet(waiting_bet, gstack, project, denied):
    brain, bet_id = waiting_bet
    git("remote", "set-url", "origin", "https://example.com/acme/store.git", cwd=project("shop"))
    settings_copy.policy_path().write_text(json.dumps({f"example.com/acme/{denied}": "deny"}))
    project("blog")
    gstack("outbox", "flush")
    assert gstack("bets", "resolve", bet_id, "correct", "--json").json["writeback"] == "waiting"
    assert brain.slugs() == []


def test_a_bet_waits_while_git_fails_in_its_folder(waiting_bet, gstack, project):
    brain, bet_id = waiting_bet
    settings = project("shop") / ".git" / "config"
    sound = settings.read_text()
    settings.write_text("[broken")
    project("blog")
    assert "Until git works there" in gstack("outbox", "flush").out
    assert brain.slugs() == []
    settings.write_text(sound)
    assert gstack("outbox", "flush").status == 0
    assert brain.slugs() == [f"default:bets/{bet_id}"]


def test_a_bet_is_sent_after_its_folder_is_gone(waiting_bet, gstack, project, home):
    brain, bet_id = waiting_bet
    project("blog")
    (home / "shop").rename(home / "moved")
    assert gstack("outbox", "flush").status == 0
    assert brain.slugs() == [f"default:bets/{bet_id}"]


@pytest.mark.parametrize("route", ["stdio", "cli", "http"])
def test_a_take_is_committed_by_one_timeline_entry_for_each_step(bet, gstack, fake, tmp_path, route):
    brain = fake(route)
    brain.set(repo=str(tmp_path))
    config.put("brain_calibration_writeback", "on")
    for _ in range(2):
        made = bet()
        assert brain.uncommitted() == []
    for _ in range(2):
        gstack("bets", "resolve", made["id"], "partial")
        assert brain.uncommitted() == []
    assert brain.events(made["slug"]) == ["The bet was made.", "The bet was resolved as partial."]


def test_a_bet_waits_until_its_take_is_committed(bet, gstack, fake, tmp_path):
    brain = fake("http")
    brain.set(repo=str(tmp_path))
    config.put("brain_calibration_writeback", "on")
    brain.fault("add_timeline_entry", 1, http=503)
    assert bet()["writeback"] == "waiting"
    assert brain.uncommitted() != []
    assert gstack("outbox", "flush").status == 0
    assert brain.uncommitted() == []


@pytest.mark.parametrize(("generation", "form"), [("old", "page"), ("new", "take")])
def test_a_bet_gets_no_timeline_entry_where_none_is_needed(bet, fake, generation, form):
    brain = fake("http", generation)
    config.put("brain_calibration_writeback", "on")
    made = bet()
    assert made["writeback"] == form
    assert brain.events(made["slug"]) == []


@pytest.mark.parametrize("outcome", ["correct", "incorrect", "partial", "unresolvable"])
@pytest.mark.parametrize("claim", ["Under 1% of keys meet the limit", "Under 1% of API keys hit the limit"])
def test_resolving_names_the_edit_that_settles_the_prediction_in_status(bet, gstack, project, claim, outcome):
    project("shop")
    path = "docs/plans/limits.md"
    plan = (
        "---\ntags: [api]\n---\n# Limits\n\n## Predictions\n\n- Nobody complains. Due 2020-01-31.\n"
        "- Under 1% of **keys** meet the limit. Due 2020-01-31, chance 0.7."
    )
    write({path: plan, "docs/plans/other.md": plan.replace("Limits", "Other")})
    id = bet(claim, "--feature", "Limits", due="2020-01-31")["id"]
    assert gstack("bets", "resolve", id, outcome).out == (
        f"Bet {id}: {outcome}. Add `Outcome: {outcome}` to the prediction at {path}:9, "
        "so that `gstack status` knows too.\n"
    )
    assert Path(path).read_text() == plan

    write({path: f"{plan} Outcome: {outcome}"})
    (feature,) = gstack("status", "limits", "--json").json["features"]
    assert feature["predictions_due"] == [{"claim": "Nobody complains. Due 2020-01-31.", "due": "2020-01-31"}]
    assert gstack("bets", "resolve", id, outcome, "--json").json["notes"] == []
