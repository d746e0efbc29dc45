"""The plans that the eval saves in place of an agent's."""

import re
from pathlib import Path
from typing import NamedTuple

from gstack import frontmatter
from gstack.catalog import Skill

EARLIER_PAGE = "notes/earlier-decision"  # What every context load finds, and every plan links to
_FOLDER = Path(__file__).with_name("plans")


class Sample(NamedTuple):
    feature: str
    keywords: str
    person: str
    org: str
    claim: str
    body: str


def for_skill(skill: Skill) -> Sample:
    """Return the skill's sample plan. A skill that has none borrows one, with other names in it."""
    own = _FOLDER / f"{skill.name}.md"
    if own.exists():
        text = own.read_text("utf-8")
    else:
        borrowed = (_FOLDER / "office-hours.md").read_text("utf-8")
        text = re.sub("Example|Acme", rf"\g<0> {skill.name}", borrowed)
    header, body = frontmatter.split(text)
    return Sample(**frontmatter.load(header or "", skill.name), body=body.strip())


def earlier_page(skills: list[Skill]) -> str:
    """Return the text of a page that has the keywords of each skill's sample."""
    topics = "\n".join(f"- {for_skill(skill).keywords}." for skill in skills)
    return f"# An earlier decision\n\n{topics}\n"
