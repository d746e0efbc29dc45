"""Rendering the skills into a folder, as a build step."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gstack.render import build, hosts, templates
from gstack.render.hosts import Host


@dataclass(frozen=True)
class RenderResult:
    host: Host
    blocks: bool
    skills: list[str]
    stale: list[str]  # The files that differed, by their paths from the output folder


def render(
    host_name: str, out: Path, *, skills: Sequence[str] = (), blocks: bool | None = None, check: bool = False
) -> RenderResult:
    """Write the skills for one host. With `check`, only find out which files are stale.

    No skills means all. If `blocks` is None, the brain blocks are on where there is a brain.
    """
    host = hosts.find(host_name)
    if blocks is None:
        blocks = host.always_blocks or _has_brain()
    target = templates.Target(host, blocks)
    rendered = {skill.name: templates.render_folder(skill, target) for skill in templates.choose(skills)}
    steps = build.plan(out, rendered, whole=not skills)
    if not check:
        build.write(steps)
    return RenderResult(host, blocks, list(rendered), [f"{step.folder.name}/{step.name}" for step in steps])


def _has_brain() -> bool:
    from gstack.brain import detect  # Slow to import, and often not needed

    return detect.blocks_on()
