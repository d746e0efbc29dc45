"""The plans that the eval saves in place of an agent's."""

from pathlib import Path
from typing import NamedTuple

from gstack import frontmatter
from gstack.catalog import Skill
from gstack.text import slugify

EARLIER_PAGE = "notes/earlier-decision"  # What every context load finds, and every plan links to
_FOLDER = Path(__file__).with_name("plans")


class Sample(NamedTuple):
    feature: str
    keywords: str
    person: str
    org: str
    claim: str
    decided: str  # An earlier decision, which the plan overturns
    body: str

    @property
    def record_path(self) -> str:
        """Return where the earlier decision is recorded, from the project's root."""
        return f"docs/adr/{slugify(self.feature)}.md"

    @property
    def record_text(self) -> str:
        return f"# {self.feature}\n\n## Status\n\nAccepted\n\n## Decision\n\n{self.decided}\n"


def for_skill(skill: Skill) -> Sample:
    """Return the sample plan of a shipped skill."""
    header, body = frontmatter.split((_FOLDER / f"{skill.name}.md").read_text("utf-8"))
    return Sample(**frontmatter.load(header or "", skill.name), body=body.strip())


def earlier_page(skills: list[Skill]) -> str:
    """Return the text of a page that has the keywords of each skill's sample."""
    topics = "\n".join(f"- {for_skill(skill).keywords}." for skill in skills)
    return f"# An earlier decision\n\n{topics}\n"
