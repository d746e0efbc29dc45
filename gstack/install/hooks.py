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

_OURS = re.compile(r"(.*[/ ])?gstack'? hook --host [\w-]+")


class HookChange(NamedTuple):
    site: HookSite
    status: str  # added, removed or unchanged
    text: str | None  # None removes the file


def site_for(host: Host, hook: Hook, project: bool, known: dict[Path, HookSite]) -> HookSite:
    folder = placement.project_root() / f".{host.name}" if project else hosts.locate(host.home)
    overridden = hook.overridden_by and (folder / hook.overridden_by).exists()
    file = folder / (hook.overridden_by if overridden else hook.file)
    return known.get(file) or HookSite(file, host.name, "project" if project else "user", first_missing(file))


def add(site: HookSite, program: str) -> HookChange:
    settings = _Settings(site)
    command = f"{program} hook --host {site.host}"
    ours = settings.ours()
    if [entry["command"] for entry in ours] == [command]:
        return HookChange(site, "unchanged", settings.text)
    if len(ours) == 1:
        ours[0]["command"] = command
    else:
        settings.drop_ours()
        settings.append(command)
    return HookChange(site, "added", settings.dump())


def remove(site: HookSite) -> HookChange:
    settings = _Settings(site)
    if not settings.ours():
        return HookChange(site, "unchanged", settings.text)
    settings.drop_ours()
    bare = site.made and settings.document == dict(settings.hook.required)
    return HookChange(site, "removed", None if bare else settings.dump())


def commands(site: HookSite) -> list[str]:
    return [entry["command"] for entry in _Settings(site).ours()]


def apply(change: HookChange) -> None:
    file, made = change.site.file, change.site.made
    if change.status == "unchanged":
        return
    if change.text is not None:
        files.write_atomic(file, change.text)
    elif made:
        file.unlink()
        records.prune(file.parent, made)


class _Settings:
    def __init__(self, site: HookSite) -> None:
        hook = hosts.find(site.host).hook
        if hook is None:
            raise GstackError(f"{site.host} has no hook that gstack can use. Run setup without --hook.")
        self.hook = hook
        self.nested = site.file.name != hook.overridden_by
        self.text = files.read_text(site.file) if site.file.exists() else ""
        try:
            self.document: dict[str, Any] = json.loads(self.text.strip() or "{}")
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

    def append(self, command: str) -> None:
        self.document = self.document | dict(self.hook.required) | self.document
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
        indent = re.search(r"(?m)^[ \t]+(?=\")", self.text)
        end = "\n" if self.text.endswith("\n") or not self.text else ""
        return json.dumps(self.document, indent=indent[0] if indent else 2, ensure_ascii=False) + end


def _is_ours(entry: dict[str, Any]) -> bool:
    return bool(_OURS.fullmatch(str(entry.get("command"))))


def _only_ours(entries: list[dict[str, Any]]) -> bool:
    return bool(entries) and all(map(_is_ours, entries))
