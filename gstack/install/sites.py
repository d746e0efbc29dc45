"""installs.json: the folders that setup has installed into, the files that hold its hook, and what was declined."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from gstack import files, git, paths
from gstack.install import stamp
from gstack.render import hosts, records
from gstack.render.templates import File, Target

NAME = "installs.json"
FORMAT = 2
CHOICES = ".gstack-choices.json"  # In a repository's folder of skills, so that the team shares them
LOCK_SECONDS = 20

_SKILLS_OF_FORMAT_1 = (
    "office-hours",
    "plan-ceo-review",
    "plan-design-review",
    "plan-devex-review",
    "plan-eng-review",
)


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    DIR = "dir"  # A folder that was named with --dir, outside any repository


class Site(NamedTuple):
    """A folder that holds installed skills."""

    folder: Path
    scope: Scope
    hosts: tuple[str, ...]
    skills: dict[str, str]  # Each skill's installed name
    text_for: str = "generic"  # The host whose wording the text has
    program: str = "gstack"
    made: Path | None = None  # The topmost folder that setup had to create
    declined: tuple[str, ...] = ()  # Skills that were uninstalled, and come back only when named
    keeps_names: bool = False  # Whether the user chose these names with the TypeScript gstack installed
    nameless: bool = False  # Whether the skills have no `name`, so that OpenCode skips them
    borrowed: tuple[str, ...] = ()  # Skills that are links to a folder which another site renders

    def label(self) -> str:
        return ", ".join(hosts.find(name).label for name in self.hosts)

    def serving(self, names: Iterable[str]) -> "Site":
        """Return the site with these hosts besides its own."""
        wanted = {*self.hosts, *names}
        return self._replace(hosts=tuple(name for name in hosts.HOSTS if name in wanted) or ("generic",))

    def folders_read(self) -> list[Path]:
        """Return the user folders that the site's hosts load skills from."""
        return [folder for name in self.hosts for folder in hosts.find(name).folders_read()]

    def linked(self) -> dict[Path, stamp.Stamp]:
        """Return the user's links to skills of ours. Those of a repository may be anyone's, and are not followed."""
        return {} if self.scope is Scope.PROJECT else stamp.linked(self.folder)

    def names_found(self) -> dict[str, str]:
        """Return the name of each skill that the folder has, or has a link to."""
        return {found.skill: found.name for found in self.linked().values()} | stamp.names(self.folder)

    def shared_with(self, other: "Site") -> set[str]:
        """Return the skills for which links give both sites the very same folder."""
        return {
            skill
            for skill, name in self.skills.items()
            if os.path.realpath(self.folder / name) == os.path.realpath(other.folder / name)
        }

    def project_root(self) -> Path:
        """Return the project that a site of project scope is in."""
        root = git.repository_root(self.folder)
        if root is None or root == Path.home().resolve():
            return self.folder.parent.parent
        return root

    def as_pulled(self) -> "Site":
        """Return the site as its folder now has it: a teammate may have renamed, added or declined skills."""
        if self.scope is not Scope.PROJECT:
            return self
        present = {found.name for found in stamp.owned(self.folder).values()}
        skills = dict(self.skills)
        for skill, name in stamp.names(self.folder).items():
            if skills.get(skill) not in present:
                skills[skill] = name
        choices = records.read(self.folder / CHOICES, _parse_choices)
        if choices is None:
            declined = tuple(skill for skill in self.declined if skill not in skills)
            return self._replace(skills=skills, declined=declined, keeps_names=False, nameless=False)
        return self._replace(skills=skills, **choices).without_declined()

    def without_declined(self) -> "Site":
        skills = {skill: name for skill, name in self.skills.items() if skill not in self.declined}
        return self._replace(skills=skills)

    def target(self, blocks: bool) -> Target:
        """Return what the site's skills are rendered for."""
        served = [hosts.find(name) for name in self.hosts]
        host = hosts.find(self.text_for)._replace(
            label=self.label(),
            triggers=any(host.triggers for host in served),
            substitutes="|".join(host.substitutes for host in served if host.substitutes),
        )
        blocks = blocks or any(host.always_blocks for host in served)
        return Target(host, blocks, self.program, self.skills, portable=self.scope is Scope.PROJECT)


class HookSite(NamedTuple):
    """A settings file that holds our hook."""

    file: Path
    host: str
    scope: Scope
    made: Path | None  # The file, or the topmost folder above it, if setup had to create it
    was_empty: Mapping[str, str] = {}  # The white space in each empty list or object that setup added to
    added_keys: tuple[str, ...] = ()  # Top-level keys that setup added because the host requires them


class Installs(NamedTuple):
    sites: dict[Path, Site]
    hooks: dict[Path, HookSite]
    # Hosts that were uninstalled, and come back only when named: under "user", or under a project's root.
    declined_hosts: dict[str, set[str]]


def load() -> Installs:
    return records.read(paths.data() / NAME, _parse, newest=FORMAT) or Installs({}, {}, {})


@contextlib.contextmanager
def opened(*, read_only: bool = False) -> Iterator[Installs]:
    """Load the record, and keep other gstack commands from changing installed skills meanwhile."""
    if read_only:
        yield load()
        return
    with files.locked(paths.make_data(), LOCK_SECONDS):
        yield load()


def save(installs: Installs) -> None:
    """Store the record, or remove it when it has nothing to say."""
    document = {
        "sites": [_to_json(site) for site in installs.sites.values() if site.skills or site.declined],
        "hooks": [_to_json(hook) for hook in installs.hooks.values()],
        "declined_hosts": {where: sorted(names) for where, names in installs.declined_hosts.items() if names},
    }
    _store(paths.data() / NAME, document, FORMAT)


def share_choices(site: Site) -> None:
    """Store a project site's choices in its folder, to be committed with the skills."""
    if site.scope is Scope.PROJECT:
        choices = {
            "declined": sorted(site.declined),
            "keeps_names": site.keeps_names,
            "nameless": site.nameless,
        }
        _store(site.folder / CHOICES, choices, 1)


def first_missing(path: Path) -> Path | None:
    """Return the topmost part of a path that does not exist yet."""
    for step in (*reversed(path.parents), path):
        if not step.exists():
            return step
    return None


def _store(path: Path, document: dict[str, Any], version: int) -> None:
    data = records.dump(document, version)
    if not any(document.values()):
        if path.exists():
            path.unlink()
    elif data != records.contents(path):
        records.put(path.parent, path.name, File(data))


def _parse(document: dict[str, Any]) -> Installs:
    sites = [Site(**_from_json(fields)) for fields in document["sites"]]
    if document["format"] == 1:
        sites = [site._replace(declined=_left_out_in_format_1(site)) for site in sites]
    hooks = [HookSite(**_from_json(fields)) for fields in document["hooks"]]
    declined_hosts = {where: set(names) for where, names in document.get("declined_hosts", {}).items()}
    return Installs(
        {site.folder: site for site in sites}, {hook.file: hook for hook in hooks}, declined_hosts
    )


def _left_out_in_format_1(site: Site) -> tuple[str, ...]:
    """Return the skills of that time which the site lacks by the user's choice, not because of a clash."""
    prefixes = {name.removesuffix(skill) for skill, name in site.skills.items()}

    def clashed(skill: str) -> bool:
        folders = [site.folder / (prefix + skill) for prefix in prefixes]
        return any(folder.exists() and not (folder / stamp.NAME).exists() for folder in folders)

    return tuple(skill for skill in _SKILLS_OF_FORMAT_1 if skill not in site.skills and not clashed(skill))


def _parse_choices(document: dict[str, Any]) -> dict[str, Any]:
    flags = {key: bool(document.get(key)) for key in ("keeps_names", "nameless")}
    return flags | {"declined": tuple(map(str, document["declined"]))}


def _from_json(fields: dict[str, Any]) -> dict[str, Any]:
    types: dict[str, type] = {"scope": Scope}
    types |= dict.fromkeys(("folder", "file", "made"), Path)
    types |= dict.fromkeys(("hosts", "declined", "borrowed", "added_keys"), tuple)
    return fields | {key: kind(fields[key]) for key, kind in types.items() if fields.get(key) is not None}


def _to_json(row: Site | HookSite) -> dict[str, Any]:
    return {key: str(value) if isinstance(value, Path) else value for key, value in row._asdict().items()}
