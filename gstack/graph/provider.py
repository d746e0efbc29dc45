"""Loads what a manifest refers to. It notes each fault and goes on, so that one pass finds them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gstack.graph import formats
from gstack.graph.checks import rules
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, quoted
from gstack.graph.node import Node
from gstack.graph.source import has_data_suffix
from gstack.graph.terms import NodeKind
from gstack.graph.tree import Tree, absolute


@dataclass
class Provider:
    """The documents of a Provider that could be parsed, and the faults that loading them found."""

    manifest_path: Path
    manifest: Node
    catalog: Node | None = None
    graphs: list[Node] = field(default_factory=list)
    actions: dict[Path, Node] = field(default_factory=dict)
    descriptors: dict[Path, Node] = field(default_factory=dict)
    resources: dict[Path, Node] = field(default_factory=dict)  # Descriptors and frontmatter, in loading order
    faults: list[Fault] = field(default_factory=list)

    @property
    def root(self) -> Path:
        return self.manifest_path.parent

    @property
    def id(self) -> str:
        return self.manifest["id"].text

    def graphs_by_id(self) -> dict[str, Node]:
        return {graph["id"].text: graph for graph in self.graphs if graph["id"].text}

    def knows_every_graph(self) -> bool:
        """Tell whether every listed Graph was loaded. If not, an unknown id may be that of a broken one."""
        loaded = len(self.graphs_by_id())
        return loaded > 0 and loaded == len(self.manifest["graphs"].items)

    def nodes(self, *kinds: NodeKind) -> Iterator[Node]:
        """Yield the nodes of these kinds from every Graph."""
        for graph in self.graphs:
            for node in graph["nodes"].items:
                if node["kind"].text in kinds:
                    yield node

    def catalog_entries(self) -> list[Node]:
        if self.catalog is None:
            return []
        return self.catalog["codes"].items

    def catalog_codes(self) -> set[str]:
        return {entry["code"].text for entry in self.catalog_entries()}

    def path_of(self, reference: Node) -> Path:
        """Return the file that a reference names. References start at the root, whichever file they are in."""
        return absolute(self.root / reference.text)

    def action_at(self, reference: Node) -> Node | None:
        return self.actions.get(self.path_of(reference))

    def contains(self, path: Path) -> bool:
        """Tell whether a path lies in the Provider's folder once links are followed."""
        return path.resolve().is_relative_to(self.root.resolve())


def load(manifest_path: Path, tree: Tree) -> Provider:
    """Return the Provider of a manifest, however broken it is."""
    return _Loader(manifest_path, tree).load()


class _Loader:
    def __init__(self, manifest_path: Path, tree: Tree) -> None:
        self._provider = Provider(manifest_path, Node(manifest_path, 1, present=False))
        self._tree = tree
        self._faults = self._provider.faults
        self._seen_actions: set[Path] = set()
        self._seen_resources: set[Path] = set()

    def load(self) -> Provider:
        provider = self._provider
        if manifest := self._read_and_check(provider.manifest_path, formats.MANIFEST, "The manifest"):
            provider.manifest = manifest
        self._load_catalog(provider.manifest["catalogs"]["codes"])
        for reference in provider.manifest["graphs"].items:
            self._load_graph(reference)
        return provider

    def _load_catalog(self, reference: Node) -> None:
        if path := self._locate(reference):
            self._provider.catalog = self._read_and_check(path, formats.CATALOG, "The catalog")
        for entry in self._provider.catalog_entries():
            self._load_resource(entry["document"])

    def _load_graph(self, reference: Node) -> None:
        path = self._locate(reference)
        if path is None:
            return
        graph = self._read_and_check(path, formats.GRAPH, "The Graph")
        if graph is None:
            return
        self._provider.graphs.append(graph)
        for node in graph["nodes"].items:
            self._load_actions_and_resources(node)
            self._load_actions_and_resources(node["delegated"])

    def _load_actions_and_resources(self, owner: Node) -> None:
        for key in ("action", "inspectionAction", "resolutionAction"):
            self._load_action(owner[key])
        for need in ("required", "recommended"):
            for reference in owner["resources"][need].items:
                self._load_resource(reference)

    def _load_action(self, reference: Node) -> None:
        path = self._locate(reference)
        if path is None or path in self._seen_actions:
            return
        self._seen_actions.add(path)
        action = self._read_and_check(path, formats.ACTION, "The Action")
        if action is None:
            return
        self._provider.actions[path] = action
        for key in ("entry", "skill", "inputSchema", "outputSchema"):
            self._locate(action[key])
        for file in action["files"].items:
            self._locate(file)

    def _load_resource(self, reference: Node) -> None:
        path = self._locate(reference)
        if path is None or path in self._seen_resources:
            return
        self._seen_resources.add(path)
        if not has_data_suffix(path):
            self._load_markdown_resource(path)
            return
        document = self._read(path)
        if document is None:
            return
        if document["schema"].text in formats.DESCRIPTORS:
            self._load_descriptor(document)
        else:
            self._load_unknown_descriptor(document)

    def _load_descriptor(self, descriptor: Node) -> None:
        rule = formats.DESCRIPTORS[descriptor["schema"].text]
        self._faults += rules.apply(rule, descriptor, "The resource")
        self._provider.descriptors[descriptor.file] = descriptor
        self._provider.resources[descriptor.file] = descriptor
        self._locate(descriptor["path"])
        self._load_action(descriptor["materializer"])

    def _load_unknown_descriptor(self, document: Node) -> None:
        """Load a data file with no known `schema` as Markdown, so that the code is Agent Graph's."""
        try:
            self._tree.source(document.file, markdown=True).parse()
        except FaultError as error:
            message = (
                "A YAML or JSON resource must be a descriptor, and this one has no known 'schema'. "
                f"Use {formats.RESOURCE_V1} for 0.2, or an identifier such as {formats.FILE_V1} for 0.3."
            )
            self._faults.append(document["schema"].fault(error.faults[0].code, message))
        else:
            self._load_markdown_resource(document.file)

    def _load_markdown_resource(self, path: Path) -> None:
        header = self._read(path, markdown=True)
        if header is None:
            return
        text_fields = ["id*", "kind*"]
        if header["media-type"].value is not None:
            text_fields.append("media-type")
        elif header["mediaType"].value is not None:
            text_fields.append("mediaType")
        all_text = rules.record(dict.fromkeys(text_fields, rules.text(may_be_empty=True)), closed=False)
        self._faults += rules.apply(all_text, header, "The frontmatter", Code.RESOURCE_METADATA_INVALID)
        if isinstance(header["kind"].value, str):
            static = rules.one_of(*formats.STATIC_KINDS)
            self._faults += rules.apply(static, header["kind"], "'kind'", Code.RESOURCE_KIND_INVALID)
        self._provider.resources[path] = header

    def _locate(self, reference: Node) -> Path | None:
        """Return the file that a reference names, or note a fault if it is missing or out of bounds."""
        if not reference.text:
            return None
        path = self._provider.path_of(reference)
        if not self._tree.is_file(path):
            name = quoted(reference.text)
            message = f"There is no file {name}. Add it, or give its path from the Provider's folder."
            self._faults.append(reference.fault(Code.FILE_MISSING, message))
            return None
        if not self._provider.contains(path):
            message = f"A link leads {quoted(reference.text)} out of the Provider. Copy the file in."
            self._faults.append(reference.fault(Code.PATH_SYMLINK_OUTSIDE_PROVIDER, message))
            return None
        return path

    def _read_and_check(self, path: Path, rule: rules.Rule, name: str) -> Node | None:
        """Return a file's document, and note where it breaks the rule."""
        document = self._read(path)
        if document is not None:
            self._faults += rules.apply(rule, document, name)
        return document

    def _read(self, path: Path, *, markdown: bool = False) -> Node | None:
        """Return a file's document or frontmatter, or note why it has none."""
        try:
            source = self._tree.source(path, markdown=markdown)
            self._faults += source.encoding_faults()
            return source.parse()
        except FaultError as error:
            self._faults += error.faults
            return None
