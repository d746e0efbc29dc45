"""The `# Based on NAME vX` line: above the frontmatter, inside it, or first below it."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from gstack import frontmatter
from gstack.install.forks import versions

_LINE = re.compile(
    rf"^[ \t]*#+[ \t]*Based on (?P<name>\S+) (?P<label>{versions.PATTERN}|[0-9a-f]{{7,64}})\b.*\n",
    re.M | re.I,
)
_BLANK = re.compile(r"(?:[ \t]*\n)*")


class Place(StrEnum):
    """Where a banner stands, seen from the frontmatter."""

    ABOVE = "above"
    INSIDE = "inside"
    BELOW = "below"


@dataclass(frozen=True)
class Banner:
    line: str
    place: Place
    before: str = ""  # Above or below: the blank lines before it. Inside: the frontmatter before it
    after: str = ""  # The blank lines that were taken out with it

    @property
    def _parts(self) -> re.Match[str]:
        found = _LINE.match(self.line)
        assert found
        return found

    @property
    def name(self) -> str:
        return self._parts["name"]

    @property
    def label(self) -> str:
        return self._parts["label"]

    @property
    def skill(self) -> str | None:
        """The upstream skill that the long form names."""
        found = re.search(r"\bskills/([\w-]+)", self.line)
        return found[1] if found else None

    def raised(self, label: str) -> "Banner":
        start, end = self._parts.span("label")
        return replace(self, line=self.line[:start] + label + self.line[end:])

    def put(self, text: str) -> str:
        header, body = frontmatter.split(text)
        if self.place == Place.ABOVE or header is None:
            return ("" if self.place == Place.INSIDE else self.before) + self.line + self.after + text
        opening = text[: len(text) - len(body)]
        if self.place == Place.BELOW:
            return opening + self.before + self.line + self.after + body.removeprefix(self.before)
        # At the top it cannot land within an entry that the merge has lengthened.
        rest = header.removeprefix(self.before)
        stays = header.startswith(self.before) and not rest.startswith((" ", "-"))
        cut = opening.rindex("---") - len(rest if stays else header)
        return text[:cut] + self.line + text[cut:]


def new(name: str, label: str, text: str) -> Banner:
    """As a YAML comment where it can be, which no host shows or trips over."""
    line = f"# Based on {name} {label}\n"
    return (
        Banner(line, Place.ABOVE, after="\n")
        if frontmatter.split(text)[0] is None
        else Banner(line, Place.INSIDE)
    )


def take(text: str) -> tuple[Banner | None, str]:
    """A text's banner, and the text without it. `Banner.put` is the inverse."""
    if found := _leading(text):
        return Banner(found[1], Place.ABOVE, found[0], found[2]), found[3]
    header, body = frontmatter.split(text)
    if header is None:
        return None, text
    opening = text[: len(text) - len(body)]
    if line := _LINE.search(header):
        start = opening.rindex("---") - len(header) + line.start()
        return Banner(line[0], Place.INSIDE, header[: line.start()]), text[:start] + text[
            start + len(line[0]) :
        ]
    if found := _leading(body):
        before, banner, after, rest = found
        blank = before or after  # One of the two is the text's own
        return Banner(banner, Place.BELOW, before, after if before else ""), opening + blank + rest
    return None, text


def _leading(text: str) -> tuple[str, str, str, str] | None:
    """Blank lines, a banner, blank lines and the rest."""
    before = _blank(text)
    line = _LINE.match(text, len(before))
    if line is None:
        return None
    after = _blank(text[line.end() :])
    return before, line[0], after, text[line.end() + len(after) :]


def _blank(text: str) -> str:
    found = _BLANK.match(text)
    return found[0] if found else ""
