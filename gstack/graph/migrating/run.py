"""Plans a migration, and validates its result before anything is written."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gstack.graph import ranges, releases
from gstack.graph.edit import editing
from gstack.graph.faults import Fault, as_json, refusal, shown
from gstack.graph.migrating import to_0_2, to_0_3
from gstack.graph.provider import Provider
from gstack.graph.source import Source
from gstack.graph.tree import Change, Tree, absolute
from gstack.graph.validate import validate
from gstack.graph.workspace import Scope, Workspace
from gstack.text import plural


class Migration(NamedTuple):
    target: str
    providers: list[dict[str, str]]  # As they were found
    changes: dict[Path, Change]
    written: bool
    faults: list[Fault]  # What is ambiguous, and what is wrong with the result
    host_code: list[Fault]

    def document(self) -> dict[str, Any]:
        return {
            "to": self.target,
            "providers": self.providers,
            "written": self.written,
            "files": [shown(path) for path in self.changes],
            "diff": "".join(f"{line}\n" for line in self._diff()),
            "faults": as_json(self.faults),
            "host_code": as_json(self.host_code),
        }

    def lines(self) -> Iterator[str]:
        yield from (f"Wrote {shown(path)}" for path in self.changes) if self.written else self._diff()
        yield from map(str, [*self.faults, *self.host_code])
        origins = sorted({provider["release"] for provider in self.providers})
        if "0.1" in origins:
            yield "Bound Skills outside this folder need migrating too. Name each with --skill."
        files = plural(len(self.changes), "file")
        result = f"changed {files}." if self.written else f"{files} to change. Add --write to do so."
        yield f"From {' and '.join(origins)} to {self.target}: {result if self.changes else 'nothing to change.'}"

    def _diff(self) -> Iterator[str]:
        for path, change in self.changes.items():
            old, new = (re.findall(r".*\n|.+", Source.decode(path, data or b"").text) for data in change[:2])
            before = "/dev/null" if change.old is None else f"a/{shown(path)}"
            for line in difflib.unified_diff(old, new, before, f"b/{shown(path)}"):
                yield from [line[:-1]] if line.endswith("\n") else [line, "\\ No newline at end of file"]


def migrate(scope: Scope, target: str, hosts: Sequence[Path], *, write: bool) -> Migration:
    tree, unsettled = Tree(), list[Fault]()
    workspace = Workspace(scope, tree)
    for provider in workspace.providers:
        _migrate_provider(provider, target, tree, unsettled)
    for skill in workspace.skills():
        to_0_2.complete_binding(workspace, skill, unsettled)
    host_code = _migrate_resources(workspace, hosts, unsettled) if target == "0.3" else []
    # A file that awaits a decision is invalid for that very reason, which need not be said twice
    waiting = {fault.file for fault in unsettled}
    remaining = [fault for fault in validate(Workspace(scope, tree), target) if fault.file not in waiting]
    if write:
        tree.write()
    return Migration(
        target,
        [releases.describe(provider) for provider in workspace.providers],
        dict(sorted(tree.changes.items())),
        write and bool(tree.changes),
        [*dict.fromkeys(unsettled), *remaining, *map(_skipped, workspace.nested)],
        host_code,
    )


def _skipped(manifest: Path) -> Fault:
    message = "This Provider lies inside another, and was left alone. To migrate it, name its folder."
    return Fault(manifest, 1, "migrate-skipped", message, "warning")


def _migrate_provider(provider: Provider, target: str, tree: Tree, unsettled: list[Fault]) -> None:
    origin = releases.detect(provider)
    if origin > target:
        message = f"This Provider is written for {origin}, and there is no way back. Use --to {origin}."
        raise refusal(provider.path, "migrate-downgrade", message)
    if not provider.graphs:
        return
    to_0_2.add_reason_codes(provider, tree, unsettled)
    to_0_2.fill_catalog(provider, tree, unsettled)
    if origin == "0.1":
        to_0_2.start_catalog(provider, tree, unsettled)
    _declare(provider, target, tree, unsettled)


def _declare(provider: Provider, target: str, tree: Tree, unsettled: list[Fault]) -> None:
    """Sets the range, unless what the manifest says is still true."""
    block, able = provider.manifest["compatibility"], releases.able_span(provider, target)
    declared = block["agentGraph"].text
    older = ranges.Span(releases.SPANS["0.1"].low, releases.SPANS[target].low)
    too_wide = releases.is_behind(provider, target) and (not declared or ranges.admits(declared, older))
    if too_wide or (declared and not ranges.admits(declared, able)):
        field = {"agentGraph": releases.caret(able)}
        with editing(tree, provider.path, unsettled) as editor:
            if block.value is None:
                editor.put((), {"compatibility": field})
            else:
                editor.put(("compatibility",), field)


def _migrate_resources(workspace: Workspace, hosts: Sequence[Path], unsettled: list[Fault]) -> list[Fault]:
    """Renames the descriptors, and returns the other places that name an old identifier."""
    tree, others = workspace.tree, set(workspace.files)
    for host in map(absolute, hosts):
        others.update(tree.walk(host) if host.is_dir() else [host])
    for provider in workspace.providers:
        for descriptor in to_0_3.descriptors(provider, workspace.files, tree):
            to_0_3.rename(descriptor, tree, unsettled)
            others.discard(descriptor.file)
    return list(to_0_3.host_code(sorted(others), tree))
