"""A folder of rendered skills as a build product: replaced, not merged, but only where a render wrote it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.render import records
from gstack.render.templates import File

MANIFEST = ".gstack-render.json"


class Step(NamedTuple):
    folder: Path
    name: str
    file: File | None  # None removes it
    foreign: bool  # Whether it would replace, or write through, something that no render made


def plan(out: Path, rendered: dict[str, dict[str, File]], *, whole: bool) -> list[Step]:
    """Return a step for each file that differs. If `rendered` is the `whole` set, other skills are to go."""
    wanted: dict[str, dict[str, File]] = {}
    if whole:
        for manifest in sorted(out.glob(f"*/{MANIFEST}")):
            if _listed(manifest.parent) and not manifest.parent.is_symlink():
                wanted[manifest.parent.name] = {}
    wanted |= rendered
    return [step for name, skill in wanted.items() for step in _steps(out / name, skill)]


def _listed(folder: Path) -> list[str]:
    """Return the files that a render wrote here. A copy under another name is the user's, and has none."""

    def parse(record: dict[str, Any]) -> list[str]:
        if record.get("name") != folder.name:
            return []
        return [records.inner_path(name) for name in record["files"]]

    return records.read(folder / MANIFEST, parse) or []


def _steps(folder: Path, skill: dict[str, File]) -> Iterator[Step]:
    listed = _listed(folder)
    wanted: dict[str, File | None] = dict.fromkeys(listed)  # What the skill no longer has stays None
    wanted |= skill
    wanted[MANIFEST] = File(records.dump({"name": folder.name, "files": list(skill)})) if skill else None
    for name, file in wanted.items():
        present = records.contents(folder / name)
        if present != (file.data if file else None):
            is_unlisted = present is not None and name not in (*listed, MANIFEST)
            yield Step(folder, name, file, foreign=is_unlisted or records.through_link(folder, name))


def write(steps: list[Step]) -> None:
    """Carry out the steps, or none of them if one would touch something that no render made."""
    for step in steps:
        if step.foreign:
            raise GstackError(
                f"{step.folder / step.name} is not from an earlier render, so nothing was written. "
                "Choose another --out, or use `gstack setup` to install skills."
            )
    for step in steps:
        records.put(step.folder, step.name, step.file)
