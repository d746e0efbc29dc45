"""A list of commands with dependencies becomes a Graph."""

import re
from collections.abc import Iterator
from pathlib import Path

from gstack.graph import formats, names
from gstack.graph.checks import rules
from gstack.graph.checks.cycles import cycles
from gstack.graph.checks.topology import repeats
from gstack.graph.faults import Fault, FaultError, nearest, quoted, suggestion
from gstack.graph.importing import clues
from gstack.graph.importing.draft import Draft, Step
from gstack.graph.node import Node
from gstack.graph.tree import Tree, absolute

_WORDS = rules.matching(r"\s*\S.*", "text (in quotes, if it reads as a number or a boolean)")
_STEP = {
    "id*": _WORDS,
    "command*": _WORDS,
    "description": rules.text(),
    "effect": formats.EFFECT,
    "dependsOn": rules.list_of(_WORDS),
}
_WORKFLOW = {"id": _WORDS, "steps*": rules.list_of(rules.record(_STEP, closed=False), least=1)}
_ORDERING = ("dependsOn", "depends", "dependencies", "deps", "needs", "requires", "after")
_RESERVED = ("start", "done")
_EXPRESSION = re.compile(r"\$\{\{(?:.{0,200}?\}\})?", re.S)  # Of a long one, only the opening


def plan(given: Path, tree: Tree, _root: Path, graph: str | None) -> Draft:
    workflow = tree.source(absolute(given)).parse()
    faults = rules.apply(rules.record(_WORKFLOW, closed=False), workflow, "The workflow", "workflow-invalid")
    steps = [step for step in workflow["steps"].items if step["id"].text]
    faults += [*_lost_ordering(steps), *_ids(steps), *_dependencies(steps)]
    if faults:
        raise FaultError(*sorted(faults, key=lambda fault: fault.line))
    graph = graph or names.derived_id(workflow["id"].text or given.stem, "workflow")
    draft = Draft("workflow", graph, [given.name])
    _note_unknown_keys(draft, workflow, _WORKFLOW, owner="")
    start = {"id": names.fitted(f"{graph}.start"), "runner": "command", "effect": "read", "command": "true"}
    draft.steps = [Step("start", f"actions/{graph}-start.yaml", start), *(_step(draft, s) for s in steps)]
    return draft


def _node_id(name: str) -> str:
    return names.derived_id(name, "step")


def _lost_ordering(steps: list[Node]) -> Iterator[Fault]:
    """Any other unknown key is only reported, but without this one the steps would run out of order."""
    for step in steps:
        for key, child in step.fields.items():
            if key != "dependsOn" and _orders(key, child):
                message = f"{quoted(key)} would be ignored, and the order of steps lost. Write 'dependsOn'."
                yield child.fault("workflow-invalid", message)


def _orders(key: str, value: Node) -> bool:
    if key == "<<":  # A merge to YAML 1.1, and a key like any other to 1.2
        return any(_orders(*field) for merged in [value, *value.items] for field in merged.fields.items())
    return not isinstance(value.value, bool) and nearest(key, _ORDERING, cutoff=0.8) is not None


def _ids(steps: list[Node]) -> Iterator[Fault]:
    seen: dict[str, Node] = {}
    for name in (step["id"] for step in steps):
        node = _node_id(name.text)
        first = seen.setdefault(node, name)
        if node in _RESERVED:
            yield name.fault(
                "workflow-step-id-reserved", f"The import adds a node '{node}'. Rename this step."
            )
        elif first is not name:
            code = "workflow-step-duplicate" if first.text == name.text else "workflow-step-id-collision"
            yield name.fault(code, f"The step on line {first.line} gets the id '{node}' too. Rename one.")


def _dependencies(steps: list[Node]) -> Iterator[Fault]:
    known = {step["id"].text: step for step in steps}
    arrows = {}
    for step in steps:
        for name in step["dependsOn"].items:
            if name.text in known:
                arrows[name.text, step["id"].text] = name
            elif name.text:
                message = f"No step is called {quoted(name.text)}. {suggestion(name.text, known)}"
                yield name.fault("workflow-dependency-missing", message)
    for name, ring in cycles(arrows):
        yield name.fault("workflow-cycle", f"Steps wait for each other: {ring}. Remove one dependency.")


def _step(draft: Draft, step: Node) -> Step:
    name, command = step["id"].text, step["command"].text
    node = _node_id(name)
    _note_losses(draft, step, node)
    description = step["description"].text or ("" if names.slug(name) else name)
    action = {
        "id": names.fitted(f"{draft.graph}.{node}"),
        "runner": "command",
        "effect": step["effect"].text or "write",
        "command": command,
    }
    return Step(
        node,
        f"actions/{names.fitted(f'{draft.graph}-{node}')}.yaml",
        action,
        after=list(dict.fromkeys(_node_id(other.text) for other in step["dependsOn"].items)) or ["start"],
        description=names.shortened(description, formats.MAX_DESCRIPTION),
        effect_declared=step["effect"].present,
        clues=clues.find(command, numbered=False),
    )


def _note_losses(draft: Draft, step: Node, node: str) -> None:
    name = step["id"].text
    if node != name:
        draft.note("renamed", name, node)
    _note_unknown_keys(draft, step, _STEP, owner=name)
    for expression in _EXPRESSION.findall(step["command"].text):
        draft.note("expression", expression, name, step["command"].line)
    for repeated, _ in repeats(step["dependsOn"].items):
        draft.note("repeated_dependency", repeated.text, name)
    if len(step["description"].text) > formats.MAX_DESCRIPTION:
        draft.note("long_description", name, formats.MAX_DESCRIPTION)


def _note_unknown_keys(draft: Draft, mapping: Node, fields: dict[str, rules.Rule], owner: str) -> None:
    known = [key.rstrip("*") for key in fields]
    for key, child in mapping.fields.items():
        if key not in known:
            draft.note("unknown_key", key, owner, (child.key or child).line, nearest(key, known, cutoff=0.8))
