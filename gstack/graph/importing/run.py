"""Carries out an import: plan every change, validate the result, and only then write."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gstack.graph import dump, formats, names, prose
from gstack.graph.edit import Editor
from gstack.graph.faults import FaultError, errors, quoted, refusal, shown
from gstack.graph.importing.draft import Draft
from gstack.graph.provider import Provider
from gstack.graph.tree import Tree, absolute, exclusive
from gstack.graph.validate import validate
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural

REPORT_NAME = "IMPORT_REPORT.md"

Planner = Callable[[Tree, Path, str | None], Draft]  # Takes the Provider's folder and the chosen Graph id


class Imported(NamedTuple):
    draft: Draft
    files: list[Path]
    report: Path

    def document(self) -> dict[str, Any]:
        return {
            "state": "imported",
            "kind": self.draft.kind,
            "graph": self.draft.graph,
            "files": [shown(file) for file in self.files],
            "report": shown(self.report),
            "notes": self.draft.findings,
        }

    def lines(self) -> list[str]:
        done = f"Imported the Graph {self.draft.graph}, of {plural(len(self.draft.steps), 'step')}."
        return [*self.draft.findings, f"{done} Work through its checklist in {shown(self.report)}."]


def run(planner: Planner, into: Path, graph: str | None) -> Imported:
    root = absolute(into)
    if not (root / formats.MANIFEST_NAME).is_file():
        message = "There is no Provider to import into. Make one with `gstack graph init`."
        raise refusal(root / formats.MANIFEST_NAME, "file-read-failed", message)
    with exclusive(root) as tree:
        provider = _valid_provider(root, tree)
        draft = planner(tree, root, None if graph is None else names.chosen_id(graph, "--graph"))
        for name, document in draft.documents().items():
            tree.create(root / name, dump.document(document))
        tree.refuse_existing("import-target-exists")
        _register(draft, provider, tree)
        _report(draft, root / REPORT_NAME, tree)
        _valid_provider(root, tree)
        tree.write()
    return Imported(draft, sorted(tree.changes), root / REPORT_NAME)


def _valid_provider(root: Path, tree: Tree) -> Provider:
    workspace = Workspace(Scope(root), tree)
    if faults := errors(validate(workspace)):
        raise FaultError(*faults)
    return workspace.providers[0]


def _register(draft: Draft, provider: Provider, tree: Tree) -> None:
    if other := provider.graphs_by_id().get(draft.graph):
        message = f"This Graph is called {quoted(draft.graph)} already. Choose another id with --graph."
        raise FaultError(other["id"].fault("graph-id-duplicate", message))
    manifest = Editor(tree.source(provider.path))
    manifest.append(("graphs",), [f"graphs/{draft.graph}.yaml"])
    tree.update(manifest.result())
    if provider.catalog:
        known = {entry["code"].text for entry in provider.catalog["codes"].items}
        catalog = Editor(tree.source(provider.catalog.file))
        catalog.append(("codes",), [entry for entry in draft.catalog_entries() if entry["code"] not in known])
        tree.update(catalog.result())


def _report(draft: Draft, path: Path, tree: Tree) -> None:
    earlier = tree.source(path) if tree.is_file(path) else None
    steps = [step for step in draft.steps if step.clues]
    section = prose.render("report.md", draft=draft, steps=steps, first=not (earlier and earlier.text))
    if earlier is None:
        tree.create(path, section)
        return
    addition = section if earlier.text[-1:] in ("", "\n") else f"\n{section}"
    if "\r\n" in earlier.text:
        addition = addition.replace("\n", "\r\n")
    tree.update(earlier._replace(text=earlier.text + addition, encoding="utf-8"))
