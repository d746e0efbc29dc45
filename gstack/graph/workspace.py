"""The Providers and Skills that a command was pointed at, and the way from a Skill to its Provider."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gstack.graph import formats
from gstack.graph.checks import rules
from gstack.graph.faults import FaultError, quoted, refusal, shown
from gstack.graph.node import Node
from gstack.graph.provider import Provider, load
from gstack.graph.tree import Tree, absolute


class Scope(NamedTuple):
    """A manifest or a folder, with further Skills and the registry that resolves `provider:` locators."""

    path: Path
    skills: Sequence[Path] = ()
    registry: Path | None = None


class Workspace:
    def __init__(self, scope: Scope, tree: Tree) -> None:
        self.tree = tree
        path = absolute(scope.path)
        self.folder = path.parent if tree.is_file(path) else path
        self.files = tree.walk(self.folder)
        self.registry = _read_registry(absolute(scope.registry), tree) if scope.registry else None
        self.named_skills = [absolute(s / formats.SKILL_NAME if s.is_dir() else s) for s in scope.skills]
        manifests = [path] if tree.is_file(path) else self._discover()
        self._loaded = {manifest: load(manifest, tree) for manifest in manifests}
        self.providers = list(self._loaded.values())
        # A Provider inside another is often a fixture or a vendored copy, so it has to be named
        roots = {provider.root for provider in self.providers}
        self.nested = [manifest for manifest in self._manifests() if manifest.parent not in roots]
        inner = {manifest.parent for manifest in self.nested}
        self.files = [file for file in self.files if inner.isdisjoint(file.parents)]

    def skills(self) -> list[Path]:
        found = [path for path in self.files if path.name == formats.SKILL_NAME]
        used = [p.target(action["skill"]) for p in self.providers for action in p.actions.values()]
        return sorted({*found, *filter(self.tree.is_file, used), *self.named_skills})

    def resolve(self, locator: Node) -> Provider:
        """The Provider that a Skill's `agent-graph` field names."""
        scheme, colon, reference = locator.text.strip().partition(":")
        if scheme == "provider" and colon:
            return self._registered(locator, reference)
        if scheme != "path" or not reference:
            message = f"{quoted(locator.text)} is no locator. Write 'path:<manifest>' or 'provider:<id>'."
            raise FaultError(locator.fault("skill-locator-invalid", message))
        if re.match(r"/|[A-Za-z]:[\\/]", reference):
            message = "The manifest's path is absolute. Give it from the folder of this Skill."
            raise FaultError(locator.fault("skill-locator-absolute", message))
        return self._provider(locator, absolute(locator.file.parent / reference))

    def _registered(self, locator: Node, name: str) -> Provider:
        if self.registry is None:
            at_hand = [provider for provider in self.providers if provider.id == name]
            if len(at_hand) == 1:
                return at_hand[0]
            message = f"{quoted(name)} does not single out a Provider here. Pass --registry."
            raise FaultError(locator.fault("provider-unresolved", message).as_warning())
        if name not in self.registry:
            raise FaultError(locator.fault("provider-unresolved", f"Add {quoted(name)} to the registry."))
        provider = self._provider(locator, self.registry[name])
        if provider.id and provider.id != name:
            message = f"The registry maps {quoted(name)} to the Provider {quoted(provider.id)}. Mend one."
            raise FaultError(locator.fault("provider-id-mismatch", message))
        return provider

    def _provider(self, locator: Node, manifest: Path) -> Provider:
        if not self.tree.is_file(manifest):
            raise FaultError(locator.fault("file-missing", f"There is no {shown(manifest)}. Mend the path."))
        if manifest not in self._loaded:
            self._loaded[manifest] = load(manifest, self.tree)
        provider = self._loaded[manifest]
        if not provider.graphs and all(provider is not own for own in self.providers):
            message = f"{shown(manifest)} does not load as a Provider. Validate it, or mend the path."
            raise FaultError(locator.fault("schema-invalid", message))
        return provider

    def _discover(self) -> list[Path]:
        """The folder's own manifest, or else the outermost ones below it."""
        own = self.folder / formats.MANIFEST_NAME
        if self.tree.is_file(own):
            return [own]
        if not (manifests := self._manifests()):
            message = "There is no Provider here or below. Name its folder, or run `gstack graph init`."
            raise refusal(own, "file-missing", message)
        roots = {manifest.parent for manifest in manifests}
        return [manifest for manifest in manifests if roots.isdisjoint(manifest.parent.parents)]

    def _manifests(self) -> list[Path]:
        named = (path for path in self.files if path.name == formats.MANIFEST_NAME)
        return [path for path in named if self.tree.mentions(path, "agent-graph.")]


def _read_registry(path: Path, tree: Tree) -> dict[str, Path]:
    document = tree.source(path).parse()
    table = document if document["providers"].value is None else document["providers"]
    paths = rules.record(dict.fromkeys(table.fields, rules.text()))
    if faults := rules.apply(paths, table, "The registry", "registry-invalid"):
        raise FaultError(*faults)
    return {name: absolute(path.parent / manifest.text) for name, manifest in table.fields.items()}
