"""Loads what a manifest refers to. It notes each fault and goes on, so that one pass finds them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gstack.graph import formats
from gstack.graph.checks import rules
from gstack.graph.faults import Fault, FaultError, quoted
from gstack.graph.node import Node
from gstack.graph.source import DATA_SUFFIXES
from gstack.graph.tree import Tree, absolute


@dataclass
class Provider:
    path: Path  # The manifest's
    manifest: Node
    catalog: Node | None = None
    graphs: list[Node] = field(default_factory=list)
    actions: dict[Path, Node] = field(default_factory=dict)
    descriptors: dict[Path, Node] = field(default_factory=dict)
    resources: dict[Path, Node] = field(default_factory=dict)  # Descriptors and frontmatter, in loading order
    faults: list[Fault] = field(default_factory=list)

    @property
    def root(self) -> Path:
        return self.path.parent

    @property
    def id(self) -> str:
        return self.manifest["id"].text

    def graphs_by_id(self) -> dict[str, Node]:
        return {graph["id"].text: graph for graph in self.graphs if graph["id"].text}

    def knows_every_graph(self) -> bool:
        """If not, a name that matches no Graph may be that of a broken one."""
        return 0 < len(self.graphs_by_id()) == len(self.manifest["graphs"].items)

    def nodes(self, *kinds: str) -> Iterator[Node]:
        return (node for graph in self.graphs for node in graph["nodes"].items if node["kind"].text in kinds)

    def target(self, reference: Node) -> Path:
        return absolute(self.root / reference.text)

    def action(self, reference: Node) -> Node | None:
        return self.actions.get(self.target(reference))


def load(path: Path, tree: Tree) -> Provider:
    loader = _Loader(Provider(path, Node(path, 1, present=False)), tree)
    loader.load()
    return loader.provider


class _Loader:
    def __init__(self, provider: Provider, tree: Tree) -> None:
        self.provider, self._tree = provider, tree
        self._faults = provider.faults
        self._seen: set[tuple[str, Path]] = set()

    def load(self) -> None:
        provider = self.provider
        provider.manifest = (
            self._checked(provider.path, formats.MANIFEST, "The manifest") or provider.manifest
        )
        if path := self._new("catalog", provider.manifest["catalogs"]["codes"]):
            provider.catalog = self._checked(path, formats.CATALOG, "The catalog")
        for entry in provider.catalog["codes"].items if provider.catalog else []:
            self._resource(entry["document"])
        for reference in provider.manifest["graphs"].items:
            if (path := self._file(reference)) and (graph := self._checked(path, formats.GRAPH, "The Graph")):
                provider.graphs.append(graph)
                for node in graph["nodes"].items:
                    self._node(node)

    def _node(self, node: Node) -> None:
        for part in (node, node["delegated"]):
            for key in ("action", "inspectionAction", "resolutionAction"):
                self._action(part[key])
            for reference in part["resources"]["required"].items + part["resources"]["recommended"].items:
                self._resource(reference)

    def _action(self, reference: Node) -> None:
        path = self._new("action", reference)
        if path and (action := self._checked(path, formats.ACTION, "The Action")):
            self.provider.actions[path] = action
            for key in ("entry", "skill", "inputSchema", "outputSchema"):
                self._file(action[key])
            for file in action["files"].items:
                self._file(file)

    def _resource(self, reference: Node) -> None:
        if not (path := self._new("resource", reference)):
            return
        if path.suffix.lower() not in DATA_SUFFIXES:
            self._markdown(path)
        elif document := self._read(path):
            if document["schema"].text in formats.DESCRIPTORS:
                self._descriptor(document)
            else:
                self._unknown_descriptor(document)

    def _descriptor(self, document: Node) -> None:
        self._faults += rules.apply(formats.DESCRIPTORS[document["schema"].text], document, "The resource")
        self.provider.descriptors[document.file] = self.provider.resources[document.file] = document
        self._file(document["path"])
        self._action(document["materializer"])

    def _unknown_descriptor(self, document: Node) -> None:
        """Agent Graph reads such a file as Markdown, and names the fault accordingly."""
        try:
            self._tree.source(document.file, markdown=True).parse()
        except FaultError as error:
            message = (
                "A YAML or JSON resource must be a descriptor, and this one has no known 'schema'. "
                f"Use {formats.RESOURCE_V1} for 0.2, or an identifier such as {formats.FILE_V1} for 0.3."
            )
            self._faults.append(document["schema"].fault(error.faults[0].code, message))
        else:
            self._markdown(document.file)

    def _markdown(self, path: Path) -> None:
        if not (header := self._read(path, markdown=True)):
            return
        media = [key for key in ("media-type", "mediaType") if header[key].value is not None][:1]
        strings = rules.record(dict.fromkeys(["id*", "kind*", *media], rules.text()), closed=False)
        self._faults += rules.apply(strings, header, "The frontmatter", "resource-metadata-invalid")
        if isinstance(header["kind"].value, str):
            static = rules.one_of(*formats.STATIC_KINDS)
            self._faults += rules.apply(static, header["kind"], "'kind'", "resource-kind-invalid")
        self.provider.resources[path] = header

    def _new(self, role: str, reference: Node) -> Path | None:
        """The file referred to, unless it was loaded in this role before."""
        path = self._file(reference)
        if path is None or (role, path) in self._seen:
            return None
        self._seen.add((role, path))
        return path

    def _file(self, reference: Node) -> Path | None:
        if not reference.text:
            return None
        path, name = self.provider.target(reference), quoted(reference.text)
        if not self._tree.is_file(path):
            message = f"There is no file {name}. Add it, or give its path from the Provider's folder."
            self._faults.append(reference.fault("file-missing", message))
        elif not path.resolve().is_relative_to(self.provider.root.resolve()):
            message = f"A link leads {name} out of the Provider. Copy the file in."
            self._faults.append(reference.fault("path-symlink-outside-provider", message))
        else:
            return path
        return None

    def _checked(self, path: Path, rule: rules.Rule, name: str) -> Node | None:
        if document := self._read(path):
            self._faults += rules.apply(rule, document, name)
        return document

    def _read(self, path: Path, *, markdown: bool = False) -> Node | None:
        try:
            source = self._tree.source(path, markdown=markdown)
            self._faults += source.encoding_faults()
            return source.parse()
        except FaultError as error:
            self._faults += error.faults
            return None
