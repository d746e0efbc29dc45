"""Scripts become a chain of steps."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gstack.graph import names, prose
from gstack.graph.faults import Fault, FaultError
from gstack.graph.importing import clues, companions, runtimes
from gstack.graph.importing.copier import Copier, note_link
from gstack.graph.importing.draft import Draft, Step
from gstack.graph.source import Source
from gstack.graph.tree import Tree, absolute


def plan(given: Sequence[Path], tree: Tree, root: Path, graph: str | None) -> Draft:
    scripts = _read(given, tree)
    draft = Draft("scripts", graph or "imported-scripts", [script.path.name for script in scripts])
    folder, copier = Path("scripts", draft.graph), Copier(tree, draft)
    tree.create_folder(root / folder)
    for number, script in enumerate(scripts, 1):
        copy = folder / f"{number:02}-{script.path.name}"
        copier.file(script.path, root / copy)
        note_link(script.path, draft)
        needed = companions.find(script.path, tree, draft)
        for name in needed:
            copier.file(script.path.parent / name, root / folder / name)
        action = {"id": names.fitted(f"{draft.graph}.step-{number}"), "runner": "script", "effect": "write"}
        action |= _run_fields(script, copy, [folder / name for name in needed], tree, root, draft)
        after = [step.id for step in draft.steps[-1:]]
        file = f"actions/{draft.graph}-{number}.yaml"
        draft.steps.append(
            Step(f"step-{number}", file, action, after, copy.name, clues=clues.find(script.text))
        )
    return draft


def _read(given: Sequence[Path], tree: Tree) -> list[Source]:
    scripts, faults = [], list[Fault]()
    for path in given:
        try:
            scripts.append(tree.source(absolute(path)))
        except FaultError as error:
            faults += error.faults
    if faults:
        raise FaultError(*faults)
    return scripts


def _run_fields(
    script: Source, copy: Path, needed: list[Path], tree: Tree, root: Path, draft: Draft
) -> dict[str, Any]:
    runtime, entry, name = runtimes.choose(script.path, script.text), copy, script.path.name
    if runtime.guessed:
        draft.note("no_runtime", name)
    if runtime.overrules_shebang:
        draft.note("shebang_unused", name, runtime.name)
    in_a_shell = runtime.name == "shell" and (runtime.program or ["sh"])[0].endswith("sh")
    if in_a_shell and ("\r" in script.text or script.encoding.lower().startswith(("utf-8-sig", "utf-16"))):
        draft.note("not_for_shell", name)
    if runtime.program:
        draft.note("launcher", name, Path(runtime.program[0]).name)
        entry, needed = copy.with_name(f"{copy.name}.launch.sh"), [copy, *needed]
        words = {"program": shlex.join(runtime.program), "script": shlex.quote(copy.name)}
        tree.create(root / entry, prose.render("launcher.sh", **words), executable=True)
    files = {"files": [str(path) for path in needed]} if needed else {}
    return {"entry": str(entry), "runtime": runtime.name, **files}
