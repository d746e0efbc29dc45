"""Doing what a rendered skill says, as an agent would: its commands, filled in and run through a shell."""

import datetime
import re
from pathlib import Path
from typing import NamedTuple

from gstack import frontmatter
from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.evals.sandbox import Sandbox

SECTIONS = ("Brain Context Load", "Calibration", "Save Results to Brain")
RELATED = "notes/earlier-decision"


class Sample(NamedTuple):
    feature: str
    keywords: str
    person: str
    org: str
    claim: str
    body: str


def sample(skill: Skill) -> Sample:
    """A skill without a plan of its own borrows one, under its own names."""
    own = Path(__file__).with_name("plans") / f"{skill.name}.md"
    text = (own if own.exists() else own.with_name("office-hours.md")).read_text("utf-8")
    header, body = frontmatter.split(
        text if own.exists() else re.sub("Example|Acme", rf"\g<0> {skill.name}", text)
    )
    return Sample(**frontmatter.load(header or "", skill.name), body=body.strip())


def commands(skill_text: str) -> list[str]:
    """The first gstack command under each block's heading, in the order of the text."""
    found = {}
    for section in re.split(r"(?m)^## ", skill_text):
        heading = section.partition("\n")[0]
        if heading in SECTIONS and (command := re.search(r"`(gstack [^`]+)`", section)):
            found[heading] = command[1]
    if missing := [heading for heading in SECTIONS if heading not in found]:
        raise GstackError(f"The rendered skill has no command under '{missing[0]}'.")
    return list(found.values())


def follow(sandbox: Sandbox, skill_text: str, plan: Sample) -> str:
    """Returns the last line that the save printed."""
    file = sandbox.project / "docs" / "plans" / "the plan.md"
    slots = plan._asdict() | {"file": str(file.relative_to(sandbox.project)), "slug": RELATED}
    slots["YYYY-MM-DD"] = str(datetime.date.today() + datetime.timedelta(days=90))
    summary = ""
    for command in commands(skill_text):
        filled = re.sub(
            r"<([\w-]+)>", lambda slot: slots.get(slot[1], slot[0]).replace("'", "'\\''"), command
        )
        if "<file>" in command:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(plan.body + "\n", "utf-8")
        printed = sandbox.must("sh", "-c", filled)
        summary = printed.strip().rpartition("\n")[2] if "<file>" in command else summary
    return summary
