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
    """What differs. If `rendered` is the `whole` set, other skills from earlier renders are to go."""
    folders = sorted(path.parent for path in out.glob(f"*/{MANIFEST}")) if whole else []
    earlier = [folder.name for folder in folders if _listed(folder) and not folder.is_symlink()]
    wanted: dict[str, dict[str, File]] = {name: {} for name in earlier} | rendered
    return [step for name, skill in wanted.items() for step in _steps(out / name, skill)]


def _listed(folder: Path) -> list[str]:
    """The files that a render wrote here. A copy under another name is the user's."""

    def parse(record: dict[str, Any]) -> list[str]:
        return [*map(records.relative, record["files"])] if record.get("name") == folder.name else []

    return records.read(folder / MANIFEST, parse) or []


def _steps(folder: Path, skill: dict[str, File]) -> Iterator[Step]:
    listed = _listed(folder)
    manifest = File(records.dump({"name": folder.name, "files": list(skill)})) if skill else None
    for name, file in (dict.fromkeys(listed) | skill | {MANIFEST: manifest}).items():
        present = records.contents(folder / name)
        if present != (file.data if file else None):
            unlisted = present is not None and name not in (*listed, MANIFEST)
            yield Step(folder, name, file, unlisted or records.through_link(folder, name))


def write(steps: list[Step]) -> None:
    for step in steps:
        if step.foreign:
            raise GstackError(
                f"{step.folder / step.name} is not from an earlier render, so nothing was written. "
                "Choose another --out, or use `gstack setup` to install skills."
            )
    for step in steps:
        records.put(step.folder, step.name, step.file)
