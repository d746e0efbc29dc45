"""A host's event, as far as the hook needs it."""

import functools
import json
import os
import re
from pathlib import Path
from typing import Any

CLAUDE = "claude"
CODEX = "codex"
AUTO = "auto"

_ENDS_OF_A_TURN = ("", "Stop", "stop", "AfterAgent")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$"


class Event:
    def __init__(self, host: str, fields: dict[str, Any]) -> None:
        self.host = host
        self.fields = fields
        self.name = self.text("hook_event_name")
        self.tool = self.text("tool_name")
        self.agent = self.text("agent_id")  # Empty unless it is a subagent's
        self.session = self.text("session_id")
        self.transcript = self.text("transcript_path")
        self.folder = Path(self.text("cwd")).absolute()

    def text(self, *keys: str) -> str:
        """Return the string under these nested keys, or an empty one if anything else is there."""
        return text_at(self.fields, *keys)

    @property
    def ends_turn(self) -> bool:
        return self.name in _ENDS_OF_A_TURN

    @property
    def has_plan_mode(self) -> bool:
        """Whether it comes from a conversation in one of the hosts whose plan mode we know."""
        return self.host in (CLAUDE, CODEX) and bool(self.session)

    @property
    def conversation(self) -> str:
        return f"{self.host}/{self.session}"

    @functools.cached_property
    def root(self) -> Path:
        return root_of(self.folder)

    def path_in_tree(self, file: str) -> str:
        """Return a file's path from the root, or an empty string if it lies elsewhere."""
        path = Path(os.path.realpath(self.folder / file))
        if not file or path == self.root or not path.is_relative_to(self.root):
            return ""
        return path.relative_to(self.root).as_posix()

    def touched_files(self) -> list[str]:
        """Return the files in the tree that the event's tool reads or patches, from the root."""
        named = []
        if self.tool == "Read":
            named = [self.text("tool_input", "file_path")]
        elif self.tool == "apply_patch":
            named = [file.strip() for file in re.findall(_PATCHED, self.text("tool_input", "command"))]
        paths = [self.path_in_tree(file) for file in named]
        return [path for path in dict.fromkeys(paths) if path]


def parse(data: bytes, host: str) -> Event:
    """Return the event in a hook's input. Raise ValueError if it is none."""
    fields = json.loads(data.strip() or "{}")
    if not isinstance(fields, dict):
        raise ValueError("The input is not a JSON object.")
    return Event(_host_of(fields) if host == AUTO else host, fields)


def _host_of(fields: dict[str, Any]) -> str:
    if not text_at(fields, "hook_event_name"):
        raise ValueError("The input has no hook_event_name, so its host cannot be told.")
    if "turn_id" in fields or Path(text_at(fields, "transcript_path")).name.startswith("rollout-"):
        return CODEX
    return CLAUDE


def text_at(value: object, *keys: str) -> str:
    """Return the string under these nested keys of some JSON, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def root_of(folder: Path) -> Path:
    """Return the worktree that a folder is in, or else the folder. `gstack.git` is too slow to import for it."""
    real = folder.resolve()
    return next((each for each in (real, *real.parents) if os.path.lexists(each / ".git")), real)
