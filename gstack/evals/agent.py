"""Doing what a rendered skill says, as an agent would: its commands, filled in and run through a shell."""

import datetime
import re
from typing import NamedTuple

from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.evals import samples
from gstack.evals.sandbox import Sandbox, last_line

CONTEXT = "Brain Context Load"
SAVE = "Save Results to Brain"
CALIBRATION = "Calibration"


class Transcript(NamedTuple):
    """What the agent was told by the commands that it ran."""

    summary: str = ""  # The last line of the save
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

    def run(heading: str) -> str:
        return sandbox.run("sh", "-c", _filled(command_under(heading, skill_text), slots))

    try:
        run(CONTEXT)
        plan.parent.mkdir(parents=True, exist_ok=True)
        plan.write_text(sample.body + "\n", "utf-8")
        summary = last_line(run(SAVE))
        run(CALIBRATION)
    except GstackError as error:
        return Transcript(error=str(error))
    return Transcript(summary)


def command_under(heading: str, skill_text: str) -> str:
    """Return the first gstack command in a section of the skill."""
    section = skill_text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    command = re.search(r"`(gstack [^`]+)`", section)
    if not command:
        raise GstackError(f"The rendered skill has no command under '{heading}'.")
    return command[1]


def _filled(command: str, slots: dict[str, str]) -> str:
    """Return the command with a value in each `<slot>`, and apostrophes written as the skills tell."""

    def value(slot: re.Match[str]) -> str:
        return slots.get(slot[1], slot[0]).replace("'", r"'\''")

    return re.sub(r"<([\w-]+)>", value, command)
