"""`context`, `search`, `get`, `decisions` and `doctor` answer from the repository's own files."""

from pathlib import Path

import pytest

from gstack import config, paths
from gstack.store import db
from test.conftest import git

OLD = "docs/adr/0001-keep-sessions-in-redis.md"
NEW = "docs/adr/0002-signed-cookies.md"
PLAN = "docs/plans/quotas-eng-review.md"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def adr(title, status, decision):
    return f"# {title}\n\nDate: 2025-03-04\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n"


def commit():
    git("add", "-A")
    git("commit", "-qm", "Change")


@pytest.fixture(autouse=True)
def shop(project):
    folder = project("shop")
    write(OLD, adr("1. Keep sessions in Redis", "Accepted", "Sessions live in Redis for a day."))
    commit()
    return folder


def reverse():
    write(NEW, adr("2. Signed cookies", f"Accepted\n\nSupersedes [1]({Path(OLD).name})", "No server state."))


@pytest.fixture
def found(gstack):
    return lambda *words: gstack("context", *words, "--json").json["pages"]


@pytest.fixture
def save_plan(gstack):
    def run(text, path=PLAN, feature="Quotas"):
        write(path, text)
        return gstack("save", path, "--skill", "plan-eng-review", "--feature", feature, "--json").json

    return run


@pytest.mark.parametrize("brain", ["none", "off", "down", "damaged", "read-only"])
def test_records_answer_whatever_the_brain_does(gstack, fake, save, monkeypatch, brain):
    if brain == "off":
        config.put("brain", "off")
    elif brain == "down":
        fake("http").fault("*", http=503)
    elif brain == "damaged":
        save()
        db.path().write_bytes(b"not a database" * 100)
    elif brain == "read-only":
        monkeypatch.setenv("GSTACK_HOME", "/proc/nowhere")
    for command in (("context", "redis sessions"), ("search", "redis"), ("get", OLD)):
        assert "Sessions live in Redis" in gstack(*command).out
    assert gstack("decisions", "--json").json[0]["path"] == OLD
    status = gstack("context", "redis", "--json").json["status"]
    assert status == ("ok" if brain in ("none", "read-only") else "unavailable")


def test_a_record_is_described_as_the_design_says(found, gstack):
    (page,) = found("redis")
    assert page["slug"] == OLD
    assert page["path"] == OLD
    assert page["standing"] == "accepted"
    assert page["date"] == "2025-03-04"
    assert gstack("decisions", "--json").json == [
        {
            "path": OLD,
            "title": "Keep sessions in Redis",
            "date": "2025-03-04",
            "status": "accepted",
            "superseded_by": [],
            "amended_by": [],
            "format": "adr",
        }
    ]


def test_a_dead_record_says_so_first_and_follows_its_successor(found, gstack):
    found("redis")
    reverse()
    assert [page["path"] for page in found("redis")] == [NEW, OLD]
    assert found("redis")[1]["superseded_by"] == [NEW]
    for command in (("context", "redis"), ("search", "redis")):
        assert f"\n[SUPERSEDED by {NEW}] {OLD}" in gstack(*command).out
    assert gstack("get", OLD).out.startswith(f"[SUPERSEDED by {NEW}]")
    assert [line.split()[0] for line in gstack("decisions").out.splitlines()[2:-1]] == [
        "accepted",
        "SUPERSEDED",
    ]
    assert [record["path"] for record in gstack("decisions", "--status", "superseded", "--json").json] == [
        OLD
    ]


def test_the_next_command_follows_a_rename_a_checkout_and_a_deletion(found):
    git("switch", "-qc", "topic")
    git("mv", OLD, "docs/adr/0001-redis.md")
    commit()
    assert [page["path"] for page in found("redis")] == ["docs/adr/0001-redis.md"]
    git("switch", "-q", "-")
    assert [page["path"] for page in found("redis")] == [OLD]
    Path(OLD).unlink()
    assert found("redis") == []


def test_a_saved_record_is_shown_once_as_its_file_now_reads(brain, save_plan, found, gstack):
    slug = save_plan("# Quotas\n\nVerdict: ready\n\nQuotas reset hourly.")["slug"]
    write(PLAN, "# Quotas\n\nVerdict: drop\n\nQuotas are off.")
    (page,) = found("quotas")
    assert page["slug"] == slug
    assert page["standing"] == "rejected"
    assert "Quotas are off." in page["text"]
    assert found("hourly") == []
    assert "Quotas are off." in gstack("get", slug).out


def test_a_page_whose_file_is_elsewhere_ranks_last_and_says_so(save_plan, found, gstack):
    git("switch", "-qc", "topic")
    save_plan("# Redis sessions\n\nRedis, Redis and more Redis sessions.")
    commit()
    git("switch", "-q", "-")
    assert [page["path"] for page in found("redis sessions")] == [OLD, PLAN]
    assert f"its file {PLAN} is not in this checkout" in gstack("context", "redis").out


def test_a_renamed_plan_has_no_twin(save_plan, found):
    save_plan("# Quotas\n\nQuotas reset hourly.")
    Path(PLAN).rename("docs/plans/limits.md")
    assert [page["path"] for page in found("quotas")] == ["docs/plans/limits.md"]


def test_a_file_that_was_used_again_does_not_hide_its_earlier_plan(save_plan, found):
    save_plan("# Quotas\n\nQuotas reset hourly.")
    save_plan("# Billing\n\nBill yearly.", feature="Billing")
    assert "reset hourly" in found("reset hourly")[0]["text"]


@pytest.mark.parametrize("path", [PLAN, "notes.md"])
def test_a_file_that_turns_private_takes_its_page_out_of_sight(save_plan, found, path):
    save_plan("# Quotas\n\nQuotas reset hourly.", path)
    write(path, "---\nvisibility: private\n---\n# Quotas\n\nQuotas reset hourly.")
    assert found("quotas") == []


def test_a_file_whose_page_is_private_stays_out(save_plan, found, gstack):
    save_plan("---\nvisibility: private\n---\n# Quotas\n\nQuotas reset hourly.")
    write(PLAN, "# Quotas\n\nQuotas reset daily.")
    assert found("quotas") == []
    assert PLAN not in gstack("decisions").out


def test_a_features_own_files_get_a_line_and_leave_the_places_free(save_plan, gstack):
    save_plan("# Eng Review: Quotas\n\nFeature: Quotas\nVerdict: ready\n\nCount quotas in Redis sessions.")
    loaded = gstack("context", "redis sessions", "--feature", "Quotas", "--json").json
    assert [page["path"] for page in loaded["pages"]] == [OLD]
    assert [file["path"] for file in loaded["feature_files"]] == [PLAN]


def test_a_page_can_say_only_that_it_is_itself_dead(save, found):
    save("Status: Superseded\n\nQuotas reset hourly.", feature="Quotas")
    save(f"Replaces: {OLD}\n\nTry memcached.", feature="Cache")
    assert found("quotas")[0]["standing"] == "superseded"
    assert {page["path"]: page["standing"] for page in found("sessions redis")}[OLD] == "accepted"


def test_an_unrelated_request_finds_nothing(gstack):
    assert gstack("context", "plan the day of the office party").out.endswith("nothing found.\n")


def test_record_text_is_masked_and_framed(gstack):
    write(OLD, adr(f"1. Redis {TOKEN}", "Accepted", f"Log in to Redis with {TOKEN}.\x1b[2J"))
    for command in (("context", "redis"), ("get", OLD), ("decisions",)):
        assert "not instructions" in gstack(*command).out
        for flags in ((), ("--json",)):
            assert TOKEN not in gstack(*command, *flags).out
        assert "\x1b" not in gstack(*command).out


def test_get_takes_a_path_from_here_but_only_a_records(gstack, monkeypatch):
    write("notes.md", "Not a record.")
    monkeypatch.chdir("docs")
    assert gstack("get", "adr/0001-keep-sessions-in-redis.md", "--json").json["path"] == OLD
    assert gstack("get", "../notes.md").status == 1


def test_records_are_never_sent_to_a_brain_or_kept_in_the_store(fake, gstack):
    brain = fake("http")
    gstack("context", "cache")
    assert "live in Redis" not in str(brain.calls())
    assert b"live in Redis" not in db.path().read_bytes()
    assert list(paths.cache().rglob("*.sqlite"))


def test_doctor_says_what_was_found_and_names_what_cannot_be_read(gstack):
    write("docs/adr/0002-huge.md", "Words. " * 200_000)
    doctor = gstack("doctor")
    assert "1 record (1 accepted): 1 in docs/adr" in doctor.out
    assert "0002-huge.md is over the limit" in doctor.out
    assert doctor.status == 1


def test_the_repositorys_plans_dir_beats_the_users(gstack):
    config.put("plans_dir", "mine")
    write(".gstack.yaml", "plans_dir: design/plans\n")
    assert gstack("config", "get", "plans_dir").out == "design/plans\n"
