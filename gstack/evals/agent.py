"""Doing what a rendered skill says, as an agent would: its commands, filled in and run through a shell."""

import datetime
import re
from dataclasses import dataclass

from gstack import catalog
from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.evals import samples
from gstack.evals.sandbox import Sandbox

DECISIONS = "Recorded Decisions"
CONTEXT = "Brain Context Load"
SAVE = "Save Results to Brain"
CALIBRATION = "Calibration"


@dataclass
class Transcript:
    """What the agent was told by the commands that it ran."""

    context: str = ""
    check: str = ""  # About the plan as it came
    decisions: str = "[]"  # As JSON, once the plan has said which record it replaces
    save: str = ""
    error: str = ""  # Why it could not finish


def follow(sandbox: Sandbox, skill: Skill, skill_text: str) -> Transcript:
    """Run the skill's commands on its sample plan, up to the first that fails."""
    sample = samples.for_skill(skill)
    plan = sandbox.project / "docs" / "plans" / f"the {skill.tag}.md"
    slots = sample._asdict() | {
        "file": str(plan),
        "slug": samples.EARLIER_PAGE,
        "YYYY-MM-DD": str(datetime.date.today() + datetime.timedelta(days=90)),
    }

    def run(heading: str, name: str, *options: str) -> str:
        command = _filled(_command(skill_text, heading, name), slots)
        return sandbox.run("sh", "-c", " ".join([command, *options]))

    transcript = Transcript()
    try:
        transcript.context = run(CONTEXT, "context")
        plan.parent.mkdir(parents=True, exist_ok=True)
        plan.write_text(f"{sample.body}\n", "utf-8")
        transcript.check = run(DECISIONS, "check")
        plan.write_text(_with_header(sample, skill_text), "utf-8")
        transcript.save = run(SAVE, "save")
        if skill.name in catalog.reviews():
            transcript.decisions = run(DECISIONS, "decisions", "--json")
            run(CALIBRATION, "bets")
    except GstackError as error:
        transcript.error = str(error)
    return transcript


def _command(skill_text: str, heading: str, name: str) -> str:
    """Return the gstack command of this name, as a section of the skill gives it."""
    section = skill_text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    command = re.search(rf"`(gstack {name}\b[^`]*)`", section)
    if not command:
        raise GstackError(f"The rendered skill has no `gstack {name}` under '{heading}'.")
    return command[1]


def _with_header(sample: samples.Sample, skill_text: str) -> str:
    """Return the plan under the header that the skill shows, as if the user had agreed to replace the record."""
    values = {"Feature": sample.feature, "Status": "accepted", "Replaces": sample.record_path}
    shape = skill_text.partition("```markdown\n")[2].partition("\n## ")[0]
    header = [f"- {key}: {values[key]}" for key in re.findall(r"(\w+): <", shape) if key in values]
    title, _, rest = sample.body.partition("\n")
    return "\n".join([title, "", *header, rest, ""])


def _filled(command: str, slots: dict[str, str]) -> str:
    """Return the command with a value in each `<slot>`, and apostrophes written as the skills tell."""

    def value(slot: re.Match[str]) -> str:
        return slots.get(slot[1], slot[0]).replace("'", r"'\''")

    return re.sub(r"<([\w-]+)>", value, command)
