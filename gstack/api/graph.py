"""The Agent Graph Provider for our own skills: exporting it, and the Facts that it is evaluated with."""

from pathlib import Path

from gstack import catalog
from gstack.api.facts import PlanFacts, plan_facts
from gstack.graph import planning
from gstack.graph.scaffold import Created
from gstack.render import hosts, templates


def export(folder: Path) -> Created:
    """Write a Provider that has the five reviews, rendered to work on any host and any machine."""
    target = templates.Target(hosts.find("generic"), blocks=True, portable=True)
    skills = {}
    for name, skill in catalog.reviews().items():
        files = templates.render_folder(skill, target)
        skills[name] = {path: file.data for path, file in files.items()}
    return planning.export(folder, skills)


def facts(skill: str | None, file: Path | None, feature: str | None) -> dict[str, PlanFacts]:
    """Return the facts of the current run in this worktree, for one skill or for each review."""
    names = [catalog.find(skill).name] if skill else catalog.reviews()
    return {name: plan_facts(Path.cwd(), name, file, feature) for name in names}
