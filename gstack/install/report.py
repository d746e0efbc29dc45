"""What a setup, refresh or uninstall did, or would do: as rows, advice, a diff and a JSON document."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gstack.install import changes, hooks
from gstack.install.changes import Change
from gstack.install.hooks import HookChange
from gstack.install.sites import Site
from gstack.render import hosts, records

_WORDS = {
    "merged": "merged with your edits",
    "edited": "left as you edited",
    "waiting": "waiting for a merge",
    "clash": "skipped (name taken)",
    "missing": "missing",
    "kept": "kept (edited)",
}


class Row(NamedTuple):
    hosts: str
    folder: str
    result: str


@dataclass
class Report:
    sites: list[tuple[Site, list[Change]]] = field(default_factory=list)
    hooks: list[HookChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def apply(self) -> None:
        for _, change in self._changes():
            changes.apply(change)
        for hook in self.hooks:
            hooks.apply(hook)

    def _changes(self) -> list[tuple[Site, Change]]:
        return [(site, change) for site, planned in self.sites for change in planned]

    def rows(self) -> list[Row]:
        return [Row(site.label(), short(site.folder), tally(planned)) for site, planned in self.sites] + [
            Row(hosts.find(hook.site.host).label, short(hook.site.file), f"hook {hook.status}")
            for hook in self.hooks
        ]

    def advice(self) -> list[str]:
        found = [problem for site, change in self._changes() for problem in problems(site, change)]
        return [f"{what}: {mend}" for what, mend in found] + list(dict.fromkeys(self.notes))

    def diff(self) -> list[str]:
        """Only meaningful before the changes are applied."""
        lines = [
            line
            for _, change in self._changes()
            for name, file in change.writes.items()
            for line in _diff(change.folder / name, file.data if file else None)
        ]
        # A settings file may hold tokens, so none of its own lines is shown.
        return lines + [
            f"{hook.site.file}: a hook that runs `{hook.command}`" for hook in self.hooks if hook.text
        ]

    def document(self) -> dict[str, Any]:
        skills = [
            {
                "skill": change.skill,
                "name": change.folder.name,
                "path": str(change.folder),
                "hosts": site.hosts,
                "status": change.status,
                "waiting": [*map(str, change.waiting())],
            }
            for site, change in self._changes()
        ]
        hooked = [
            {"host": site.host, "path": str(site.file), "status": status} for site, status, *_ in self.hooks
        ]
        return {"skills": skills, "hooks": hooked, "notes": self.advice()}


def short(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def argument(path: Path) -> str:
    """The path as it can be pasted into a shell."""
    return short(path) if shlex.quote(str(path)) == str(path) else shlex.quote(str(path))


def tally(planned: list[Change]) -> str:
    counts = Counter(change.status for change in planned)
    return (
        ", ".join(f"{count} {_WORDS.get(status, status)}" for status, count in counts.items()) or "no skills"
    )


def setup_command(site: Site) -> str:
    """Names the folder, which is right whatever the host's variables and the working folder are."""
    return f"gstack setup --dir {argument(site.folder)}"


def problems(site: Site, change: Change) -> Iterator[tuple[str, str]]:
    """What needs the user, each with the command that mends it."""
    if change.status not in ("clash", "missing", "kept", "waiting"):
        return
    where, setup = short(change.folder), setup_command(site)
    if change.status == "clash":
        prefix = "gstack" if change.folder.name == change.skill else "planning"
        yield f"{where} is not ours and was left alone. To install beside it", f"{setup} --prefix {prefix}"
    elif change.status == "missing":
        yield f"{where} is missing. To install it again", f"{setup} --skill {change.skill}"
    elif change.status == "kept":
        yield f"{where} has your edits and was kept. To delete it", f"rm -r {argument(change.folder)}"
    else:
        for marked in change.waiting():
            what = f"Your edits to {change.folder.name} clash with the new text, so it stays as you had it"
            yield f"{what}. Settle the markers in {marked.name}, then run", f"gstack merge {argument(marked)}"


def _diff(path: Path, data: bytes | None) -> Iterator[str]:
    import difflib

    sides = (records.contents(path), data)
    old, new = ((side or b"").decode(errors="replace").splitlines() for side in sides)
    before, after = ("/dev/null" if side is None else str(path) for side in sides)
    return difflib.unified_diff(old, new, before, after, lineterm="")
