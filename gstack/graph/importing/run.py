"""Carries out an import: plan every change, validate the result, and only then write."""

import functools
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gstack.graph import dump, formats, names, prose
from gstack.graph.codes import Code
from gstack.graph.edit import Editor
from gstack.graph.faults import FaultError, display_path, errors, quoted, refusal
from gstack.graph.importing import scripts, skill, workflow
from gstack.graph.importing.draft import Draft, SourceKind
from gstack.graph.provider import Provider
from gstack.graph.tree import FILE_MODE, Tree, absolute, locked_tree
from gstack.graph.validate import find_faults
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural

REPORT_NAME = "IMPORT_REPORT.md"

# Drafts a Graph and plans its copies in the tree. It is given the Provider's folder and any chosen Graph id
_Planner = Callable[[Tree, Path, str | None], Draft]


class Imported(NamedTuple):
    kind: SourceKind
    graph: str
    step_count: int
    notes: list[str]  # What was left out, changed or guessed
    files: list[Path]  # Those that were written or changed
    report: Path

    def document(self) -> dict[str, Any]:
        return {
            "state": "imported",
            "kind": self.kind,
            "graph": self.graph,
            "files": [display_path(file) for file in self.files],
            "report": display_path(self.report),
            "notes": self.notes,
        }

    def lines(self) -> list[str]:
        done = f"Imported the Graph {self.graph}, of {plural(self.step_count, 'step')}."
        return [*self.notes, f"{done} Work through its checklist in {display_path(self.report)}."]


def import_skill(
    source: Path, into: Path, graph: str | None = None, *, allow_credentials: bool = False
) -> Imported:
    """Copy a Skill into a Provider, and bind the copy to a new Graph of one step."""
    return _import(functools.partial(skill.plan, source), into, graph, allow_credentials=allow_credentials)


def import_scripts(
    sources: Sequence[Path], into: Path, graph: str | None = None, *, allow_credentials: bool = False
) -> Imported:
    """Copy scripts into a Provider, as a new Graph whose steps run in the order given."""
    return _import(functools.partial(scripts.plan, sources), into, graph, allow_credentials=allow_credentials)


def import_workflow(
    source: Path, into: Path, graph: str | None = None, *, allow_credentials: bool = False
) -> Imported:
    """Add a workflow's commands to a Provider, as a new Graph that keeps their dependencies."""
    return _import(functools.partial(workflow.plan, source), into, graph, allow_credentials=allow_credentials)


def _import(plan: _Planner, into: Path, graph: str | None, *, allow_credentials: bool) -> Imported:
    """Write the import with the manifest last, so that one which was cut short can be run again."""
    root = absolute(into)
    manifest, report = root / formats.MANIFEST_NAME, root / REPORT_NAME
    if not manifest.is_file():
        message = "There is no Provider to import into. Make one with `gstack graph init`."
        raise refusal(manifest, Code.FILE_READ_FAILED, message)
    with locked_tree(root) as tree:
        if graph is not None:
            graph = names.chosen_id(graph, "--graph")
        draft = plan(tree, root, graph)
        if draft.credentials and not allow_credentials:
            raise FaultError(*draft.credentials)
        for name, document in draft.documents().items():
            tree.create(root / name, dump.document(document), draft.modes.get(name, FILE_MODE))
        # A Skill's copy from an unfinished import is bound to a Graph that the manifest does not list yet
        provider = _require_valid_provider(root, Tree(), apart_from=tree.changes)
        tree.refuse_existing(Code.IMPORT_TARGET_EXISTS, may_resume=draft.graph not in provider.graphs_by_id())
        _add_to_catalog(draft, provider, tree)
        _add_to_report(draft, report, tree)
        _add_to_manifest(draft, provider, tree)
        _require_valid_provider(root, tree)
        tree.write()
    return Imported(draft.kind, draft.graph, len(draft.steps), draft.notes, sorted(tree.changes), report)


def _require_valid_provider(root: Path, tree: Tree, apart_from: Container[Path] = ()) -> Provider:
    """Return the Provider as the tree has it, or raise FaultError if it is not valid."""
    workspace = Workspace(Scope(root), tree)
    if faults := [fault for fault in errors(find_faults(workspace)) if fault.file not in apart_from]:
        raise FaultError(*faults)
    return workspace.providers[0]


def _add_to_manifest(draft: Draft, provider: Provider, tree: Tree) -> None:
    if namesake := provider.graphs_by_id().get(draft.graph):
        message = f"This Graph is called {quoted(draft.graph)} already. Choose another id with --graph."
        raise FaultError(namesake["id"].fault(Code.GRAPH_ID_DUPLICATE, message))
    editor = Editor(tree.source(provider.manifest_path))
    editor.append(("graphs",), [draft.graph_path])
    tree.update(editor.result())


def _add_to_catalog(draft: Draft, provider: Provider, tree: Tree) -> None:
    if provider.catalog is None:
        return
    known = provider.catalog_codes()
    editor = Editor(tree.source(provider.catalog.file))
    editor.append(("codes",), [entry for entry in draft.catalog_entries() if entry["code"] not in known])
    tree.update(editor.result())


def _add_to_report(draft: Draft, path: Path, tree: Tree) -> None:
    """Start the report with this import's section, or add the section in the report's own line ends."""
    if not tree.is_file(path):
        tree.create(path, _report_section(draft, needs_title=True))
        return
    report = tree.source(path)
    if _report_section(draft, needs_title=False) in report.text.replace("\r\n", "\n"):
        return  # An import that was cut short has added it
    addition = _report_section(draft, needs_title=not report.text)
    if report.text and not report.text.endswith("\n"):
        addition = f"\n{addition}"
    if "\r\n" in report.text:
        addition = addition.replace("\n", "\r\n")
    tree.update(report._replace(text=report.text + addition, encoding="utf-8"))


def _report_section(draft: Draft, *, needs_title: bool) -> str:
    users_steps = [step for step in draft.steps if step.clues]
    return prose.render("report.md", draft=draft, steps=users_steps, needs_title=needs_title)
