import contextlib
import dataclasses
import shutil
import socket
import sqlite3
from urllib.parse import urlsplit

import pytest

from gstack import catalog
from gstack.evals import agent, brains, checks, roundtrip, samples, server, witnesses
from gstack.evals.checks import Check
from gstack.evals.sandbox import Sandbox

SKILL = catalog.shipped()["plan-eng-review"]
SLUG = "eng-reviews/webhook-retries"
PERSON = "entities/jurgen-beispiel"
WRONG_ANSWERS = {
    Check.CONTEXT: ("context", samples.EARLIER_PAGE, "notes/another"),
    Check.QUOTED: ("check", "fixed five seconds", "while"),
    Check.REPLACED: ("decisions", '"superseded"', '"accepted"'),
    Check.SUMMARY: ("save", "back 1 page", "back 0 pages"),
}
DAMAGE = {
    Check.TITLE: f"UPDATE pages SET title = 'Webhook retries' WHERE slug = '{SLUG}'",
    Check.TAGS: f"UPDATE pages SET tags = '[]' WHERE slug = '{SLUG}'",
    Check.TEXT: "UPDATE pages SET body = replace(body, 'nproc', '2')",
    Check.SEARCH: f"UPDATE pages SET brain = 'another' WHERE slug = '{SLUG}'",
    Check.SOURCE: f"UPDATE pages SET source = 'team' WHERE slug = '{SLUG}'",
    Check.STUBS: f"UPDATE pages SET tags = '[]' WHERE slug = '{PERSON}'",
    Check.EDGES: "DELETE FROM links WHERE target = (SELECT max(target) FROM links)",
    Check.BET: "UPDATE bets SET weight = 0.9",
}


def failing(witness, transcript):
    return [check for check, passed in checks.run(witness, SKILL, transcript).items() if not passed]


def followed(folder, brain):
    sandbox = Sandbox(folder)
    roundtrip.prepare(sandbox, brains.choose(brain, sandbox), [SKILL])
    return sandbox, roundtrip.follow(sandbox, SKILL)


def change_the_rendered_text(monkeypatch, old, new):
    follow = agent.follow
    monkeypatch.setattr(
        agent, "follow", lambda sandbox, skill, text: follow(sandbox, skill, text.replace(old, new))
    )


def test_every_skill_passes_and_the_users_home_is_untouched(gstack, home, monkeypatch):
    monkeypatch.setenv("GSTACK_HOME", str(home / "mine"))
    monkeypatch.setenv("GBRAIN_SOURCE", "mine")
    result = gstack("eval", "--json")
    assert result.status == 0, result.out
    assert result.json["brain"] == "builtin"
    assert [row["skill"] for row in result.json["skills"]] == list(catalog.shipped())
    assert f"Following office-hours (1 of {len(catalog.shipped())})" in result.err
    assert sorted(path.name for path in home.rglob("*")) == ["bin", "project"]


def test_each_check_can_fail(tmp_path):
    sandbox, transcript = followed(tmp_path, "builtin")
    witness = witnesses.BuiltinWitness(sandbox)
    assert failing(witness, transcript) == []
    for check, (field, old, new) in WRONG_ANSWERS.items():
        wrong = dataclasses.replace(transcript, **{field: getattr(transcript, field).replace(old, new)})
        assert failing(witness, wrong) == [check]

    store = tmp_path / ".gstack" / "store.sqlite"
    shutil.copy(store, tmp_path / "good")
    for check, statement in DAMAGE.items():
        shutil.copy(tmp_path / "good", store)
        with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
            database.execute(statement)
        assert failing(witness, transcript) == [check]
    assert {*DAMAGE, *WRONG_ANSWERS} == set(Check)


def test_a_skill_whose_command_is_wrong_fails_the_eval(gstack, monkeypatch):
    change_the_rendered_text(monkeypatch, "--person", "--human")
    result = gstack("eval", "--skill", "office-hours")
    assert result.status == 1
    assert "FAIL" in result.out
    assert "--human" in result.out


def test_a_header_that_gstack_cannot_read_fails_the_eval(gstack, monkeypatch):
    change_the_rendered_text(monkeypatch, "- Replaces:", "- Undoes:")
    result = gstack("eval", "--skill", "plan-eng-review")
    assert "Failed: plan-eng-review (replaced)." in result.err


def test_a_gbrain_that_is_asked_for_and_missing_is_named(gstack):
    result = gstack("eval", "--brain", "gbrain")
    assert result.status == 1
    assert result.err == "gbrain is not on PATH. Install it, or give --brain builtin.\n"


@pytest.mark.periodic
def test_every_skill_passes_on_a_real_gbrain(gstack, real_program):
    real_program("gbrain")
    result = gstack("eval", "--json")
    assert result.status == 0, result.out
    assert result.json["brain"] == "gbrain"


@pytest.mark.periodic
def test_gbrains_own_answers_can_fail_the_checks(tmp_path, real_program):
    real_program("gbrain")
    sandbox, transcript = followed(tmp_path, "gbrain")
    with server.running(sandbox) as serving:
        witness = witnesses.GbrainWitness(serving)
        assert failing(witness, transcript) == []
        assert witness.bet_weights("A claim that nobody made") == []
        for start, end in [(SLUG, samples.EARLIER_PAGE), (PERSON, SLUG)]:
            edge = {"from": start, "to": end}
            serving.call("remove_link", **edge)
            assert failing(witness, transcript) == [Check.EDGES]
            serving.call("add_link", **edge)
            assert failing(witness, transcript) == []
        for slug in (SLUG, PERSON):
            serving.call("delete_page", slug=slug)
        assert failing(witness, transcript) == ["title", "tags", "text", "search", "source", "stubs", "edges"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(serving.url).port))
