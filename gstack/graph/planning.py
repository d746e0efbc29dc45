"""The planning skills as a Provider."""

from collections.abc import Mapping
from pathlib import Path

from gstack.graph import dump, formats, prose, scaffold
from gstack.graph.binding import bind
from gstack.graph.cases import graph_test
from gstack.graph.source import Source

EFFECTS = {"context": "read", "plan": "write", "save": "external"}


def export(folder: Path, skills: Mapping[str, Mapping[str, bytes]]) -> list[Path]:
    """Writes the Provider. `skills` holds each rendered skill's files, by their paths in its folder."""
    contents: dict[str, str | bytes] = {**prose.render_folder("export/provider", skills=list(skills))}
    for skill, files in skills.items():
        contents |= {f"skills/{skill}/{name}": data for name, data in files.items()}
        contents |= _flow(skill, files[formats.SKILL_NAME].decode()) | _tests(skill)
    return scaffold.create(folder, contents)


def _flow(skill: str, text: str) -> dict[str, str]:
    main = f"skills/{skill}/{formats.SKILL_NAME}"
    routed = Source(Path(main), text + prose.render("export/routing.md", skill=skill), markdown=True)
    actions = {
        f"actions/{skill}-{step}.yaml": dump.document(
            {"schema": formats.ACTION_V1, "id": f"{skill}.{step}", "runner": "agent", "effect": effect}
            | {"skill": main}
        )
        for step, effect in EFFECTS.items()
    }
    graph = prose.render("export/graph.yaml", skill=skill)
    return {main: bind(routed, skill).text, f"graphs/{skill}.yaml": graph, **actions}


def _tests(skill: str) -> dict[str, str]:
    table = Source(prose.TEMPLATES / "export/cases.yaml", prose.render("export/cases.yaml", skill=skill))
    return {
        f"tests/{skill}/{file}.yaml": dump.document(graph_test(graph=skill, **case))
        for file, case in table.parse().plain().items()
    }
