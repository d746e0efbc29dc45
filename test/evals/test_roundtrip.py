import contextlib
import json
import shutil
import sqlite3

import pytest

from gstack import catalog
from gstack.evals import agent, roundtrip, witnesses
from gstack.evals.sandbox import Sandbox

SLUG = "eng-reviews/webhook-retries"


def failing(witness, summary):
    return [
        name
        for name, ok in roundtrip.check(witness, catalog.find("plan-eng-review"), summary).items()
        if not ok
    ]


def followed(folder, brain):
    sandbox, skill = Sandbox(folder, brain), catalog.find("plan-eng-review")
    roundtrip.prepare(sandbox, [skill])
    return sandbox, roundtrip.follow(sandbox, skill)


def test_all_five_pass_and_the_users_home_is_untouched(gstack, home, monkeypatch):
    monkeypatch.setenv("GSTACK_HOME", str(home / "mine"))
    monkeypatch.setenv("GBRAIN_SOURCE", "mine")
    result = gstack("eval", "--json")
    assert (result.status, result.json["brain"], len(result.json["skills"])) == (0, "builtin", 5)
    assert sorted(path.name for path in home.rglob("*")) == ["bin", "project"]


def test_each_check_can_fail(tmp_path):
    sandbox, summary = followed(tmp_path, "builtin")
    witness, store = witnesses.Builtin(sandbox), tmp_path / ".gstack" / "store.sqlite"
    shutil.copy(store, tmp_path / "good")
    damage = {
        "title": f"UPDATE pages SET title = 'Webhook retries' WHERE slug = '{SLUG}'",
        "tags": f"UPDATE pages SET tags = '[]' WHERE slug = '{SLUG}'",
        "text": "UPDATE pages SET body = replace(body, 'nproc', '2')",
        "search": f"UPDATE pages SET brain = 'another' WHERE slug = '{SLUG}'",
        "source": f"UPDATE pages SET source = 'team' WHERE slug = '{SLUG}'",
        "stubs": "UPDATE pages SET tags = '[]' WHERE slug = 'entities/jurgen-beispiel'",
        "edges": "DELETE FROM links WHERE target = (SELECT max(target) FROM links)",
        "bet": "UPDATE bets SET weight = 0.9",
    }
    assert (failing(witness, summary), failing(witness, summary.replace("1 page", "0 pages"))) == (
        [],
        ["summary"],
    )
    for check, statement in damage.items():
        shutil.copy(tmp_path / "good", store)
        with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as db:
            db.execute(statement)
        assert failing(witness, summary) == [check]
    assert {*damage, "summary"} == set(roundtrip.CHECKS)


def test_a_skill_whose_command_is_wrong_fails_the_eval(gstack, monkeypatch):
    commands = agent.commands
    monkeypatch.setattr(agent, "commands", lambda text: commands(text.replace("--person", "--human")))
    result = gstack("eval", "--skill", "office-hours")
    assert (result.status, "FAIL" in result.out, "--human" in result.out) == (1, True, True)


@pytest.mark.periodic
def test_all_five_pass_on_a_real_gbrain(gstack, real_program):
    real_program("gbrain")
    result = gstack("eval", "--json")
    assert (result.status, result.json["brain"]) == (0, "gbrain"), result.out


@pytest.mark.periodic
def test_gbrains_own_answers_can_fail_the_checks(tmp_path, real_program):
    real_program("gbrain")
    sandbox, summary = followed(tmp_path, "gbrain")
    witness = witnesses.Gbrain(sandbox)
    sandbox.must("gbrain", "call", "remove_link", json.dumps({"from": SLUG, "to": agent.RELATED}))
    assert failing(witness, summary) == ["edges"]
    for slug in (SLUG, "entities/jurgen-beispiel"):
        sandbox.must("gbrain", "delete", slug)
    assert failing(witness, summary) == ["title", "tags", "text", "search", "source", "stubs", "edges"]
