"""New Providers."""

from collections.abc import Mapping
from pathlib import Path

from gstack.graph import formats, names, prose
from gstack.graph.faults import FaultError, errors
from gstack.graph.tree import Tree, absolute
from gstack.graph.validate import validate
from gstack.graph.workspace import Scope, Workspace
from gstack.text import one_line


def init(folder: Path, name: str) -> list[Path]:
    """Writes a Provider of one step, and returns its files."""
    title = names.shortened(one_line(name), formats.MAX_NAME)
    return create(folder, prose.render_folder("init", id=names.chosen_id(name, "--id"), name=title))


def create(folder: Path, contents: Mapping[str, str | bytes]) -> list[Path]:
    """Writes these files if none exists and together they make a valid Provider."""
    root, tree = absolute(folder), Tree()
    for name, data in contents.items():
        tree.create(root / name, data)
    tree.refuse_existing("provider-target-exists")
    faults = errors(validate(Workspace(Scope(root), tree)))
    if ours := [fault for fault in faults if fault.file in tree.changes]:
        raise FaultError(*ours)
    tree.write()
    return list(tree.changes)
