"""An approved plan is kept, by every way of approving, and once."""

import json
from pathlib import Path

import pytest

from gstack import config
from gstack.api import approval_spool
from test.hooks.conftest import PLAN, SLUG, Host, codex_lines, recorded, slugs, text_of
from test.recall.repository import write

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
FILE = Path("docs/plans/move-orders-to-postgres.md")


def carry_plan(claude):
    claude.write(recorded("claude-transcript-clear-excerpt.jsonl").strip())


def test_claude_plain(claude):
    assert claude.send("post-exit-plan") == {}
    assert "This replaces the earlier decision to use SQLite." in text_of()


def test_claude_edited(claude):
    claude.send("post-exit-plan-edited")
    assert "3. Keep a backup." in text_of()


@pytest.mark.parametrize("event", ["stop", "pre-read", "post-read", "user-prompt-default"])
def test_claude_clearing_context(claude, event):
    claude.send("session-start-clear")
    assert slugs() == []
    carry_plan(claude)
    claude.send(event)
    assert "Migrate the orders table." in text_of()


def test_a_half_written_entry_is_read_once_it_is_whole(claude):
    entry = recorded("claude-transcript-clear-excerpt.jsonl")
    claude.transcript.write_text(entry[:-200])
    claude.send("stop")
    claude.transcript.write_text(entry)
    claude.send("stop")
    assert slugs() == [SLUG]


def test_a_carried_plan_that_was_forgotten_stays_so(claude, gstack):
    carry_plan(claude)
    claude.send("stop")
    assert gstack("forget", SLUG, "--yes").status == 0
    claude.send("stop")
    assert slugs() == []


def test_the_released_hook_saves_no_plan(claude, install):
    install("claude", ["Stop"])
    carry_plan(claude)
    claude.send("stop")
    assert slugs() == []


def test_codex_plain_takes_the_last_plan(codex):
    codex.write(*codex_lines())
    assert codex.send("user-prompt-approve") == {}
    assert "This replaces the earlier decision" in text_of()


def test_codex_replayed_late_takes_the_plan_that_was_approved_then(codex):
    later = [line.replace("30f2", "9999").replace("Postgres", "Oracle") for line in codex_lines()[:2]]
    codex.write(*codex_lines(), *later)
    codex.send("user-prompt-approve")
    assert slugs() == [SLUG]


def test_codex_clearing_context(codex):
    prompt = codex.event("user-prompt-approve-clear")["prompt"]
    codex.send("user-prompt-approve-clear")
    assert slugs() == []
    write({prompt.split()[5]: PLAN})
    codex.send("user-prompt-approve-clear")
    assert slugs() == [SLUG]


def test_a_plan_that_claude_only_presented_is_not_saved(claude):
    for event in ("pre-write-plan-file", "pre-exit-plan", "pre-exit-plan", "permission-exit-plan", "stop"):
        claude.send(event)
    claude.write({"type": "user", "toolUseResult": {"planContent": PLAN}})
    claude.send("session-end-clear")
    assert slugs() == []


def test_a_plan_that_codex_left_behind_is_not_saved(codex):
    lines = codex_lines()
    codex.write(*lines[:-1], lines[-1].replace("43a7", "0000"), lines[-1])
    codex.send("stop-plan")
    codex.send("user-prompt-approve", prompt="No. Do not implement the plan.")
    codex.send("user-prompt-approve")
    assert slugs() == []


def test_a_subagents_plan_is_not_the_users(claude):
    claude.send("post-exit-plan", tool_response={"plan": PLAN, "isAgent": True})
    claude.approve(agent_id="a1")
    assert slugs() == []


@pytest.mark.parametrize(
    ("plan", "slug"),
    [
        ("# Plan: Retry webhooks\n\nText.\n", "plans/retry-webhooks"),
        ("# Plan\n\n## Context\n\n1. Retry **failed** webhooks.\n", "plans/retry-failed-webhooks"),
        ("---\nnot: [frontmatter\n---\nRetry webhooks\r\n", "plans/"),
        ("# Plan\n\n1.\n", "plans/untitled-"),
        ("# Émoji 🚀 \ud83d\0 plan\n\nText.\n", "plans/emoji"),
    ],
    ids=["kind", "empty heading", "rule", "no words", "odd signs"],
)
def test_every_plan_gets_a_feature(claude, plan, slug):
    claude.approve(plan)
    (saved,) = slugs()
    assert saved.startswith(slug)


def test_a_plan_replaces_only_its_own_conversations_page(claude):
    claude.approve()
    claude.approve(f"{PLAN}3. Second thoughts.\n", tool_use_id="second")
    assert slugs() == [SLUG]
    Host("claude", "other").approve(f"{PLAN}3. Another view.\n")
    assert len(slugs()) == 2
    assert "Second thoughts" in text_of()


def test_going_back_to_an_earlier_text_is_saved_but_a_late_replay_is_not(claude):
    claude.approve()
    claude.approve(f"{PLAN}3. Second thoughts.\n", tool_use_id="second")
    claude.approve()
    assert "Second thoughts" in text_of()
    claude.approve(tool_use_id="third")
    assert "Second thoughts" not in text_of()


def test_a_plan_that_a_skill_saved_is_not_doubled(claude, save):
    save(PLAN + "\n\n", feature="Orders")
    claude.approve()
    assert slugs() == ["eng-reviews/orders"]


def test_a_held_plan_is_mentioned_once(claude):
    assert claude.send("stop") == {}
    claude.approve(f"{PLAN}\nUse {TOKEN}.\n")
    reply = claude.send("stop")
    assert list(reply) == ["systemMessage"]
    assert f"{SLUG} is held" in reply["systemMessage"]
    assert TOKEN not in reply["systemMessage"]
    assert claude.send("stop") == {}


def test_another_project_does_not_hear_of_it(claude, project):
    claude.approve(f"{PLAN}\nUse {TOKEN}.\n")
    assert claude.send("stop", cwd=str(project("other"))) == {}


def test_a_plan_waits_in_the_outbox_while_the_brain_is_down(claude, fake, gstack):
    brain = fake()
    brain.hold_lock()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gstack.api.approved_plans.SECONDS_DETACHED", 2)
        claude.approve()
    assert SLUG in gstack("outbox", "list").out


@pytest.mark.parametrize("where", ["user", "repository"])
def test_keep_plans_off(claude, home, where):
    if where == "user":
        config.put("keep_plans", "off")
    else:
        write({".gstack.yaml": "keep_plans: off\n"})
    claude.approve()
    assert [
        file for file in (home / ".gstack").rglob("*") if file.is_file() and b"Migrate" in file.read_bytes()
    ] == []


def test_by_default_nothing_is_written_in_the_repository(claude):
    claude.approve()
    assert not FILE.parent.exists()


@pytest.fixture
def in_repo(claude):
    write({".gstack.yaml": "keep_plans: repo\n"})
    return claude


def found(gstack):
    pages = gstack("search", "migrate engine orders", "--json").json["pages"]
    return [page["path"] for page in pages if "Move orders" in page["title"]]


def test_repo_writes_the_file_and_a_search_finds_one_plan(in_repo, gstack):
    in_repo.approve()
    assert FILE.read_text() == PLAN
    assert slugs() == [SLUG]
    assert found(gstack) == [str(FILE)]


def test_repo_needs_no_brain(in_repo):
    config.put("brain", "off")
    in_repo.approve()
    Host("claude", "other").approve()
    assert list(FILE.parent.iterdir()) == [FILE]


def test_repo_overwrites_no_file_and_follows_no_link(in_repo, home):
    write({FILE: "Mine.\n"})
    FILE.with_stem(f"{FILE.stem}-2").symlink_to(home / "outside.md")
    in_repo.approve()
    assert FILE.read_text() == "Mine.\n"
    assert not (home / "outside.md").exists()
    assert FILE.with_stem(f"{FILE.stem}-3").read_text() == PLAN


@pytest.mark.parametrize(
    "plan",
    [
        f"{PLAN}\nUse {TOKEN}.\n",
        f"---\nvisibility: private\n---\n{PLAN}",
        PLAN.replace("\n\n", "\n\nConfidential\n\n"),
    ],
    ids=["credential", "frontmatter", "word"],
)
def test_repo_writes_nothing_private(in_repo, plan):
    in_repo.approve(plan)
    assert not FILE.parent.exists()


def test_repo_writes_no_later_version_of_a_private_page(in_repo):
    in_repo.approve(f"---\nvisibility: private\n---\n{PLAN}")
    in_repo.approve(f"{PLAN}3. More.\n")
    assert not FILE.parent.exists()


@pytest.mark.parametrize("target", ["../outside", ".github"])
def test_repo_is_not_led_out_of_its_place(in_repo, target):
    Path(target).mkdir()
    FILE.parent.symlink_to(Path(target).resolve())
    in_repo.approve()
    assert list(Path(target).iterdir()) == []
    assert slugs() == [SLUG]


def test_a_draft_among_the_records_is_the_plans_file(in_repo, gstack):
    draft = Path("docs/plans/calm-otter.md")
    write({draft: PLAN})
    in_repo.approve(file=str(draft.absolute()))
    assert list(draft.parent.iterdir()) == [draft]
    assert found(gstack) == [str(draft)]


def test_a_draft_is_not_taken_for_a_skills_unsaved_plan(claude, gstack):
    gstack("context", "limits", "--skill", "plan-eng-review")
    write({"docs/plans/calm-otter.md": PLAN})
    claude.write({"type": "assistant", "slug": "calm-otter"})
    assert claude.send("stop") == {}
    assert claude.send("stop") == {}
    write({"docs/plans/limits.md": "# Limits\n\nText.\n"})
    reason = claude.send("stop")["reason"]
    assert "limits.md" in reason
    assert "calm-otter" not in reason


def test_an_approval_does_not_end_a_skills_run(claude, gstack):
    assert claude.send("stop") == {}
    gstack("context", "limits", "--skill", "plan-eng-review")
    write({"docs/plans/limits.md": "# Limits\n\nText.\n"})
    claude.approve()
    assert "--skill plan-eng-review" in json.dumps(claude.send("stop"))


@pytest.mark.parametrize("event", ["stop", "pre-exit-plan"])
def test_summary_does_not_list_a_draft_as_unsaved(claude, gstack, event):
    gstack("context", "limits", "--skill", "plan-eng-review")
    write({"docs/plans/calm-otter.md": PLAN, "docs/plans/limits.md": "# Limits\n\nText.\n"})
    claude.write({"type": "assistant", "slug": "calm-otter"})
    draft = Path("docs/plans/calm-otter.md").absolute()
    claude.send(event, tool_input={"plan": PLAN, "planFilePath": str(draft)})
    summary = gstack("summary").out
    assert "limits.md" in summary
    assert "calm-otter" not in summary


@pytest.mark.parametrize("unclear", ["keep_plans: false\n", "keep_plans: off\nrecords: [\n"])
@pytest.mark.parametrize(("mended", "saved"), [("off", []), ("brain", [SLUG])])
def test_a_plan_waits_while_the_teams_choice_is_unclear(claude, unclear, mended, saved):
    write({".gstack.yaml": unclear})
    assert ".gstack.yaml" in claude.approve()["systemMessage"]
    assert claude.approve() == {}
    claude.send("stop")
    assert slugs() == []
    write({".gstack.yaml": f"keep_plans: {mended}\n"})
    claude.send("stop")
    assert slugs() == saved


@pytest.mark.parametrize("settings", ["records: [\n", "colour: red\n"])
def test_other_faults_in_the_teams_settings_keep_no_plan_back(claude, settings):
    write({".gstack.yaml": settings})
    assert claude.approve() == {}
    assert slugs() == [SLUG]


def test_the_user_is_told_of_a_plan_that_cannot_be_stored(claude):
    write({approval_spool.folder(): "A file in the way."})
    assert "the approved plan is not saved" in claude.approve()["systemMessage"]


def test_the_user_is_told_of_a_plan_that_is_too_large(claude):
    assert "size limit" in claude.approve("word " * 1_000_001)["systemMessage"]
    assert slugs() == []
