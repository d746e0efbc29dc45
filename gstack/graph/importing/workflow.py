"""A workflow, which is a list of commands with dependencies, becomes a Graph."""

import re
from collections.abc import Iterator
from pathlib import Path

from gstack import secrets
from gstack.graph import formats, names
from gstack.graph.checks import rules
from gstack.graph.checks.cycles import Arrows, cycles
from gstack.graph.checks.topology import repeats
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, quoted, shortened, similar_name, suggestion
from gstack.graph.importing import clues
from gstack.graph.importing.copier import mode_of_copy, owner_only
from gstack.graph.importing.draft import SUCCESS_TERMINAL, Draft, Note, SourceKind, Step
from gstack.graph.node import Node, Style
from gstack.graph.source import Source
from gstack.graph.terms import Effect, Runner
from gstack.graph.tree import FILE_MODE, Tree, absolute

_NOT_BLANK = rules.matching(r"\s*\S.*", "text (in quotes, if it reads as a number or a boolean)")
_STEP_FIELDS = {
    "id*": _NOT_BLANK,
    "command*": _NOT_BLANK,
    "description": rules.text(may_be_empty=True),
    "effect": formats.EFFECT,
    "dependsOn": rules.list_of(_NOT_BLANK),
}
_WORKFLOW_FIELDS = {
    "id": _NOT_BLANK,
    "steps*": rules.list_of(rules.record(_STEP_FIELDS, closed=False), may_be_empty=False),
}

_START = "start"  # The step that the import adds, since a Graph has one entry and a workflow may have several
_ORDERING_KEYS = ("dependsOn", "depends", "dependencies", "deps", "needs", "requires", "after")
_TYPO_SIMILARITY = 0.8
_EXPRESSION = re.compile(r"\$\{\{(?:.{0,200}?\}\})?", re.DOTALL)  # `${{ ... }}`, or a long one's opening


def plan(given: Path, tree: Tree, _root: Path, graph: str | None) -> Draft:
    """Return the draft of a Graph with a step for each of the workflow's, or raise FaultError."""
    source = tree.source(absolute(given))
    workflow = source.parse()
    if faults := _find_faults(workflow):
        raise FaultError(*faults)
    graph = graph or names.derived_id(workflow["id"].text or given.stem, "workflow")
    draft = Draft(SourceKind.WORKFLOW, graph, [given.name])
    _note_unknown_keys(draft, workflow, _WORKFLOW_FIELDS, step_name=None)
    draft.steps.append(_start_step(graph))
    for step in workflow["steps"].items:
        _note_losses(draft, step)
        draft.steps.append(_converted_step(graph, step))
    _protect_commands(draft, source, [step["command"] for step in workflow["steps"].items])
    return draft


def _protect_commands(draft: Draft, source: Source, commands: list[Node]) -> None:
    """Make each Action no more readable than the workflow, and record the credentials in its command."""
    mode = mode_of_copy(source.path) & FILE_MODE
    start, *steps = draft.steps
    draft.modes[start.action_path] = mode
    for step, command, findings in zip(steps, commands, _credentials_in(commands, source), strict=True):
        draft.modes[step.action_path] = mode
        for finding in findings:
            draft.found_credential(source.path, _line_in_file(command, finding.line), finding.kind)
        if findings:
            draft.modes[step.action_path] = owner_only(mode)
            draft.note(Note.CREDENTIAL_IN_COMMAND, step.id, step.action_path, findings[0].kind)


def _credentials_in(commands: list[Node], source: Source) -> Iterator[list[secrets.Finding]]:
    """Yield the findings of each command, which may also repeat with no name what the file names elsewhere."""
    together = "\n.\n".join([source.text, *(command.text for command in commands)])
    masked_lines = iter(secrets.mask(together).split("\n")[source.text.count("\n") + 1 :])
    for command in commands:
        next(masked_lines)  # The dot, which keeps one command's last word from naming the next one's first
        lines = enumerate(command.text.split("\n"), 1)
        changed = [number for number, line in lines if line != next(masked_lines)]
        yield secrets.scan(command.text) or [secrets.Finding(number, "repeated value") for number in changed]


def _line_in_file(command: Node, line: int) -> int:
    """Return where a line of a command stands, or where the command starts if YAML has joined its lines."""
    if command.style is Style.LITERAL:
        return command.line + line
    return command.line


def _node_id(step_name: str) -> str:
    return names.derived_id(step_name, "step")


def _find_faults(workflow: Node) -> list[Fault]:
    """Return everything that keeps a workflow from being imported, by line."""
    shape = rules.record(_WORKFLOW_FIELDS, closed=False)
    faults = rules.apply(shape, workflow, "The workflow", Code.WORKFLOW_INVALID)
    steps = [step for step in workflow["steps"].items if step["id"].text]
    faults += _check_ordering_keys(steps)
    faults += _check_ids(steps)
    faults += _check_dependencies(steps)
    return sorted(faults, key=lambda fault: fault.line)


def _check_ordering_keys(steps: list[Node]) -> Iterator[Fault]:
    """Yield a fault for each key that stands in for `dependsOn`.

    Any other unknown key is only noted, but without this one the steps would run out of order.
    """
    for step in steps:
        for key, value in step.fields.items():
            if key != "dependsOn" and _orders_steps(key, value):
                message = f"{quoted(key)} would be ignored, and the order of steps lost. Write 'dependsOn'."
                yield value.fault(Code.WORKFLOW_INVALID, message)


def _orders_steps(key: str, value: Node) -> bool:
    """Tell whether a step's field looks as if it names the steps that come first."""
    if key == "<<":  # YAML 1.1 merges a mapping, or a list of them, under this key. YAML 1.2 does not
        for merged in [value, *value.items]:
            if any(_orders_steps(name, child) for name, child in merged.fields.items()):
                return True
        return False
    if isinstance(value.value, bool):  # Such as `required: true`
        return False
    return similar_name(key, _ORDERING_KEYS, _TYPO_SIMILARITY) is not None


def _check_ids(steps: list[Node]) -> Iterator[Fault]:
    """Yield a fault for each step whose node would not have an id of its own."""
    first_names: dict[str, Node] = {}
    for step in steps:
        name = step["id"]
        node_id = _node_id(name.text)
        first = first_names.setdefault(node_id, name)
        if node_id in (_START, SUCCESS_TERMINAL):
            message = f"The import adds a node '{node_id}'. Rename this step."
            yield name.fault(Code.WORKFLOW_STEP_ID_RESERVED, message)
        elif first is not name:
            message = f"The step on line {first.line} gets the id '{node_id}' too. Rename one."
            if first.text == name.text:
                yield name.fault(Code.WORKFLOW_STEP_DUPLICATE, message)
            else:
                yield name.fault(Code.WORKFLOW_STEP_ID_COLLISION, message)


def _check_dependencies(steps: list[Node]) -> Iterator[Fault]:
    known = dict.fromkeys(step["id"].text for step in steps)
    arrows: Arrows = {}
    for step in steps:
        for name in step["dependsOn"].items:
            if name.text in known:
                arrows[name.text, step["id"].text] = name
            elif name.text:
                message = f"No step is called {quoted(name.text)}. {suggestion(name.text, known)}"
                yield name.fault(Code.WORKFLOW_DEPENDENCY_MISSING, message)
    for cycle in cycles(arrows):
        message = f"Steps wait for each other: {cycle.route}. Remove one dependency."
        yield cycle.last_arrow.fault(Code.WORKFLOW_CYCLE, message)


def _start_step(graph: str) -> Step:
    action = {
        "id": names.fitted_id(f"{graph}.{_START}"),
        "runner": Runner.COMMAND,
        "effect": Effect.READ,
        "command": "true",
    }
    return Step(_START, f"actions/{graph}-{_START}.yaml", action)


def _converted_step(graph: str, step: Node) -> Step:
    name, command = step["id"].text, step["command"].text
    node_id = _node_id(name)
    description = secrets.mask(step["description"].text)
    if not description and not names.slug(name):
        description = name  # Its id is a hash, so nothing else would tell which step this is
    dependencies = dict.fromkeys(_node_id(other.text) for other in step["dependsOn"].items)
    action = {
        "id": names.fitted_id(f"{graph}.{node_id}"),
        "runner": Runner.COMMAND,
        "effect": step["effect"].text or Effect.WRITE,
        "command": command,
    }
    file_stem = names.fitted_id(f"{graph}-{node_id}")
    return Step(
        id=node_id,
        action_path=f"actions/{file_stem}.yaml",
        action=action,
        waits_for=list(dependencies) or [_START],
        description=shortened(description, formats.MAX_DESCRIPTION),
        effect_declared=step["effect"].present,
        clues=clues.in_command(command),
    )


def _note_losses(draft: Draft, step: Node) -> None:
    """Note each part of a step that the Graph leaves out or changes."""
    name = step["id"].text
    node_id = _node_id(name)
    if node_id != name:
        draft.note(Note.RENAMED, name, node_id)
    _note_unknown_keys(draft, step, _STEP_FIELDS, step_name=name)
    for expression in _EXPRESSION.findall(secrets.mask(step["command"].text)):
        draft.note(Note.EXPRESSION, expression, name, step["command"].line)
    for repeated, _first in repeats(step["dependsOn"].items):
        draft.note(Note.REPEATED_DEPENDENCY, repeated.text, name)
    if len(step["description"].text) > formats.MAX_DESCRIPTION:
        draft.note(Note.LONG_DESCRIPTION, name, formats.MAX_DESCRIPTION)


def _note_unknown_keys(
    draft: Draft, mapping: Node, fields: dict[str, rules.Rule], step_name: str | None
) -> None:
    known = rules.as_optional(fields)
    for key, value in mapping.fields.items():
        if key not in known:
            meant = similar_name(key, known, _TYPO_SIMILARITY)
            draft.note(Note.UNKNOWN_KEY, key, step_name, value.head.line, meant)
