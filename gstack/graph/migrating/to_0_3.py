"""0.3 names each resource, and each location that hosts are given, by what it is."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gstack.graph import formats
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, FaultError
from gstack.graph.node import Node
from gstack.graph.provider import Provider
from gstack.graph.source import DATA_SUFFIXES
from gstack.graph.tree import Tree

_LOCATION = "agent-graph.resource-location"
_SUCCESSORS = {
    f"{_LOCATION}.v1": f"{_LOCATION}.graph-action.v1 for a context-view, else {_LOCATION}.file.v1",
    f"{_LOCATION}.v2": f"{_LOCATION}.host-action.v1",
    formats.RESOURCE_V1: f"{formats.GRAPH_ACTION_V1} for a context-view, else {formats.FILE_V1}",
    formats.RESOURCE_V2: formats.HOST_ACTION_V1,
}
_OLD_NAME = re.compile(r"agent-graph\\*\.resource(-location)?\\*\.v[12]\b")  # In regular expressions too


def descriptors(provider: Provider, files: list[Path], tree: Tree) -> Iterator[Node]:
    """Those with an old identifier, whether or not a Graph uses them yet."""
    nearby = (f for f in files if f.is_relative_to(provider.root) and f.suffix.lower() in DATA_SUFFIXES)
    for path in sorted({*nearby, *provider.descriptors}):
        if path.resolve().is_relative_to(provider.root.resolve()) and tree.mentions(path, "agent-graph"):
            try:
                document = tree.source(path).parse()
            except FaultError:
                continue  # Validating the result reports it, if it is in use
            if document["schema"].text in formats.DESCRIPTORS_OF["0.2"]:
                yield document


def rename(descriptor: Node, tree: Tree, unsettled: list[Fault]) -> None:
    with editing(tree, descriptor.file, unsettled) as editor:
        editor.put((), {"schema": _identifier(descriptor)})


def _identifier(descriptor: Node) -> str:
    if descriptor["schema"].text == formats.RESOURCE_V2:
        return formats.HOST_ACTION_V1
    signs = descriptor["path"].present, descriptor["materializer"].present, descriptor["kind"].text
    match signs:
        case (True, False, kind) if kind != "context-view":
            return formats.FILE_V1
        case (False, True, "context-view"):
            return formats.GRAPH_ACTION_V1
    message = (
        "This is neither a file ('path' and a static kind) nor a context-view with a 'materializer'. "
        "Make it one of them, and migrate again."
    )
    raise FaultError(descriptor["schema"].fault("migrate-ambiguous", message))


def host_code(files: Iterable[Path], tree: Tree) -> Iterator[Fault]:
    """Lines that name an old identifier. Most have two successors, so code is never rewritten."""
    for path in files:
        if tree.mentions(path, "agent-graph"):
            text = tree.read(path).replace(b"\0", b"").decode(errors="replace")
            for number, line in enumerate(text.split("\n"), 1):
                for old in dict.fromkeys(match[0].replace("\\", "") for match in _OLD_NAME.finditer(line)):
                    message = f"0.3 has no {old}. Use {_SUCCESSORS[old]}."
                    yield Fault(path, number, "host-code-outdated", message, "warning")
