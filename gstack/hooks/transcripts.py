"""What only a host's transcript tells. Transcripts are the hosts' own formats, so anything odd reads as absent.

They grow to many megabytes, and are searched for a marker in place: only the lines that have it are parsed.
"""

import contextlib
import json
import mmap
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gstack.hooks.events import text_at

NOTIFICATION = "<task-notification>"  # Starts a prompt that is a background task's result

_MAX_LOOKED_AT = 500  # Entries, where a marker is common


def _entries_with(file: str, marker: str, start: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the entries that have a key or value, the last first, each with its offset."""
    if not os.path.isfile(file):  # noqa: PTH113 (Path's own raises where the folder cannot be read)
        return
    with (
        contextlib.suppress(OSError, ValueError),  # An empty file cannot be mapped
        Path(file).open("rb") as stream,
        mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        end = len(data)
        while (found := data.rfind(f'"{marker}"'.encode(), start, end)) >= 0:
            end = data.rfind(b"\n", 0, found) + 1
            data.seek(end)
            try:
                entry = json.loads(data.readline())
            except ValueError:  # The host may be writing it just now
                continue
            if isinstance(entry, dict):
                yield end, entry


def whole_lines(file: str) -> int:
    """Return how many of a transcript's bytes are in finished lines."""
    if not os.path.isfile(file):  # noqa: PTH113
        return 0
    try:
        with Path(file).open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.rfind(b"\n") + 1
    except (OSError, ValueError):
        return 0


def claude_carried_plan(file: str, start: int) -> tuple[str, str] | None:
    """Return the entry's id and the plan with which a conversation began, if it was approved by clearing context."""
    for _, entry in _entries_with(file, "planContent", start):
        if _is_from_user(entry) and text_at(entry, "planContent"):
            return text_at(entry, "uuid"), entry["planContent"]
    return None


def claude_request(file: str) -> str:
    """Return what the user last typed."""
    for count, (_, entry) in enumerate(_entries_with(file, "user")):
        if count == _MAX_LOOKED_AT:
            break
        typed = _typed_in(entry) if _is_from_user(entry) and not entry.get("isMeta") else ""
        if typed and not typed.startswith(NOTIFICATION):
            return typed
    return ""


def claude_draft_name(file: str) -> str:
    """Return the name of the file in which the conversation's plan is written, once Claude Code has chosen one."""
    for _, entry in _entries_with(file, "slug"):
        if slug := text_at(entry, "slug"):
            return f"{slug}.md"
    return ""


def _is_from_user(entry: dict[str, Any]) -> bool:
    return entry.get("type") == "user" and not entry.get("isSidechain")


def _typed_in(entry: dict[str, Any]) -> str:
    """Return the text of a user's entry. One that holds a tool's result has none."""
    message = entry.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, list):
        return "\n".join(text_at(block, "text") for block in content).strip()
    return text_at(content).strip()


def _codex_turns(file: str) -> Iterator[tuple[int, str, bool]]:
    """Yield the turns, the last first: where each starts, its id, and whether it is in plan mode."""
    for offset, entry in _entries_with(file, "task_started"):
        if text_at(entry, "payload", "type") == "task_started":
            mode = text_at(entry, "payload", "collaboration_mode_kind")
            yield offset, text_at(entry, "payload", "turn_id"), mode == "plan"


def _codex_last_plan(file: str, start: int, end: int | None) -> str:
    for offset, entry in _entries_with(file, "Plan", start):
        is_finished = text_at(entry, "payload", "type") == "item_completed"
        is_plan = text_at(entry, "payload", "item", "type") == "Plan"
        if is_finished and is_plan and (end is None or offset < end):
            return text_at(entry, "payload", "item", "text")
    return ""


def codex_is_planning(file: str, turn: str) -> bool:
    return next((is_planning for _, name, is_planning in _codex_turns(file) if name == turn), False)


def codex_plan_of(file: str, turn: str) -> str:
    """Return the last plan that a turn in plan mode has proposed."""
    end = None
    for start, name, is_planning in _codex_turns(file):
        if name == turn:
            return _codex_last_plan(file, start, end) if is_planning else ""
        end = start
    return ""


def codex_plan_before(file: str, turn: str) -> str:
    """Return the last plan from the spell of plan mode that a turn ends. Later turns may have followed."""
    turns = list(_codex_turns(file))
    names = [name for _, name, _ in turns]
    end = None
    if turn in names:
        end = turns[names.index(turn)][0]
        turns = turns[names.index(turn) + 1 :]
    start = None
    for offset, _, is_planning in turns:
        if not is_planning:
            break
        start = offset
    return "" if start is None else _codex_last_plan(file, start, end)
