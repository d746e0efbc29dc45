"""Exports the planning skills as a Provider, with a Graph for each."""

from collections.abc import Mapping
from pathlib import Path

from gstack.graph import dump, formats, prose, scaffold
from gstack.graph.binding import bind
from gstack.graph.cases import graph_test
from gstack.graph.source import Source
from gstack.graph.terms import Effect, Runner

_EFFECT_OF_STEP = {
    "context": Effect.READ,
    "plan": Effect.WRITE,
    "check": Effect.WRITE,
    "save": Effect.EXTERNAL,
}


def export(folder: Path, skills: Mapping[str, Mapping[str, bytes]]) -> scaffold.Created:
    """Write the Provider. `skills` holds each rendered skill's files, by their paths in its folder."""
    contents: dict[str, str | bytes] = {}
    contents.update(prose.render_folder("export/provider", skills=list(skills)))
    for skill, files in skills.items():
        for name, data in files.items():
            contents[f"skills/{skill}/{name}"] = data
        contents[_skill_path(skill)] = _routed_skill(skill, files[formats.SKILL_NAME].decode())
        contents[f"graphs/{skill}.yaml"] = prose.render("export/graph.yaml", skill=skill)
        contents.update(_actions(skill))
        contents.update(_graph_tests(skill))
    return scaffold.create(folder, contents)


def _skill_path(skill: str) -> str:
    return f"skills/{skill}/{formats.SKILL_NAME}"


def _routed_skill(skill: str, text: str) -> str:
    """Return a skill's text, bound to its Graph and with a last section on how to follow that."""
    routing = prose.render("export/routing.md", skill=skill)
    source = Source(Path(_skill_path(skill)), text + routing, markdown=True)
    return bind(source, skill).text


def _actions(skill: str) -> dict[str, str]:
    """Return the Action of each step, by path."""
    actions = {}
    for step, effect in _EFFECT_OF_STEP.items():
        action = {
            "schema": formats.ACTION_V1,
            "id": f"{skill}.{step}",
            "runner": Runner.AGENT,
            "effect": effect,
            "skill": _skill_path(skill),
        }
        actions[f"actions/{skill}-{step}.yaml"] = dump.document(action)
    return actions


def _graph_tests(skill: str) -> dict[str, str]:
    """Return a graph test for each case in the table of cases, by path."""
    template = "export/cases.yaml"
    table = Source(prose.TEMPLATES / template, prose.render(template, skill=skill))
    tests = {}
    for name, case in table.parse().plain().items():
        tests[f"tests/{skill}/{name}.yaml"] = dump.document(graph_test(graph=skill, **case))
    return tests
