"""Plans a migration, and validates its result before anything is written."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gstack import secrets
from gstack.graph import ranges, releases
from gstack.graph.codes import Code
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, Severity, display_path, errors, refusal
from gstack.graph.migrating import to_0_2, to_0_3
from gstack.graph.provider import Provider
from gstack.graph.releases import ProviderSummary
from gstack.graph.source import Source
from gstack.graph.terms import Release
from gstack.graph.tree import Change, Tree, absolute
from gstack.graph.validate import find_faults
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural


class Migration(NamedTuple):
    target: Release
    providers: list[ProviderSummary]  # As they were found
    changes: dict[Path, Change]
    written: bool
    faults: list[Fault]  # What is ambiguous, and what is wrong with the result
    host_code: list[Fault]  # Lines of other files that name an old identifier

    @property
    def settled(self) -> bool:
        """Whether nothing is left for the user to mend."""
        return not errors(self.faults)

    def document(self) -> dict[str, Any]:
        return {
            "to": self.target,
            "providers": [provider.document() for provider in self.providers],
            "written": self.written,
            "files": [display_path(path) for path in self.changes],
            "diff": "".join(f"{line}\n" for line in self._diff()),
            "faults": [fault.document() for fault in self.faults],
            "host_code": [fault.document() for fault in self.host_code],
        }

    def lines(self) -> list[str]:
        lines = self._change_lines()
        lines += [str(fault) for fault in self.faults + self.host_code]
        origins = sorted({provider.release for provider in self.providers})
        if Release.V0_1 in origins:
            lines.append("Bound Skills outside this folder need migrating too. Name each with --skill.")
        lines.append(f"From {' and '.join(origins)} to {self.target}: {self._outcome()}")
        return lines

    def failure(self) -> str:
        """Return the last line for a migration that is not settled."""
        return f"Left for you to settle: {plural(len(errors(self.faults)), 'fault')}. Then migrate again."

    def _change_lines(self) -> list[str]:
        if self.written:
            return [f"Wrote {display_path(path)}" for path in self.changes]
        return list(self._diff())

    def _outcome(self) -> str:
        if not self.changes:
            return "nothing to change."
        files = plural(len(self.changes), "file")
        if self.written:
            return f"changed {files}."
        return f"{files} to change. Add --write to do so."

    def _diff(self) -> Iterator[str]:
        for path, change in self.changes.items():
            yield from _file_diff(path, change)


def migrate(scope: Scope, target: Release, host_code: Sequence[Path] = (), *, write: bool) -> Migration:
    """Return the changes that carry the scope to a release, and make them if `write` is set.

    `host_code` holds further files and folders to search for identifiers that 0.3 has dropped.
    """
    tree = Tree()
    workspace = Workspace(scope, tree)
    unsettled: list[Fault] = []
    for provider in workspace.providers:
        _migrate_provider(provider, target, tree, unsettled)
    for skill in workspace.skills():
        to_0_2.complete_binding(workspace, skill, unsettled)
    outdated_lines: list[Fault] = []
    if target is Release.V0_3:
        descriptors = _rename_descriptors(workspace, unsettled)
        other_files = _files_to_search(workspace, host_code) - descriptors
        outdated_lines += to_0_3.find_old_identifiers(sorted(other_files), tree)

    faults = list(dict.fromkeys(unsettled))
    faults += _faults_of_the_result(scope, target, tree, unsettled)
    faults += [_skipped(manifest) for manifest in workspace.nested_manifests]
    if write:
        tree.write()
    return Migration(
        target=target,
        providers=[releases.summarize(provider) for provider in workspace.providers],
        changes=dict(sorted(tree.changes.items())),
        written=write and bool(tree.changes),
        faults=faults,
        host_code=outdated_lines,
    )


def _migrate_provider(provider: Provider, target: Release, tree: Tree, unsettled: list[Fault]) -> None:
    """Plan the edits to a Provider's manifest, catalog and Graphs.

    The manifest is written first. What it needs is told from the old Graphs and descriptors, so a run that was
    cut short after changing those could not tell any more.
    """
    origin = releases.detect(provider)
    if origin > target:
        message = f"This Provider is written for {origin}, and there is no way back. Use --to {origin}."
        raise refusal(provider.manifest_path, Code.MIGRATE_DOWNGRADE, message)
    if not provider.graphs:
        return  # Validating the result says why none loads
    if origin is Release.V0_1:
        to_0_2.start_catalog(provider, tree, unsettled)
    if _range_is_outdated(provider, target):
        _declare_range(provider, target, tree, unsettled)
    to_0_2.fill_catalog(provider, tree, unsettled)
    to_0_2.add_reason_codes(provider, tree, unsettled)


def _range_is_outdated(provider: Provider, target: Release) -> bool:
    """Tell whether the versions that the manifest declares will be wrong once the Provider is migrated."""
    declared = provider.manifest["compatibility"]["agentGraph"].text
    if declared and not ranges.admits(declared, releases.versions_that_load(provider, target)):
        return True
    earlier_versions = ranges.Span(releases.SPANS[Release.V0_1].low, releases.SPANS[target].low)
    admits_earlier_versions = not declared or ranges.admits(declared, earlier_versions)
    return admits_earlier_versions and releases.is_behind(provider, target)


def _declare_range(provider: Provider, target: Release, tree: Tree, unsettled: list[Fault]) -> None:
    field = {"agentGraph": ranges.caret(releases.versions_that_load(provider, target))}
    with editing(tree, provider.manifest_path, unsettled) as editor:
        if provider.manifest["compatibility"].value is None:
            editor.put((), {"compatibility": field})
        else:
            editor.put(("compatibility",), field)


def _rename_descriptors(workspace: Workspace, unsettled: list[Fault]) -> set[Path]:
    """Plan to give every old descriptor its 0.3 identifier, and return their files."""
    files = set()
    for provider in workspace.providers:
        for descriptor in to_0_3.old_descriptors(provider, workspace.files, workspace.tree):
            to_0_3.rename(descriptor, workspace.tree, unsettled)
            files.add(descriptor.file)
    return files


def _files_to_search(workspace: Workspace, host_code: Sequence[Path]) -> set[Path]:
    files = set(workspace.files)
    for given in host_code:
        path = absolute(given)
        if path.is_dir():
            files.update(workspace.tree.walk(path))
        else:
            files.add(path)
    return files


def _faults_of_the_result(scope: Scope, target: Release, tree: Tree, unsettled: list[Fault]) -> list[Fault]:
    """Return what is wrong after the planned edits.

    A file that awaits a decision is invalid for that very reason, which need not be said twice.
    """
    awaiting_a_decision = {fault.file for fault in unsettled}
    faults = find_faults(Workspace(scope, tree), target)
    return [fault for fault in faults if fault.file not in awaiting_a_decision]


def _skipped(manifest: Path) -> Fault:
    message = "This Provider lies inside another, and was left alone. To migrate it, name its folder."
    return Fault(manifest, 1, Code.MIGRATE_SKIPPED, message, Severity.WARNING)


def _file_diff(path: Path, change: Change) -> Iterator[str]:
    """Yield one change as the lines of a patch, which `git apply` takes unless it shows a masked credential."""
    name = display_path(path)
    old_name = "/dev/null" if change.old is None else f"a/{name}"
    old_lines = _lines(path, change.old or b"")
    new_lines = _lines(path, change.new)
    for line in difflib.unified_diff(old_lines, new_lines, old_name, f"b/{name}"):
        yield line.removesuffix("\n")
        if not line.endswith("\n"):
            yield "\\ No newline at end of file"


def _lines(path: Path, data: bytes) -> list[str]:
    """Return a file's lines with their ends, and with credentials masked.

    As in git, and unlike in `splitlines`, only LF ends a line.
    """
    return re.findall(r".*\n|.+", secrets.mask(Source.decode(path, data).text))
