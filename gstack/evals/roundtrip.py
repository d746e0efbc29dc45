"""The eval itself: follow each skill in a throw-away home, and then check what the brain holds."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gstack import catalog
from gstack.catalog import Skill
from gstack.errors import unknown
from gstack.evals import agent, brains, checks, samples
from gstack.evals.agent import Transcript
from gstack.evals.checks import Check
from gstack.evals.sandbox import Sandbox


@dataclass(frozen=True)
class SkillResult:
    skill: str
    checks: dict[Check, bool]
    error: str  # Why one of its commands failed


@dataclass(frozen=True)
class Report:
    brain: brains.Kind
    search: brains.Search
    skills: list[SkillResult]

    def failures(self) -> list[str]:
        """Return each failed check, as `skill (check)`."""
        return [
            f"{result.skill} ({check})"
            for result in self.skills
            for check, passed in result.checks.items()
            if not passed
        ]

    def document(self) -> dict[str, Any]:
        skills = [vars(result) for result in self.skills]
        return {"ok": not self.failures(), "brain": self.brain, "search": self.search, "skills": skills}


def evaluate(brain_name: str | None, skill_names: Sequence[str], progress: Callable[[str], None]) -> Report:
    """Follow and check the named skills, or all that are shipped. `progress` is told as each step begins.

    The first skill meets the brain closed, and the others meet it open. On gbrain that covers both the local
    route and HTTP, and spares the many starts of gbrain that each skill costs on the local route.
    """
    skills = _choose(skill_names)
    with tempfile.TemporaryDirectory(prefix="gstack-eval-") as home:
        sandbox = Sandbox(Path(home))
        brain = brains.choose(brain_name, sandbox)
        progress("Making a throw-away brain")
        prepare(sandbox, brain, skills)

        def follow_in_turn(skill: Skill) -> Transcript:
            progress(f"Following {skill.name} ({skills.index(skill) + 1} of {len(skills)})")
            return follow(sandbox, skill)

        transcripts = [follow_in_turn(skills[0])]
        with brain.opened() as witness:
            transcripts += [follow_in_turn(skill) for skill in skills[1:]]
            progress("Asking the brain what it holds")
            results = [
                SkillResult(skill.name, checks.run(witness, skill, transcript), transcript.error)
                for skill, transcript in zip(skills, transcripts, strict=True)
            ]
    return Report(brain.kind, brain.search, results)


def prepare(sandbox: Sandbox, brain: brains.ThrowAwayBrain, skills: list[Skill]) -> None:
    """Make the brain and the records, and render the skills, which get brain blocks if gstack detects it."""
    brain.create(samples.earlier_page(skills))
    for sample in map(samples.for_skill, skills):
        record = sandbox.project / sample.record_path
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(sample.record_text, "utf-8")
    sandbox.run("gstack", "render", "--host", "generic", "--out", str(sandbox.home / "skills"))


def follow(sandbox: Sandbox, skill: Skill) -> Transcript:
    """Do what the skill's rendered text says."""
    text = (sandbox.home / "skills" / skill.name / "SKILL.md").read_text("utf-8")
    return agent.follow(sandbox, skill, text)


def _choose(names: Sequence[str]) -> list[Skill]:
    shipped = catalog.shipped()
    for name in names:
        if name not in shipped:
            raise unknown("skill", name, shipped)
    return [skill for skill in shipped.values() if not names or skill.name in names]
