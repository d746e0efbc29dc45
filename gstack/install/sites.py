"""installs.json: the folders that setup has installed into, and the settings files that hold its hook."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack import files, paths
from gstack.install import stamp
from gstack.render import hosts, records
from gstack.render.templates import File, Target

NAME = "installs.json"
LOCK_SECONDS = 20


class Site(NamedTuple):
    folder: Path
    scope: str  # user, project or dir
    hosts: tuple[str, ...]
    skills: dict[str, str]  # Each skill's installed name
    text_for: str = "generic"  # The host whose wording the text has
    program: str = "gstack"
    made: Path | None = None  # The topmost folder that setup had to create

    def label(self) -> str:
        return ", ".join(hosts.find(name).label for name in self.hosts)

    def as_pulled(self) -> "Site":
        """In a repository, a teammate may have changed the prefix since our record was made."""
        if self.scope != "project":
            return self
        gone = {skill for skill, name in self.skills.items() if not stamp.read(self.folder / name)}
        renamed = {skill: name for skill, name in stamp.names(self.folder).items() if skill in gone}
        return self._replace(skills=self.skills | renamed)

    def target(self, blocks: bool) -> Target:
        served = [hosts.find(name) for name in self.hosts]
        host = hosts.find(self.text_for)._replace(
            label=self.label(),
            triggers=any(host.triggers for host in served),
            substitutes="|".join(host.substitutes for host in served if host.substitutes),
        )
        blocks = blocks or any(host.always_blocks for host in served)
        return Target(host, blocks, self.program, self.skills, portable=self.scope == "project")


class HookSite(NamedTuple):
    file: Path
    host: str
    scope: str
    made: Path | None  # The file, or the topmost folder above it, if setup had to create it


class Installs(NamedTuple):
    sites: dict[Path, Site]
    hooks: dict[Path, HookSite]


def load() -> Installs:
    return records.read(paths.data() / NAME, _parse) or Installs({}, {})


@contextlib.contextmanager
def opened(*, read_only: bool = False) -> Iterator[Installs]:
    """Keeps other gstack commands from changing installed skills meanwhile."""
    with contextlib.nullcontext() if read_only else files.locked(paths.make_data(), LOCK_SECONDS):
        yield load()


def _parse(document: dict[str, Any]) -> Installs:
    sites = [Site(**_typed(fields)) for fields in document["sites"]]
    hooks = [HookSite(**_typed(fields)) for fields in document["hooks"]]
    return Installs({site.folder: site for site in sites}, {hook.file: hook for hook in hooks})


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    types: dict[str, type] = {"folder": Path, "file": Path, "made": Path, "hosts": tuple}
    return fields | {key: kind(fields[key]) for key, kind in types.items() if fields.get(key)}


def _plain(row: Site | HookSite) -> dict[str, Any]:
    return {key: str(value) if isinstance(value, Path) else value for key, value in row._asdict().items()}


def save(installs: Installs) -> None:
    path = paths.data() / NAME
    installs = installs._replace(
        sites={folder: site for folder, site in installs.sites.items() if site.skills}
    )
    data = records.dump({key: [*map(_plain, rows.values())] for key, rows in installs._asdict().items()})
    if not installs.sites and not installs.hooks:
        path.unlink(missing_ok=True)
    elif data != records.contents(path):
        records.put(path.parent, NAME, File(data))


def first_missing(path: Path) -> Path | None:
    return next((step for step in (*reversed(path.parents), path) if not step.exists()), None)
