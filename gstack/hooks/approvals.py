"""Recognising each way in which a user approves a plan. A rejection has no event, so it is never seen."""

import re
from typing import NamedTuple

from gstack.hooks import background, notes, transcripts
from gstack.hooks.conversations import Conversation
from gstack.hooks.events import CLAUDE, Event

_CODEX_APPROVAL = "Implement the plan."
_CODEX_APPROVAL_IN_FILE = r"Read the approved plan at (.+/approved-plan\.md) and implement it\."


class _Approved(NamedTuple):
    occasion: str  # The host's id of the tool call, entry or turn
    text: str


def save_any(event: Event, conversation: Conversation) -> list[str]:
    """Keep the plans that an event shows to be approved, each once. Return a warning for each that was not."""
    warnings = []
    found = _in_claude(event, conversation) if event.host == CLAUDE else _in_codex(event)
    for occasion, text in found:
        name = notes.checksum(f"{occasion}\n{text}")
        if not text.strip() or conversation.has_approval(name):
            continue

        from gstack.api import approved_plans
        from gstack.api.approval_spool import Approval

        approval = Approval(event.conversation, occasion, str(event.folder), text, conversation.draft)
        try:
            if approved_plans.keep(approval):
                background.start(event.root)
        except approved_plans.NotSaved as error:
            from gstack.hooks import wording

            # Without a note, a plan in the transcript is found again at every event. Once a turn is enough.
            is_approved_now = occasion in (event.text("tool_use_id"), event.text("turn_id"))
            if conversation.is_kept or is_approved_now or event.ends_turn:
                warnings.append(wording.not_saved(str(error)))
        conversation.add_approval(name)
    return warnings


def _in_claude(event: Event, conversation: Conversation) -> list[_Approved]:
    if event.agent:  # A subagent's plan goes to the main agent, and not to the user
        return []
    found = []
    length = transcripts.whole_lines(event.transcript)
    start = conversation.transcript_read if conversation.transcript_read <= length else 0
    if carried := transcripts.claude_carried_plan(event.transcript, start):
        found.append(_Approved(*carried))
    conversation.transcript_read = length

    response = event.fields.get("tool_response")
    is_approval = event.name == "PostToolUse" and event.tool == "ExitPlanMode"
    if is_approval and isinstance(response, dict) and not response.get("isAgent"):
        conversation.draft = event.path_in_tree(event.text("tool_response", "filePath"))
        found.append(_Approved(event.text("tool_use_id"), event.text("tool_response", "plan")))
    return found


def _in_codex(event: Event) -> list[_Approved]:
    if event.name != "UserPromptSubmit":
        return []
    prompt, turn = event.text("prompt").strip(), event.text("turn_id")
    if prompt == _CODEX_APPROVAL and not transcripts.codex_is_planning(event.transcript, turn):
        return [_Approved(turn, transcripts.codex_plan_before(event.transcript, turn))]
    named = re.fullmatch(_CODEX_APPROVAL_IN_FILE, prompt)
    if named and (event.folder / named[1]).is_file():
        from gstack import files

        return [_Approved(turn, files.read_text(event.folder / named[1]))]
    return []
