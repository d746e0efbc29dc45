"""What setup tells the user about the hosts, the names and this program. None of it stops a setup."""

import re
from collections.abc import Iterator
from pathlib import Path

from gstack import catalog, paths
from gstack.install import events, program, stamp, typescript
from gstack.install.hooks import HookChange, HookStatus
from gstack.install.placement import Request
from gstack.install.report import setup_command
from gstack.install.sites import Scope, Site
from gstack.install.typescript import SAFE_PREFIX
from gstack.paths import with_tilde
from gstack.render import hosts
from gstack.render.hosts import Host
from gstack.render.templates import MAIN

_NAME_LINE = re.compile(rb"(?m)^name:[ \t\"']*([\w-]+)")
_HEADER_BYTES = 4096
_WHAT_HOOKS_DO = (
    "The hooks read your prompts and plans in plan mode, the conversation's transcript, the files that the "
    "agent opens or patches, and this repository's decision records. They contact nothing but your brain, "
    "which they search with words from a plan-mode prompt.",
    "They keep each plan that you approve, in your brain (the built-in one, unless you have gbrain), and a "
    "note of what each conversation was shown. To keep no plans: gstack config set keep_plans off",
)


def on_other_copies(site: Site) -> Iterator[str]:
    """Yield what would keep a host from using the copies in this site."""
    for host in map(hosts.find, site.hosts):
        for folder in dict.fromkeys([site.folder, *host.folders_read()]):
            for path, name in _namesakes(folder, set(site.skills.values())):
                yield (
                    f"{host.label} also loads {path}, another skill named {name}, and may prefer it. "
                    f"`gstack setup --prefix {SAFE_PREFIX}` gives ours other names."
                )


def on_new_names(site: Site, request: Request) -> Iterator[str]:
    """Yield how a site's new names stand with the TypeScript gstack."""
    advice = f"To keep clear of it: {setup_command(site)} --prefix {SAFE_PREFIX}"
    is_swept = any(name.startswith("gstack") for name in site.skills.values())
    if is_swept and not typescript.needs_links(site):
        yield (
            f"The TypeScript gstack, if you install it, may replace or remove skills with these names in "
            f"{with_tilde(site.folder)}, and your edits with them. {advice}"
        )
    elif site.keeps_names:
        yield f"The TypeScript gstack may take or hide these names in {with_tilde(site.folder)}. {advice}"
    elif request.prefix is None and any(name.startswith(f"{SAFE_PREFIX}-") for name in site.skills.values()):
        yield f"The TypeScript gstack is installed and has the same skill names, so ours start with {SAFE_PREFIX}-."


def on_hooks(request: Request, planned: list[HookChange]) -> Iterator[str]:
    """Yield what the hooks that were asked for will read and keep."""
    working = [change.site.host for change in planned if change.status is not HookStatus.FAILED]
    if not request.hook or not events.PLAN_MODE.keys() & working:
        return
    yield from _WHAT_HOOKS_DO
    if request.project:
        yield "Once committed, they do the same for each teammate who has gstack, in that teammate's brain."


def on_request(request: Request, wanted: list[Host], chosen: list[Site]) -> Iterator[str]:
    """Yield what the user still has to do, or may have expected of this setup."""
    for host in wanted:
        if request.project and not host.project:
            yield f"{host.label} cannot load skills from a repository. Use `gstack setup --host {host.name}`."
        elif host.sandboxed:
            yield f"{host.label} sandboxes commands: when it asks, let gstack write to {paths.data()}."
    if not request.skills or catalog.AUTOPLAN in request.skills:
        declined = {skill for site in chosen for skill in site.declined}
        for skill in sorted(declined & catalog.templates().keys()):
            yield f"{skill} stays uninstalled. Add --skill {skill} to have it back."
    if program.is_temporary():
        yield "This gstack is in a cache that may be cleaned. Install it for good, and run setup again."
    elif any(site.scope is Scope.PROJECT for site in chosen) and not program.on_path():
        yield "Skills in a repository call plain `gstack`. Put it on the PATH that your agent has."


def _namesakes(folder: Path, names: set[str]) -> Iterator[tuple[Path, str]]:
    """Yield other people's skills that have one of these names. Hosts go by the frontmatter, not the folder."""
    for path in sorted(folder.glob(f"*/{MAIN}")):
        try:
            with path.open("rb") as stream:
                found = _NAME_LINE.search(stream.read(_HEADER_BYTES))
        except OSError:  # The host cannot read it either
            continue
        if found and found[1].decode() in names and not (path.parent / stamp.NAME).exists():
            yield path.parent, found[1].decode()
