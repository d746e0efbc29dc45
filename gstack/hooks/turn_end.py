"""The end of a turn: the reminder of a plan that a skill left unsaved, and word of an approved one that is held."""

from pathlib import Path

from gstack.hooks import background, events, notes, planning, replies, watch
from gstack.hooks.conversations import Conversation
from gstack.hooks.events import Event
from gstack.hooks.replies import Reply


def remind(event: Event, conversation: Conversation | None = None) -> Reply:
    """Say what has not been said yet. Without a conversation, that is the reminder alone."""
    # Not on a turn that a hook forced, or that the user cut short.
    if event.fields.get("stop_hook_active") or event.fields.get("status", "completed") != "completed":
        return {}
    for folder in event.fields.get("workspace_roots") or [event.folder]:
        if reply := _remind_in(Path(folder).absolute(), event, conversation):
            return reply
    return {}


def _remind_in(folder: Path, event: Event, conversation: Conversation | None) -> Reply:
    """Look into the store, unless it and the plans are as they were when all had been said."""
    root = events.root_of(folder)
    file = notes.file_for("turn" if conversation else "reminder", str(root))
    with notes.locked(file) as can_write:
        if watch.holds(notes.read(file).get("watch")):
            return {}

        from gstack.api import approved_plans, turn_end
        from gstack.hooks import wording
        from gstack.render import hosts

        if hosts.find(event.host).hook is None:
            return {}
        watched = watch.start(*turn_end.sources(folder))
        draft = planning.draft_name(event, conversation) if conversation else ""
        reply: Reply = {}
        if reminder := turn_end.unsaved_once(folder, draft):
            reply |= replies.send_back(event, wording.runnable(reminder))
        if conversation and (held := turn_end.held_once(folder)):
            reply |= replies.tell_user(wording.held(held))
        if conversation and approved_plans.any_left_behind():
            background.start(root)
        elif can_write and not reply:
            notes.write(file, {"watch": watched})
        return reply
