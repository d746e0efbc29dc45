"""Keeping the user's edits to the plugin's skills, at no cost to a conversation while nothing changes."""

import os
from pathlib import Path

from gstack.hooks import notes, replies, watch
from gstack.hooks.events import CODEX, Event
from gstack.hooks.replies import Reply

ROOT = "GSTACK_PLUGIN_ROOT"  # plugin/hook.sh sets it, where an update would replace the plugin's folder


def keep(event: Event, reply: Reply) -> Reply:
    """Look for edits when a conversation starts or a turn ends. Return the reply, with any news of a merge."""
    is_start = event.name == "SessionStart"
    root = os.environ.get(ROOT)
    if not root or not (is_start or event.ends_turn):
        return reply
    file = notes.file_for("edits", root)
    with notes.locked(file) as can_write:
        note = notes.read(file)
        if not can_write or (note.get("has_failed") and not is_start):
            return reply
        if note.get("watch") and watch.is_unchanged(note["watch"]):
            return reply

        import subprocess

        from gstack.errors import GstackError
        from gstack.hooks import wording
        from gstack.install import plugin_edits

        try:
            outcome = plugin_edits.keep(Path(root))
        except (GstackError, OSError, subprocess.SubprocessError):  # The edits wait for the next conversation
            notes.write(file, {"has_failed": True})
            return reply
        notes.write(file, {"watch": watch.start(outcome.sources, [])})

    news = wording.carried_edits(outcome.merged, outcome.unmerged)
    if outcome.merged and event.host == CODEX:
        news.append(wording.TRUST_AGAIN)
    elif outcome.merged and is_start:  # Claude Code has read the skills already
        reply = reply | replies.reload_skills(event)
    return replies.with_warnings(reply, news)
