"""Which event is which moment of plan mode. docs/plan-mode.md has the same as a table."""

from gstack.hooks import (
    approvals,
    background,
    conversations,
    governed,
    planning,
    replies,
    skill_edits,
    transcripts,
    turn_end,
)
from gstack.hooks.consent import agreed_to_plans
from gstack.hooks.conversations import Conversation
from gstack.hooks.events import CLAUDE, Event
from gstack.hooks.replies import Reply


def answer(event: Event, *, plans: bool) -> Reply:
    """Do what an event calls for, and return the reply. `plans` says that the user has agreed to all of it."""
    if not event.has_plan_mode or (event.ends_turn and not plans and not agreed_to_plans(event)):
        return turn_end.remind(event) if event.ends_turn else {}

    with conversations.opened(event) as conversation:
        warnings = approvals.save_any(event, conversation)
        reply = replies.with_warnings(_at_moment(event, conversation), warnings)
    return skill_edits.keep(event, reply)


def _at_moment(event: Event, conversation: Conversation) -> Reply:
    if event.ends_turn:
        return _at_end_of_turn(event, conversation)
    if event.name == "SessionStart":
        _at_start(event, conversation)
        return {}
    return _during_turn(event, conversation) if conversation.is_kept else {}


def _at_start(event: Event, conversation: Conversation) -> None:
    if event.text("source") in ("compact", "clear"):
        conversation.forget_what_was_told()  # So has the model
    if conversation.is_kept and not governed.is_prepared(event.root):
        background.start(event.root)


def _during_turn(event: Event, conversation: Conversation) -> Reply:
    if event.name in ("PreToolUse", "PostToolUse") and (files := event.touched_files()):
        return governed.mention(event, conversation, files)
    if event.name == "UserPromptSubmit":
        background.renew_table(event.root)  # Since the last turn, a record may have been written anywhere
        if _is_request_for_plan(event):
            return planning.advise(event, conversation, event.text("prompt"))
    if event.name == "PostToolUse" and event.tool == "EnterPlanMode":
        return planning.advise(event, conversation, transcripts.claude_request(event.transcript))
    if event.name == "PreToolUse" and event.tool == "ExitPlanMode" and not event.agent:
        conversation.draft = event.path_in_tree(event.text("tool_input", "planFilePath"))
        planning.note_draft(event, conversation)
        return planning.check(event, conversation, event.text("tool_input", "plan"))
    return {}


def _is_request_for_plan(event: Event) -> bool:
    prompt = event.text("prompt").strip()
    if not prompt or prompt.startswith(transcripts.NOTIFICATION):
        return False
    if event.host == CLAUDE:
        return event.text("permission_mode") == "plan"
    return transcripts.codex_is_planning(event.transcript, event.text("turn_id"))


def _at_end_of_turn(event: Event, conversation: Conversation) -> Reply:
    if event.host != CLAUDE and conversation.is_kept and not event.fields.get("stop_hook_active"):
        plan = transcripts.codex_plan_of(event.transcript, event.text("turn_id"))
        if reply := planning.check(event, conversation, plan):
            return reply
    return turn_end.remind(event, conversation)
