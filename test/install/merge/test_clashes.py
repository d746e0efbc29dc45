"""Naming the section that a clash is in."""

import pytest

from gstack.install.merge.clashes import Location, locate
from gstack.install.merge.lines import clash

CLASH = clash("Mine\n", "Theirs\n").text

SECTIONS = {
    "below a heading": (f"# Brew\n\n## Serve\n\n{CLASH}", ["Serve"]),
    "in the frontmatter": (f"---\n# Based on pack v1\n{CLASH}---\n# Brew\n", ["frontmatter"]),
    "above every heading": (f"---\n# Based on pack v1\nname: brew\n---\n{CLASH}", [None]),
    "a deleted section": ("## Boil\n\n" + clash("", "## Steep\n\nWait.\n").text, ["Steep"]),
    "below a comment in code": (f"## Steep\n\n```sh\n# Wait\n{CLASH}```\n", ["Steep"]),
    "a comment in code": ("## Steep\n\n```sh\nls\n" + clash("# Wait\n", "").text + "```\n", ["Steep"]),
    "after another clash": (f"## Boil\n\n{CLASH}\n{CLASH}", ["Boil", "Boil"]),
    "with a marker taken out": ("## Boil\n\n<<<<<<< yours\nMine\n", ["Boil"]),
}


@pytest.mark.parametrize("name", SECTIONS)
def test_the_section_of_each_clash(name):
    text, expected = SECTIONS[name]
    assert [location.section for location in locate(text, markdown=True)] == expected


def test_plain_text_has_lines_but_no_sections():
    assert locate(f"# A comment\n{CLASH}", markdown=False) == [Location(2, None)]
