import pytest

from gstack import config
from test.fakes.fixtures import PLAN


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
    assert ("Overdue" in printed, "Later" in printed, "Theirs" in printed) == (True, False, False)


def test_bad_bets_are_refused(bet):
    assert "0 to 1" in bet("A", "--weight", 70)["error"]
    assert "0 to 1" in bet("A", "--weight", "nan")["error"]
    assert "--due" in bet("A", due="next June")["error"]
    assert "credential" in bet("AKIA" + "Q3ZR7T2M5KWX8BN4")["error"]


def test_no_brain_is_called_unless_writeback_is_on(bet, fake):
    brain = fake("http")
    assert (bet()["writeback"], brain.calls()) == (None, [])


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
    assert (bet()["id"], first["writeback"]) == (first["id"], "take" if folder else "page")
    assert gstack("bets", "resolve", first["id"], "correct", "--json").json["writeback"] == first["writeback"]
    takes = [
        (t["kind"], t["weight"], t["resolved_quality"])
        for t in brain.call("takes_list", page_slug=first["slug"])
    ]
    assert takes == ([("bet", pytest.approx(0.9), "correct")] if folder else [])
    text = brain.page(first["slug"])["text"]
    assert ('```yaml\nkind: "bet"' in text, 'outcome: "correct"' in text) == (True, not folder)


def test_a_bet_waits_for_a_brain_that_is_down(bet, gstack, fake, monkeypatch):
    brain = fake("http", "new")
    monkeypatch.setenv("BRAIN_CALIBRATION_WRITEBACK", "true")
    brain.fault("takes_list", 1, http=503)
    made = bet()
    assert made["writeback"] == "waiting"
    gstack("outbox", "flush")
    assert gstack("bets", "list", "--json").json[0]["writeback"] == "take"
    assert len(brain.call("takes_list", page_slug=f"bets/{made['id']}")) == 1
