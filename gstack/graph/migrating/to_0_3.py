"""0.3 names each resource, and each location that hosts are given, by what it is."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gstack.graph import formats
from gstack.graph.codes import Code
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, FaultError, Severity
from gstack.graph.node import Node
from gstack.graph.provider import Provider
from gstack.graph.source import has_data_suffix
from gstack.graph.terms import Release
from gstack.graph.tree import Tree, searchable_text

_LOCATION = "agent-graph.resource-location"
_SUCCESSORS = {
    f"{_LOCATION}.v1": f"{_LOCATION}.graph-action.v1 for a context-view, else {_LOCATION}.file.v1",
    f"{_LOCATION}.v2": f"{_LOCATION}.host-action.v1",
    formats.RESOURCE_V1: f"{formats.GRAPH_ACTION_V1} for a context-view, else {formats.FILE_V1}",
    formats.RESOURCE_V2: formats.HOST_ACTION_V1,
}
# Backslashes may stand before the dots, as they do in a host's regular expressions
_OLD_IDENTIFIER = re.compile(r"agent-graph\\*\.resource(?:-location)?\\*\.v[12]\b")


def old_descriptors(provider: Provider, files: list[Path], tree: Tree) -> Iterator[Node]:
    """Yield the Provider's descriptors that have a 0.2 identifier, whether or not a Graph uses them yet."""
    candidates = set(provider.descriptors)
    candidates.update(file for file in files if file.is_relative_to(provider.root) and has_data_suffix(file))
    for path in sorted(candidates):
        if not provider.contains(path) or not tree.mentions(path, "agent-graph"):
            continue
        try:
            document = tree.source(path).parse()
        except FaultError:
            continue  # Validating the result reports it, if it is in use
        if document["schema"].text in formats.DESCRIPTOR_IDENTIFIERS[Release.V0_2]:
            yield document


def rename(descriptor: Node, tree: Tree, unsettled: list[Fault]) -> None:
    """Give a descriptor its 0.3 identifier."""
    with editing(tree, descriptor.file, unsettled) as editor:
        editor.put((), {"schema": _new_identifier(descriptor)})


def _new_identifier(descriptor: Node) -> str:
    """Return the identifier for what a descriptor is, or raise FaultError if its fields disagree on that."""
    if descriptor["schema"].text == formats.RESOURCE_V2:
        return formats.HOST_ACTION_V1
    has_path = descriptor["path"].present
    has_materializer = descriptor["materializer"].present
    is_context_view = descriptor["kind"].text == formats.CONTEXT_VIEW
    if has_path and not has_materializer and not is_context_view:
        return formats.FILE_V1
    if is_context_view and has_materializer and not has_path:
        return formats.GRAPH_ACTION_V1
    message = (
        "This is neither a file ('path' and a static kind) nor a context-view with a 'materializer'. "
        "Make it one of them, and migrate again."
    )
    raise FaultError(descriptor["schema"].fault(Code.MIGRATE_AMBIGUOUS, message))


def find_old_identifiers(files: Iterable[Path], tree: Tree) -> Iterator[Fault]:
    """Yield a warning for each old identifier on a line of these files.

    Code is never rewritten, since only its author can tell which of two successors it needs.
    """
    for path in files:
        if not tree.mentions(path, "agent-graph"):
            continue
        lines = searchable_text(tree.read(path)).split("\n")
        for number, line in enumerate(lines, 1):
            found = [spelling.replace("\\", "") for spelling in _OLD_IDENTIFIER.findall(line)]
            for identifier in dict.fromkeys(found):
                message = f"0.3 has no {identifier}. Use {_SUCCESSORS[identifier]}."
                yield Fault(path, number, Code.HOST_CODE_OUTDATED, message, Severity.WARNING)
