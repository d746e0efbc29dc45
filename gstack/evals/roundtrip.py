"""The eval itself: for each skill, follow it and then check what the brain holds."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.evals import agent, witnesses
from gstack.evals.sandbox import Sandbox
from gstack.page import STUBS
from gstack.text import slugify

CHECKS = ("title", "tags", "text", "search", "source", "stubs", "edges", "bet", "summary")
_SUMMARY = (
    r"Brain: read (1 page|[23] pages), saved and read back 1 page, enriched 2 entity stubs, 0 throttles\."
)


class Row(NamedTuple):
    skill: str
    checks: dict[str, bool]
    error: str = ""


def prepare(sandbox: Sandbox, skills: list[Skill]) -> None:
    """Renders the skills as detection decides, and gives each context load one earlier page to find."""
    sandbox.must("gstack", "render", "--host", "generic", "--out", str(sandbox.home / "skills"))
    prefix, name = agent.RELATED.split("/")
    topics = "\n".join(f"- {agent.sample(skill).keywords}." for skill in skills)
    (sandbox.home / f"{name}.md").write_text(f"# An earlier decision\n\n{topics}\n", "utf-8")
    sandbox.must("gstack", "import", str(sandbox.home / f"{name}.md"), "--prefix", prefix)


def follow(sandbox: Sandbox, skill: Skill) -> str:
    text = (sandbox.home / "skills" / skill.name / "SKILL.md").read_text("utf-8")
    return agent.follow(sandbox, text, agent.sample(skill))


def check(witness: witnesses.Witness, skill: Skill, summary: str) -> dict[str, bool]:
    plan = agent.sample(skill)
    slug = f"{skill.prefix}/{slugify(plan.feature)}"
    stubs = {STUBS + slugify(plan.person): "person", STUBS + slugify(plan.org): "organization"}
    page = witness.page(slug)
    return {
        "title": page.title == f"{skill.title}: {plan.feature}",
        "tags": {skill.tag, slugify(plan.feature)} <= set(page.tags),
        "text": set(plan.body.split("\n")) <= set(page.text.split("\n")),  # gbrain may move a section
        "search": slug in witness.search(plan.keywords),
        "source": page.source == "default",
        "stubs": all({"entity", tag} <= set(witness.page(stub).tags) for stub, tag in stubs.items()),
        "edges": witness.linked(slug, [*stubs, agent.RELATED]),
        "bet": [round(weight, 2) for weight in witness.bet_weights(plan.claim)] == [skill.weight],
        "summary": bool(re.fullmatch(_SUMMARY, summary)),
    }


def run(brain: str, skills: list[Skill]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="gstack-eval-") as home:
        sandbox = Sandbox(Path(home), brain)
        witness = witnesses.Gbrain(sandbox) if brain == "gbrain" else witnesses.Builtin(sandbox)
        prepare(sandbox, skills)
        for skill in skills:
            try:
                summary, error = follow(sandbox, skill), ""
            except GstackError as failure:
                summary, error = "", str(failure)
            yield Row(skill.name, check(witness, skill, summary), error)
