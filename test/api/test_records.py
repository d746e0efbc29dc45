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


def test_a_file_whose_page_is_private_stays_hidden_when_the_store_is_damaged(gstack, save_plan):
    save_plan("---\nvisibility: private\n---\n# Quotas\n\nWe buy Zanzibar.\n")
    write(PLAN, "# Quotas\n\nWe buy Zanzibar.\n")
    db.path().write_bytes(b"not a database" * 100)
    assert "We buy" not in gstack("context", "zanzibar").out
    assert [record["path"] for record in gstack("decisions", "--json").json] == [OLD]


def test_a_forgotten_page_leaves_no_trace_beside_the_store(gstack, save_plan):
    slug = save_plan("---\nvisibility: private\n---\n# Quotas\n")["slug"]
    gstack("forget", slug, "--yes")
    assert [file for file in db.path().parent.glob("*.*") if PLAN.encode() in file.read_bytes()] == []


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


@pytest.mark.parametrize(
    "then", ["moved", "moved and committed", "left on its branch", "seen from elsewhere"]
)
def test_a_file_that_turns_private_keeps_its_page_out_of_sight(save_plan, found, project, then):
    text = "# Quotas\n\n" + "".join(f"Quotas of tier {tier} reset hourly.\n" for tier in range(9))
    git("switch", "-qc", "topic")
    save_plan(text)
    commit()
    path = PLAN
    if then.startswith("moved"):
        path = "docs/plans/limits.md"
        git("mv", PLAN, path)
    write(path, f"---\nvisibility: private\n---\n{text}")
    if then != "moved":
        commit()
    if then == "left on its branch":
        git("switch", "-q", "-")
    if then == "seen from elsewhere":
        project("blog")
    assert found("quotas", "--all-projects") == []


def test_a_page_is_dead_once_its_file_is_archived(save_plan, gstack):
    slug = save_plan(Path(OLD).read_text(), OLD, feature="Logins")["slug"]
    Path("docs/adr/archive").mkdir()
    git("mv", OLD, "docs/adr/archive")
    commit()
    assert gstack("get", slug, "--json").json["standing"] == "retired"


@pytest.mark.parametrize(
    "request_", ["redis valkey", "replace redis with valkey", "move sessions to dynamodb"]
)
def test_a_request_to_replace_something_finds_the_record_that_bears_its_name(found, request_):
    for number in range(2, 21):
        write(f"docs/adr/{number:04}-topic.md", f"# Topic {number}\n\nStatus: accepted\n")
    assert [page["path"] for page in found(request_)] == [OLD]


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


def test_a_file_named_after_the_feature_is_its_own(gstack):
    write("docs/plans/webhook-retries.md", "# Retry webhooks\n")
    loaded = gstack("context", "webhooks", "--feature", "Webhook retries", "--json").json
    assert [file["path"] for file in loaded["feature_files"]] == ["docs/plans/webhook-retries.md"]


def test_the_history_of_a_superseded_plan_says_so_first(save_plan, gstack):
    slug = save_plan(Path(OLD).read_text(), OLD)["slug"]
    reverse()
    assert gstack("get", slug, "--history").out.startswith(f"[SUPERSEDED by {NEW}]")


def test_a_page_can_say_only_that_it_is_itself_dead(save, found):
    save("Status: Superseded\n\nQuotas reset hourly.", feature="Quotas")
    save(f"Replaces: {OLD}\n\nTry memcached.", feature="Cache")
    assert found("quotas")[0]["standing"] == "superseded"
    assert {page["path"]: page["standing"] for page in found("sessions redis")}[OLD] == "accepted"


def test_a_titles_verb_is_no_subject(found):
    for number in range(2, 21):
        write(f"docs/adr/{number:04}-topic.md", f"# Topic {number}\n\nStatus: accepted\n")
    assert found("keep it simple and small") == []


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


@pytest.fixture
def imported(gstack):
    gstack("import", OLD)
    return "imported/0001-keep-sessions-in-redis"


def test_deleting_a_superseded_record_does_not_revive_its_page(imported, found, gstack):
    reverse()
    Path(OLD).unlink()
    successor, page = found("sessions redis")
    assert successor["path"] == NEW
    assert page["standing"] == "superseded"
    assert page["superseded_by"] == [NEW]
    assert gstack("get", imported).out.startswith(f"[SUPERSEDED by {NEW}]")


def test_a_proposal_does_not_end_the_page_of_a_deleted_record(imported, found):
    write(NEW, adr("2. Signed cookies", f"Proposed\n\nSupersedes [1]({Path(OLD).name})", "No server state."))
    Path(OLD).unlink()
    assert {page["path"]: page["standing"] for page in found("sessions redis")}[OLD] is None


def test_the_page_of_a_record_that_was_moved_and_ended_is_dead_too(imported, found):
    Path(OLD).unlink()
    write(
        f"docs/adr/old/{Path(OLD).name}", adr("1. Keep sessions in Redis", "Deprecated", "Sessions in Redis.")
    )
    assert [page["standing"] for page in found("sessions redis")] == ["retired", "retired"]


def test_get_says_that_a_pages_file_is_gone(imported, gstack):
    Path(OLD).unlink()
    assert f"Its file {OLD} is not in this checkout." in gstack("get", imported).err
    assert gstack("get", imported, "--json").json["note"] == "Its file is not in this checkout."


def test_what_amends_a_record_is_named_last_and_by_get(imported, gstack):
    write(PLAN, f"# Quotas\n\nVerdict: ready\nAmends: {OLD}\n")
    assert f"(accepted, {OLD}, 2025-03-04, amended by {PLAN})" in gstack("context", "sessions").out
    assert f"amended by {PLAN}" in gstack("get", OLD).err
    assert gstack("get", OLD, "--json").json["amended_by"] == [PLAN]


def test_get_says_why_a_record_cannot_be_read(gstack):
    write(NEW, "word " * 300_000)
    assert "over the limit" in gstack("get", NEW).err


def test_get_takes_a_path_whose_tilde_the_shell_expanded(gstack, home):
    design = home / ".gstack/projects/acme-shop/me-main-design-20260102-101010.md"
    write(design, "# Design: Gift cards\n\nStatus: APPROVED\n")
    assert gstack("get", str(design), "--json").json["standing"] == "accepted"


def test_a_file_belongs_to_the_feature_that_it_was_saved_as(save_plan, gstack):
    save_plan("# Counting\n\nCount quotas in Redis sessions.")
    loaded = gstack("context", "redis sessions", "--feature", "Quotas", "--json").json
    assert [file["path"] for file in loaded["feature_files"]] == [PLAN]
    assert [page["path"] for page in loaded["pages"]] == [OLD]


def test_a_features_file_is_printed_ahead_of_the_record_that_it_replaced(gstack):
    write(PLAN, f"# Eng Review: Quotas\n\nFeature: Quotas\nVerdict: ready\nReplaces: {OLD}\n")
    printed = gstack("context", "redis sessions", "--feature", "Quotas").out
    assert printed.index(f"- {PLAN}") < printed.index("[SUPERSEDED")


def test_a_features_dead_file_comes_after_its_successor(gstack):
    write(PLAN, "# Eng Review: Quotas\n\nFeature: Quotas\nVerdict: ready\n")
    write(NEW, adr("2. No limits", f"Accepted\n\nSupersedes {PLAN}", "Nothing is counted."))
    loaded = gstack("context", "quotas", "--feature", "Quotas", "--json").json
    assert [file["path"] for file in loaded["feature_files"]] == [NEW, PLAN]


@pytest.mark.parametrize("budget", ["30", "50"])
def test_a_budget_with_no_room_does_not_read_as_nothing_found(gstack, budget):
    assert gstack("context", "redis sessions", "--budget", budget, "--json").json["left_out"] == 1
    config.put("brain", "off")
    assert "nothing found" not in gstack("context", "redis sessions", "--budget", budget).out


def test_faults_in_the_settings_file_count_as_one_file_and_get_their_own_remedy(gstack):
    write(".gstack.yaml", "brain: gbrain\nurl: nowhere\n")
    assert "1 file could not be read" in gstack("decisions").err
    assert "list it under records_exclude" not in gstack("doctor").out


@pytest.mark.parametrize("words", ["Wałęsa".encode("cp1250"), "Zoë’s".encode() + b" caf\xe9"])
def test_a_record_in_a_doubtful_encoding_still_counts(gstack, words):
    path = "docs/adr/0099-use-files.md"
    head = f"# Use files\r\n\r\nStatus: Accepted\r\nSupersedes: {OLD}\r\n\r\nAsk "
    Path(path).write_bytes(head.encode() + words + b" first.\r\n")
    assert OLD in gstack("decisions", "--status", "superseded").out
    assert f"\nAsk {words.decode(errors='replace')} first.\n" in gstack("get", path).out
    assert f"{path}, line 6: the byte" in gstack("doctor").out


@pytest.mark.parametrize("wish", ["visibility: “private”", "private:\xa0true", "private: true — for now"])
def test_a_record_in_a_doubtful_encoding_stays_private(gstack, wish):
    text = f"# Close Lisbon\n\nStatus: Accepted\n{wish}\n\nAsk Wałęsa.\n"
    Path("docs/adr/0099-lisbon.md").write_bytes(text.encode("cp1250"))
    assert "lisbon" not in gstack("decisions").out.lower()
    assert "lisbon" not in gstack("doctor").out.lower()


def test_context_says_that_a_record_could_not_be_read(gstack):
    assert "could not be read" not in gstack("context", "redis sessions").out
    write("docs/adr/0099-use-files.md", "\0\1")
    assert "1 file could not be read: `gstack doctor` names them." in gstack("context", "redis sessions").out


def test_doctor_names_a_page_that_a_guess_left_out(gstack):
    write("docs/adr/onboarding.md", "# Onboarding\n\nRead these first.\n")
    out = gstack("doctor").out
    assert "left out by a guess: docs/adr/onboarding.md." in out
    assert "under `records` in .gstack.yaml" in out


def test_a_missing_git_is_named_as_the_cause(gstack, monkeypatch):
    monkeypatch.setenv("PATH", "")
    listed = gstack("decisions")
    assert OLD in listed.out
    assert "git is not on PATH" in listed.err
    assert "could not be read" not in listed.err
    assert "records_exclude" not in gstack("doctor").out
