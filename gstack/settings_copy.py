"""Our copy of the shared settings, which outlives the TypeScript gstack's uninstaller.

That uninstaller removes the whole settings folder, and the defaults would save and show what the user had kept back.
A marker file tells a folder that still stands, where a deleted line is the user's wish, from one that was made anew.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from gstack import files, paths
from gstack.errors import GstackError

VERSION = 1
COPY = "settings-copy.json"
MARKER = ".gstack-planning"
POLICY = "gbrain-repo-policy.json"
_MARKER_TEXT = "While this file is here, gstack-planning takes a deleted setting to be deleted on purpose.\n"


class Choices(NamedTuple):
    """What the user chose in the settings folder."""

    settings: dict[str, str]  # Our keys in config.yaml
    policies: dict[str, Any]  # What the policy file holds

    def updated(self, later: "Choices") -> "Choices":
        return Choices(self.settings | later.settings, self.policies | later.policies)

    def without(self, other: "Choices") -> "Choices":
        return Choices(
            {key: value for key, value in self.settings.items() if key not in other.settings},
            {key: tier for key, tier in self.policies.items() if key not in other.policies},
        )


class _Copy(NamedTuple):
    current: Choices  # As last seen in the folder that has the marker
    lost: Choices  # What removed folders had, and has not been set since


_NOTHING = Choices({}, {})


def path() -> Path | None:
    """Return the copy's file. There is none where GSTACK_HOME keeps everything in one folder."""
    if not os.environ.get("GSTACK_HOME"):
        return paths.platform_data() / COPY  # Reading a setting does not set off the move of the store
    if paths.data() == paths.settings():
        return None
    return paths.data() / COPY


def policy_path() -> Path:
    return paths.settings() / POLICY


def read_policies() -> dict[str, Any] | None:
    """Return what the policy file holds, or None if it is there and cannot be read."""
    try:
        policies = json.loads(policy_path().read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError):
        return None
    return policies if isinstance(policies, dict) else None


def refresh(settings: dict[str, str]) -> Choices:
    """Bring the copy up to date, given our keys in config.yaml, and return what went with a removed folder."""
    file = path()
    if file is None:
        return _NOTHING
    policies = read_policies()
    marker = paths.settings() / MARKER
    # Before the copy is read, since another command may be noting the loss and marking the new folder.
    is_same_folder = marker.exists()
    copy = _read(file)
    current = copy.current if is_same_folder else _NOTHING
    lost = copy.lost if is_same_folder else copy.lost.updated(copy.current)
    present = Choices(settings, current.policies if policies is None else policies)
    lost = lost.without(present)
    with contextlib.suppress(OSError):  # As in a sandbox. A later command makes up for it
        if not is_same_folder:
            copy = _write(file, copy, _Copy(_NOTHING, lost))
            if present == _NOTHING:
                return lost
            files.write_atomic(marker, _MARKER_TEXT)
        _write(file, copy, _Copy(present, lost))
    return lost


def put_back_policies(lost: dict[str, Any]) -> None:
    """Add lost policies to the policy file, unless it cannot be read."""
    present = read_policies()
    if lost and present is not None:
        files.write_atomic(policy_path(), json.dumps(lost | present, indent=2) + "\n", 0o600)


def _read(file: Path) -> _Copy:
    try:
        stored = json.loads(file.read_bytes())
        if stored["version"] > VERSION:
            raise GstackError(f"{file} was written by a newer gstack. Upgrade gstack.")
        return _Copy(_choices(stored["current"]), _choices(stored["lost"]))
    except (FileNotFoundError, NotADirectoryError):
        return _Copy(_NOTHING, _NOTHING)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise GstackError(
            f"{file}, the copy of your settings, cannot be read. "
            f"Check that {paths.settings()} has the settings that you want, and remove the copy."
        ) from error


def _choices(stored: dict[str, Any]) -> Choices:
    return Choices(dict(stored["settings"]), dict(stored["policies"]))


def _write(file: Path, old: _Copy, new: _Copy) -> _Copy:
    """Store the copy if it has changed, and return it."""
    if new != old:
        paths.make_private(file.parent)
        stored = {"version": VERSION, "current": new.current._asdict(), "lost": new.lost._asdict()}
        files.write_atomic(file, json.dumps(stored, indent=2) + "\n", 0o600)
    return new
