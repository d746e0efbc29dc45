"""Our entries in one host's settings file. Every other byte of the file stays."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.install import events
from gstack.install.jsontext import JsonText, Pointer
from gstack.install.sites import HookSite
from gstack.render import hosts, records
from gstack.render.hosts import Event

_SHELL_WORD = r"""(?:[\w@%+=:,./-]+|(?:'[^']*'|"'")+)"""  # As shlex.quote writes one
_CALL = re.compile(r"gstack'? hook --host [\w-]+")
_CALL_ALONE = re.compile(rf"{_SHELL_WORD}(?: -m gstack)? hook --host [\w-]+")
_WHOLE_FILE = "file"  # The key in `HookSite.was_empty` for a file that was blank
_NEW_DOCUMENT = "{}\n"


class Command(NamedTuple):
    """A command that the file has the host run."""

    pointer: Pointer
    event: Event
    line: str

    def is_ours(self) -> bool:
        call = self.line.removesuffix(events.PLANS_ENDING)
        return bool(_CALL_ALONE.fullmatch(call) and _CALL.search(call))

    def keeps_plans(self) -> bool:
        """Tell whether the command works in plan mode. Without the option, the hook only reminds."""
        return " --plans" in self.line

    def wraps_ours(self) -> bool:
        """Tell whether the user has made our command a part of their own, which is not ours to change."""
        return bool(_CALL.search(self.line)) and not self.is_ours()


class HookFile:
    """A settings file, edited in memory. `site()` has what is needed to undo the edits exactly."""

    def __init__(self, site: HookSite) -> None:
        hook = hosts.find(site.host).hook
        if hook is None:
            raise GstackError(f"{site.host} has no hook that gstack can use")
        self.hook = hook
        self._site = site
        self._was_empty = dict(site.was_empty)
        self._added_keys = list(site.added_keys)
        self._events_at: Pointer = () if site.file.name == hook.overridden_by else ("hooks",)
        try:
            self.json = JsonText(records.contents(site.file) or b"")
            self._forget_earlier_edits()
        except ValueError as error:
            raise GstackError(f"it is not plain JSON: {error}") from error
        except (AttributeError, TypeError) as error:
            raise GstackError("its hooks have an unknown shape") from error

    def site(self) -> HookSite:
        return self._site._replace(was_empty=self._was_empty, added_keys=tuple(self._added_keys))

    def commands(self) -> list[Command]:
        if self.json.is_blank():
            return []
        return [command for name, items in self._events().items() for command in self._commands(name, items)]

    def ours(self) -> list[Command]:
        return [command for command in self.commands() if command.is_ours()]

    def holds_nothing(self) -> bool:
        return self.json.is_blank() or self.json.value() == dict(self.hook.required)

    def repoint(self, call: str, *, add_plans: bool = False) -> None:
        """Make each of our entries run this call. One that only reminds stays so, unless `add_plans` is set."""
        for command in self.ours():
            line = call
            if add_plans or command.keeps_plans():
                line += events.PLANS_ENDING
            if command.line != line:
                self.json.replace((*command.pointer, "command"), line)

    def add(self, event: Event, line: str) -> None:
        """Make the host run the command line at this event, once."""
        here = [command for command in self.commands() if command.event == event]
        ours = [command for command in here if command.is_ours()]
        for repeated in reversed(ours[1:]):
            self.remove(repeated)
        wrappers = [command for command in here if command.wraps_ours()]
        if line.endswith(events.PLANS_ENDING):
            wrappers = [command for command in wrappers if command.keeps_plans()]
        if ours or wrappers:
            return
        if self.json.is_blank():
            self._was_empty[_WHOLE_FILE] = self.json.text
            self.json.text += _NEW_DOCUMENT
        if not self.commands():
            self._add_required_keys()
        entry = self._entry(event, line)
        if self._events_at and "hooks" not in self.json.value():
            self._append((), {event.name: [entry]}, "hooks")
        elif event.name not in self._events():
            self._append(self._events_at, [entry], event.name)
        else:
            self._append((*self._events_at, event.name), entry)

    def remove(self, command: Command) -> None:
        """Take out an entry, with its group if nothing else is in it."""
        pointer = command.pointer
        if self.hook.grouped and len(self.json.value(pointer[:-1])) == 1:
            pointer = pointer[:-2]
        self._remove(pointer)

    def remove_ours(self) -> None:
        """Take out our entries, and whatever else was added for their sake."""
        for command in reversed(self.ours()):
            self.remove(command)
        if not self.commands():
            for key in self._added_keys:
                if key in self.json.value():
                    self._remove((key,))
        if _WHOLE_FILE in self._was_empty and not self.json.value():
            self.json.text = self._was_empty[_WHOLE_FILE]

    def _forget_earlier_edits(self) -> None:
        """Forget how to undo edits that the user has undone already."""
        if not self.ours():
            self._was_empty.clear()
            self._added_keys.clear()

    def _events(self) -> dict[str, Any]:
        document = self.json.value()
        by_event: dict[str, Any] = document.get("hooks", {}) if self._events_at else document
        return by_event

    def _commands(self, name: str, items: Any) -> Iterator[Command]:
        if not isinstance(items, list):
            if any(event.name == name for event in events.of_host(self._site.host)):
                raise TypeError(name)
            return  # Some hosts keep switches among the events
        for index, item in enumerate(items):
            if not isinstance(item, dict):
                continue
            pointer = (*self._events_at, name, index)
            event = Event(name, item.get("matcher") or "")
            if not self.hook.grouped:
                yield Command(pointer, event, str(item.get("command")))
                continue
            for position, entry in enumerate(item.get("hooks", [])):
                yield Command((*pointer, "hooks", position), event, str(entry.get("command")))

    def _entry(self, event: Event, line: str) -> dict[str, Any]:
        entry: dict[str, Any] = {"matcher": event.matcher} if event.matcher else {}
        if self.hook.grouped:
            return entry | {"hooks": [{"type": "command", "command": line}]}
        return entry | {"command": line}

    def _add_required_keys(self) -> None:
        for key, value in self.hook.required:
            if key not in self.json.value():
                self._append((), value, key)
                self._added_keys.append(key)

    def _append(self, container: Pointer, value: Any, key: str | None = None) -> None:
        if not self.json.value(container):
            self._was_empty[_name(container)] = self.json.inside(container)
        self.json.append(container, value, key)

    def _remove(self, pointer: Pointer) -> None:
        """Remove a value. A container that this empties goes too, unless the user had it empty before."""
        container = pointer[:-1]
        if len(self.json.value(container)) > 1:
            self.json.remove(pointer)
        elif _name(container) in self._was_empty:
            self.json.set_inside(container, self._was_empty[_name(container)])
        elif container:
            self._remove(container)
        else:
            self.json.remove(pointer)


def _name(pointer: Pointer) -> str:
    return "".join(f"/{key}" for key in pointer)
