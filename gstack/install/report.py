"""What a setup, refresh or uninstall did, or would do: as rows, advice, a diff and a JSON document."""

import contextlib
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gstack import catalog
from gstack.install import changes, events, hooks, links, sites, typescript, writable
from gstack.install.changes import Change, Status
from gstack.install.hooks import HookChange, HookStatus
from gstack.install.sites import Site
from gstack.paths import with_tilde
from gstack.render import hosts, records

_WORDS = {
    Status.MERGED: "merged with your edits",
    Status.EDITED: "left as you edited",
    Status.WAITING: "waiting for a merge",
    Status.CLASH: "skipped (name taken)",
    Status.KEPT: "kept (edited)",
    Status.RESCUED: "moved to safety",
}


class Row(NamedTuple):
    hosts: str
    folder: str
    result: str


class Problem(NamedTuple):
    """Something that needs the user."""

    what: str
    command: str  # The one that deals with it

    def __str__(self) -> str:
        return f"{self.what}: {self.command}"


@dataclass
class Report:
    sites: list[tuple[Site, list[Change]]] = field(default_factory=list)
    hooks: list[HookChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    other_failures: list[str] = field(default_factory=list)

    def apply(self) -> None:
        """Make the changes. One that cannot be written becomes a failure, and the others go on."""
        for site, planned in self.sites:
            _apply_site(site, planned)
        for hook in self.hooks:
            try:
                hooks.apply(hook)
            except OSError as error:
                hook.status, hook.cause = HookStatus.FAILED, writable.cause_of(error)

    def share_choices(self, changed: list[Site]) -> None:
        for site in changed:
            try:
                sites.share_choices(site)
            except OSError as error:
                self.other_failures.append(left_alone(site.folder / sites.CHOICES, writable.cause_of(error)))

    def failures(self) -> list[str]:
        """Return a sentence for each thing that was left undone."""
        failed = [change for _, change in self._changes() if change.status is Status.FAILED]
        return [
            *(left_alone(change.shown, change.cause) for change in failed),
            *(_hook_failure(hook) for hook in self.hooks if hook.status is HookStatus.FAILED),
            *self.other_failures,
        ]

    def rows(self) -> list[Row]:
        rows = [Row(site.label(), with_tilde(site.folder), _tally(planned)) for site, planned in self.sites]
        for hook in self.hooks:
            rows.append(
                Row(hosts.find(hook.site.host).label, with_tilde(hook.site.file), f"hook {hook.status}")
            )
        return rows

    def problem_rows(self) -> list[Row]:
        rows = [
            Row(site.label(), change.folder.name, str(problem))
            for site, change in self._changes()
            for problem in problems(site, change)
        ]
        for site, _ in self.sites:
            if problem := danger(site):
                rows.append(Row(site.label(), with_tilde(site.folder), str(problem)))
        return rows

    def advice(self) -> list[str]:
        """Return what needs the user, apart from the failures, and then the notes."""
        found = [
            str(problem)
            for site, change in self._changes()
            if change.status is not Status.FAILED
            for problem in problems(site, change)
        ]
        return list(dict.fromkeys(found + self.notes))

    def diff(self) -> list[str]:
        """Return the lines of a unified diff. Only meaningful before the changes are applied."""
        lines: list[str] = []
        for _, change in self._changes():
            for name, file in change.writes.items():
                lines += _diff(change.shown / name, file.data if file else None)
            if change.gets_link:
                lines.append(
                    f"{change.shown}: a link to {links.HIDDEN}/{change.folder.name}, which has its files"
                )
        # A settings file may hold tokens, so none of its own lines is shown.
        for hook in self.hooks:
            if hook.status is HookStatus.ADDED:
                lines.append(f"{hook.site.file}: a hook that runs `{hook.command}`")
        return lines

    def document(self) -> dict[str, Any]:
        skills = [
            {
                "skill": change.skill,
                "name": change.folder.name,
                "path": str(change.shown),
                "hosts": site.hosts,
                "status": change.status,
                "waiting": [str(path) for path in change.waiting()],
            }
            for site, change in self._changes()
        ]
        hooked = [
            {"host": hook.site.host, "path": str(hook.site.file), "status": hook.status}
            for hook in self.hooks
        ]
        return {"skills": skills, "hooks": hooked, "notes": self.advice(), "failures": self.failures()}

    def _changes(self) -> list[tuple[Site, Change]]:
        return [(site, change) for site, planned in self.sites for change in planned]


def _apply_site(site: Site, planned: list[Change]) -> None:
    failed = set()
    for change in planned:
        if change.skill in failed:  # An old copy stays until the new one is there
            change.status, change.cause = Status.FAILED, "its new folder could not be written"
            continue
        with _noting_failure(change):
            changes.apply(change)
        if change.status is Status.FAILED:
            failed.add(change.skill)
    links.tidy(site.folder)
    for change in planned:  # Last, since an old copy may have had the hiding place
        if change.gets_link and change.status is not Status.FAILED:
            with _noting_failure(change):
                links.hide(change.folder)


@contextlib.contextmanager
def _noting_failure(change: Change) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        change.status, change.cause = Status.FAILED, writable.cause_of(error)


def problems(site: Site, change: Change) -> Iterator[Problem]:
    """Yield what needs the user after a change."""
    where, setup = with_tilde(change.shown), setup_command(site)
    if change.status is Status.CLASH and typescript.broken_links(change.folder):
        yield _broken_links(site)
    elif change.status is Status.CLASH:
        what = f"{where} is not ours and was left alone. To install beside it"
        yield Problem(what, f"{setup} --prefix {other_prefix(change.folder.name)}")
    elif change.status is Status.MISSING:
        yield Problem(f"{where} is missing. To install it again", f"{setup} --skill {change.skill}")
    elif change.status is Status.REMOVED and change.link:
        if change.folder.exists():
            what = f"{where} was your link to a folder that stays. To see it"
            yield Problem(what, f"ls {argument(change.folder)}")
    elif change.status is Status.KEPT:
        both = " ".join(map(argument, dict.fromkeys([change.shown, change.folder])))
        yield Problem(f"{where} has your edits and was kept. To delete it", f"rm -r {both}")
    elif change.status is Status.FAILED:
        yield Problem(f"{left_alone(change.shown, change.cause)} Then run", setup)
    elif change.rescue:
        what = f"The edits that you had in {where} are kept in another folder. To see them"
        yield Problem(what, f"ls {argument(change.rescue.folder)}")
    elif change.status is Status.WAITING:
        for marked in change.waiting():
            what = (
                f"Your edits to {change.folder.name} clash with the new text, so it stays as you had it. "
                f"Settle the markers in {marked.name}, then run"
            )
            yield Problem(what, f"gstack merge {argument(marked)}")


def danger(site: Site) -> Problem | None:
    """Return the problem of a site whose skills the TypeScript gstack could destroy."""
    if site.keeps_names or not typescript.threatens(site):
        return None
    what = f"The TypeScript gstack claims the names in {with_tilde(site.folder)}. To rename ours, with your edits"
    return Problem(what, setup_command(site))


def _broken_links(site: Site) -> Problem:
    """Return the problem of a site in which a deleted TypeScript gstack still holds our names."""
    names = [prefix + skill for skill in catalog.templates() for prefix in ("", "gstack-")]
    broken = [path for name in names for path in typescript.broken_links(site.folder / name)]
    what = (
        f"The TypeScript gstack was deleted, but its broken links in {with_tilde(site.folder)} keep our "
        "skills out. To remove them and install ours"
    )
    return Problem(what, f"rm {' '.join(map(argument, broken))} && {setup_command(site)}")


def other_prefix(name: str) -> str:
    """Return the prefix to advise for a skill whose name is taken."""
    return "my" if name.startswith(f"{typescript.SAFE_PREFIX}-") else typescript.SAFE_PREFIX


def left_alone(path: Path, cause: str) -> str:
    return f"{path} was left as it is: {cause}."


def setup_command(site: Site) -> str:
    """Return a setup that names the folder, and so is right whatever the variables and working folder are."""
    return f"gstack setup --dir {argument(site.folder)}"


def argument(path: Path) -> str:
    """Return the path as it can be pasted into a shell."""
    quoted = shlex.quote(str(path))
    return with_tilde(path) if quoted == str(path) else quoted


def _hook_failure(change: HookChange) -> str:
    sentence = left_alone(change.site.file, change.cause)
    hook = hosts.find(change.site.host).hook
    if not change.command or hook is None:
        return f"{sentence} Remove the hook that runs `gstack hook` by hand."
    moments = hook.events
    if change.command.endswith(events.PLANS_ENDING):
        moments = events.of_host(change.site.host)
    return f"{sentence} Add a hook by hand that runs `{change.command}` on {', '.join(map(str, moments))}."


def _tally(planned: list[Change]) -> str:
    counts = Counter(change.status for change in planned)
    parts = [f"{count} {_WORDS.get(status, status)}" for status, count in counts.items()]
    return ", ".join(parts) or "no skills"


def _diff(path: Path, new: bytes | None) -> Iterator[str]:
    import difflib

    old = records.contents(path)
    return difflib.unified_diff(
        (old or b"").decode(errors="replace").splitlines(),
        (new or b"").decode(errors="replace").splitlines(),
        "/dev/null" if old is None else str(path),
        "/dev/null" if new is None else str(path),
        lineterm="",
    )
