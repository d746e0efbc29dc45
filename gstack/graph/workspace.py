"""The Providers and Skills that a command was pointed at, and the way from a Skill to its Provider."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gstack.graph import formats
from gstack.graph.checks import rules
from gstack.graph.codes import Code
from gstack.graph.faults import FaultError, display_path, quoted, refusal
from gstack.graph.node import Node
from gstack.graph.provider import Provider, load
from gstack.graph.tree import Tree, absolute

_ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:[\\/]")  # On any system


class Scope(NamedTuple):
    """What the user pointed a command at."""

    path: Path  # A manifest, or a folder with one or more
    skills: Sequence[Path] = ()  # Further Skills, which must be bound
    registry: Path | None = None  # The file that resolves `provider:` locators


def skill_file(given: Path) -> Path:
    """Return the SKILL.md of a Skill that was given as either its folder or that file."""
    if given.is_dir():
        return given / formats.SKILL_NAME
    return given


class Workspace:
    """The Providers of a scope, loaded, and the files that lie with them."""

    def __init__(self, scope: Scope, tree: Tree) -> None:
        self.tree = tree
        self.named_skills = [absolute(skill_file(skill)) for skill in scope.skills]
        self._registry = None
        if scope.registry:
            self._registry = _read_registry(absolute(scope.registry), tree)

        path = absolute(scope.path)
        if tree.is_file(path):
            files = tree.walk(path.parent)
            manifests = [path]
        else:
            files = tree.walk(path)
            manifests = _outermost_manifests(path, files, tree)
        self._loaded = {manifest: load(manifest, tree) for manifest in manifests}
        self.providers = list(self._loaded.values())

        # A Provider inside another is often a fixture or a vendored copy, so it counts only when named
        roots = {provider.root for provider in self.providers}
        self.nested_manifests = [found for found in _manifests(files, tree) if found.parent not in roots]
        nested_roots = {manifest.parent for manifest in self.nested_manifests}
        self.files = [file for file in files if nested_roots.isdisjoint(file.parents)]

    def skills(self) -> list[Path]:
        """Return every Skill that lies in the scope, was named by the user, or is run by an Action."""
        skills = {path for path in self.files if path.name == formats.SKILL_NAME}
        skills.update(self.named_skills)
        for provider in self.providers:
            for action in provider.actions.values():
                path = provider.path_of(action["skill"])
                if self.tree.is_file(path):
                    skills.add(path)
        return sorted(skills)

    def resolve(self, locator: Node) -> Provider:
        """Return the Provider that a Skill's `agent-graph` field names, or raise FaultError."""
        scheme, colon, reference = locator.text.strip().partition(":")
        if scheme == "provider" and colon:
            return self._provider_by_id(locator, reference)
        if scheme != "path" or not reference:
            message = f"{quoted(locator.text)} is no locator. Write 'path:<manifest>' or 'provider:<id>'."
            raise FaultError(locator.fault(Code.SKILL_LOCATOR_INVALID, message))
        if _ABSOLUTE_PATH.match(reference):
            message = "The manifest's path is absolute. Give it from the folder of this Skill."
            raise FaultError(locator.fault(Code.SKILL_LOCATOR_ABSOLUTE, message))
        return self._provider_at(locator, absolute(locator.file.parent / reference))

    def _provider_by_id(self, locator: Node, name: str) -> Provider:
        """Look an id up in the registry or, without one, among the Providers of the scope."""
        if self._registry is None:
            matching = [provider for provider in self.providers if provider.id == name]
            if len(matching) == 1:
                return matching[0]
            message = f"{quoted(name)} does not single out a Provider here. Pass --registry."
            raise FaultError(locator.fault(Code.PROVIDER_UNRESOLVED, message).as_warning())
        if name not in self._registry:
            raise FaultError(locator.fault(Code.PROVIDER_UNRESOLVED, f"Add {quoted(name)} to the registry."))
        provider = self._provider_at(locator, self._registry[name])
        if provider.id and provider.id != name:
            message = f"The registry maps {quoted(name)} to the Provider {quoted(provider.id)}. Mend one."
            raise FaultError(locator.fault(Code.PROVIDER_ID_MISMATCH, message))
        return provider

    def _provider_at(self, locator: Node, manifest: Path) -> Provider:
        if not self.tree.is_file(manifest):
            message = f"There is no {display_path(manifest)}. Mend the path."
            raise FaultError(locator.fault(Code.FILE_MISSING, message))
        if manifest not in self._loaded:
            self._loaded[manifest] = load(manifest, self.tree)
        provider = self._loaded[manifest]
        # The faults of a Provider in the scope are reported anyway, and those of any other are not
        in_scope = any(provider is own for own in self.providers)
        if not provider.graphs and not in_scope:
            message = f"{display_path(manifest)} does not load as a Provider. Validate it, or mend the path."
            raise FaultError(locator.fault(Code.SCHEMA_INVALID, message))
        return provider


def _manifests(files: list[Path], tree: Tree) -> list[Path]:
    """Return the files that are manifests. Other tools use the name provider.yaml too."""
    named = [path for path in files if path.name == formats.MANIFEST_NAME]
    return [path for path in named if tree.mentions(path, "agent-graph.")]


def _outermost_manifests(folder: Path, files: list[Path], tree: Tree) -> list[Path]:
    """Return the folder's own manifest, or else those below it that lie in no other Provider."""
    own = folder / formats.MANIFEST_NAME
    if tree.is_file(own):
        return [own]
    manifests = _manifests(files, tree)
    if not manifests:
        message = "There is no Provider here or below. Name its folder, or run `gstack graph init`."
        raise refusal(own, Code.FILE_MISSING, message)
    roots = {manifest.parent for manifest in manifests}
    return [manifest for manifest in manifests if roots.isdisjoint(manifest.parent.parents)]


def _read_registry(path: Path, tree: Tree) -> dict[str, Path]:
    """Return the manifest of each Provider id. The table is the whole file, or stands under `providers`."""
    table = tree.source(path).parse()
    if table["providers"].value is not None:
        table = table["providers"]
    all_text = rules.record(dict.fromkeys(table.fields, rules.text(may_be_empty=True)))
    if faults := rules.apply(all_text, table, "The registry", Code.REGISTRY_INVALID):
        raise FaultError(*faults)
    return {name: absolute(path.parent / manifest.text) for name, manifest in table.fields.items()}
