"""Bringing decisions to a plan: when it is asked for, and before it is shown."""

import contextlib

from gstack.hooks import notes, replies, transcripts
from gstack.hooks.conversations import Conversation
from gstack.hooks.events import CLAUDE, Event
from gstack.hooks.replies import Reply

_OVERVIEW = "#overview"


def advise(event: Event, conversation: Conversation, request: str) -> Reply:
    """Add the decisions that bear on a request and have not been shown. Without a request, add their titles."""
    from gstack.api import plan_mode
    from gstack.hooks import wording

    draft = draft_name(event, conversation)
    if not request:
        standing = [] if _OVERVIEW in conversation.told else plan_mode.standing(event.folder, draft)
        conversation.tell([_OVERVIEW])
        return replies.add_context(event, wording.overview(standing)) if standing else {}

    name = notes.checksum(request)
    is_follow_up = conversation.request not in ("", name)
    found = plan_mode.bearing_on(request, event.folder, draft, is_follow_up=is_follow_up)
    if found and not is_follow_up:
        conversation.request = name
    new = wording.that_fit([each for each in found if _is_news(each.path, each.status.dead, conversation)])
    # The other of two hooks must not go on to the decisions for which there was no room.
    occasion = "#" + notes.checksum(" ".join(_subject(each.path, each.status.dead) for each in found))
    if not new or occasion in conversation.told:
        return {}
    conversation.tell([occasion, *(_subject(each.path, each.status.dead) for each in new)])
    return replies.add_context(event, wording.advice(new))


def check(event: Event, conversation: Conversation, plan: str) -> Reply:
    """Send a plan back if it passes over a decision that the model has not seen, once between approvals."""
    if not plan.strip() or conversation.was_sent_back:
        return {}

    from gstack.api import plan_mode
    from gstack.hooks import wording

    missed = plan_mode.passed_over(plan, event.folder, draft_name(event, conversation), conversation.told)
    if not missed:
        return {}
    missed = wording.that_fit(missed)
    conversation.was_sent_back = True
    conversation.tell(each.path for each in missed)
    return replies.send_back(event, wording.objection(missed))


def draft_name(event: Event, conversation: Conversation) -> str:
    """Return the name of Claude Code's file for the plan, which `plansDirectory` may put among the records."""
    if event.host != CLAUDE:
        return ""
    if conversation.draft:
        return conversation.draft.rpartition("/")[2]
    return transcripts.claude_draft_name(event.transcript)


def note_draft(event: Event, conversation: Conversation) -> None:
    """Keep a draft in the tree from being listed as unsaved. A plan that is rejected with Esc has no later event."""
    if not conversation.draft:
        return

    from gstack.api import unsaved
    from gstack.errors import GstackError

    with contextlib.suppress(GstackError, OSError):  # The plan is checked even without the store
        unsaved.note_draft(event.folder, draft_name(event, conversation))


def _subject(path: str, is_dead: bool) -> str:
    """Return what is remembered of a record that is shown. One that has since died is news again."""
    return f"#dead {path}" if is_dead else path


def _is_news(path: str, is_dead: bool, conversation: Conversation) -> bool:
    return _subject(path, is_dead) not in conversation.told
