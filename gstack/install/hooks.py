"""Our one entry in a host's settings file. Everything else in the file stays."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.install import placement
from gstack.install.sites import HookSite, first_missing
from gstack.render import hosts, records
from gstack.render.hosts import Hook, Host

_WORD = r"""(?:[\w@%+=:,./-]+|(?:'[^']*'|"'")+)"""  # As shlex.quote writes one
_CALL = re.compile(r"gstack'? hook --host [\w-]+")
_ALONE = re.compile(rf"{_WORD}(?: -m gstack)? hook --host [\w-]+")


class HookChange(NamedTuple):
    site: HookSite
    status: str  # added, removed or unchanged
    command: str = ""
    text: str | None = None  # The new file. None leaves it, or removes one that held only the hook


def site_for(host: Host, hook: Hook, project: bool, known: dict[Path, HookSite]) -> HookSite:
    folder = placement.project_root() / f".{host.name}" if project else hosts.locate(host.home)
    overridden = hook.overridden_by and (folder / hook.overridden_by).exists()
    file = folder / (hook.overridden_by if overridden else hook.file)
    return known.get(file) or HookSite(file, host.name, "project" if project else "user", first_missing(file))


def _command(site: HookSite, program: str) -> str:
    return f"{program} hook --host {site.host}"


def is_outdated(site: HookSite, program: str) -> bool:
    current = json.dumps(_command(site, program), ensure_ascii=False).encode()
    return current not in (records.contents(site.file) or b"") and bool(commands(site))


def add(site: HookSite, program: str) -> HookChange:
    settings = _Settings(site)
    command = _command(site, program)
    ours = settings.ours()
    if [entry["command"] for entry in ours] == [command] or (not ours and settings.wrapped()):
        return HookChange(site, "unchanged")
    if len(ours) == 1:
        ours[0]["command"] = command
    else:
        settings.drop_ours()
        settings.append(command)
    return HookChange(site, "added", command, settings.dump())


def remove(site: HookSite) -> HookChange:
    present = commands(site)
    if not present:
        return HookChange(site, "unchanged")
    settings = _Settings(site)
    settings.drop_ours()
    bare = site.made and settings.document == dict(settings.hook.required)
    return HookChange(site, "removed", present[0], None if bare else settings.dump())


def commands(site: HookSite) -> list[str]:
    return [entry["command"] for entry in _Settings(site).ours()] if _mentioned(site) else []


def is_wrapped(site: HookSite) -> bool:
    return _mentioned(site) and _Settings(site).wrapped()


def _mentioned(site: HookSite) -> bool:
    """A file that has no word of our hook is not parsed, so a fault in it stops nothing."""
    return b" hook --host " in (records.contents(site.file) or b"")


def apply(change: HookChange) -> None:
    file, made = change.site.file, change.site.made
    if change.text is not None:
        files.write_atomic(file, change.text)
    elif change.status == "removed" and made:
        file.unlink()
        records.prune(file.parent, made)


class _Settings:
    def __init__(self, site: HookSite) -> None:
        hook = hosts.find(site.host).hook
        if hook is None:
            raise GstackError(f"{site.host} has no hook that gstack can use. Run setup without --hook.")
        self.hook = hook
        self.nested = site.file.name != hook.overridden_by
        self.data = records.contents(site.file) or b"{}\n"
        try:
            self.document: dict[str, Any] = json.loads(self.data if self.data.strip() else "{}")
            self.ours()
        except (ValueError, AttributeError, TypeError) as error:
            cause = (
                f"is not plain JSON ({error})" if isinstance(error, ValueError) else "has an unknown shape"
            )
            raise GstackError(
                f"{site.file} {cause}, so nothing was changed. Mend it, or edit its {hook.event} hook by hand: "
                f"ours runs `gstack hook --host {site.host}`."
            ) from error

    def _events(self) -> dict[str, Any]:
        events: dict[str, Any] = self.document.get("hooks", {}) if self.nested else self.document
        return events

    def _lists(self) -> list[list[dict[str, Any]]]:
        items = self._events().get(self.hook.event, [])
        if not isinstance(items, list):
            raise TypeError(self.hook.event)
        return [group.get("hooks", []) for group in items] if self.hook.grouped else [items]

    def ours(self) -> list[dict[str, Any]]:
        return [entry for entries in self._lists() for entry in entries if _is_ours(entry)]

    def wrapped(self) -> bool:
        """Whether the user has made our command a part of their own, which is not ours to change."""
        entries = (entry for entries in self._lists() for entry in entries if not _is_ours(entry))
        return any(_CALL.search(str(entry.get("command"))) for entry in entries)

    def append(self, command: str) -> None:
        for key, value in self.hook.required:
            self.document.setdefault(key, value)
        events = self.document.setdefault("hooks", {}) if self.nested else self.document
        group = {"hooks": [{"type": "command", "command": command}]}
        events.setdefault(self.hook.event, []).append(group if self.hook.grouped else {"command": command})

    def drop_ours(self) -> None:
        """Takes along the containers that held nothing else."""
        if not self.ours():
            return
        events, event = self._events(), self.hook.event
        if self.hook.grouped:
            events[event] = [group for group in events[event] if not _only_ours(group.get("hooks", []))]
        for entries in self._lists():
            if any(map(_is_ours, entries)):
                entries[:] = [entry for entry in entries if not _is_ours(entry)]
        if not events[event]:
            del events[event]
        if self.nested and not events:
            del self.document["hooks"]

    def dump(self) -> str:
        """With the file's own indentation and line ends."""
        indent = re.search(rb'(?m)^[ \t]+(?=")', self.data)
        text = json.dumps(self.document, indent=indent[0].decode() if indent else 2, ensure_ascii=False)
        text += "\n" if self.data.endswith(b"\n") else ""
        return text.replace("\n", "\r\n") if b"\r\n" in self.data else text


def _is_ours(entry: dict[str, Any]) -> bool:
    command = str(entry.get("command"))
    return bool(_ALONE.fullmatch(command) and _CALL.search(command))


def _only_ours(entries: list[dict[str, Any]]) -> bool:
    return bool(entries) and all(map(_is_ours, entries))
