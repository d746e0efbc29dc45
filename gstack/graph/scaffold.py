"""Writes new Providers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gstack.graph import formats, names, prose
from gstack.graph.codes import Code
from gstack.graph.faults import FaultError, display_path, errors, shortened
from gstack.graph.tree import Tree, absolute
from gstack.graph.validate import find_faults
from gstack.graph.workspace import Scope, Workspace
from gstack.text import one_line, plural


class Created(NamedTuple):
    """A Provider that was just written."""

    manifest: Path  # From the folder as the caller gave it
    files: list[Path]  # The manifest is among them

    def document(self) -> dict[str, Any]:
        return {
            "state": "created",
            "manifest": str(self.manifest),
            "files": sorted(display_path(file) for file in self.files),
        }

    def summary(self) -> str:
        return f"Created {self.manifest} and {plural(len(self.files) - 1, 'more file')}."


def init(folder: Path, name: str) -> Created:
    """Write a Provider of one step, whose id is the slug of its name."""
    title = shortened(one_line(name), formats.MAX_NAME)
    return create(folder, prose.render_folder("init", id=names.chosen_id(name, "--id"), name=title))


def create(folder: Path, contents: Mapping[str, str | bytes]) -> Created:
    """Write these files, by path, if none of them exists and together they make a valid Provider."""
    root = absolute(folder)
    tree = Tree()
    for name in sorted(contents, key=lambda name: name == formats.MANIFEST_NAME):  # Last, it marks the end
        tree.create(root / name, contents[name])
    tree.refuse_existing(Code.PROVIDER_TARGET_EXISTS, may_resume=not (root / formats.MANIFEST_NAME).exists())
    faults = errors(find_faults(Workspace(Scope(root), tree)))
    # The folder may already hold Skills of the user's, whose faults are no reason to stop
    in_new_files = [fault for fault in faults if fault.file in tree.changes]
    if in_new_files:
        raise FaultError(*in_new_files)
    tree.write()
    return Created(folder / formats.MANIFEST_NAME, list(tree.changes))
