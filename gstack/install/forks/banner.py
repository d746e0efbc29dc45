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
_BLANK_LINES = re.compile(r"(?:[ \t]*\n)*")


class Place(StrEnum):
    """Where a banner stands, seen from the frontmatter."""

    ABOVE = "above"
    INSIDE = "inside"
    BELOW = "below"


@dataclass(frozen=True)
class Banner:
    """A banner, with enough of its surroundings to put it back where it stood."""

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
        """Upstream's name."""
        return self._parts["name"]

    @property
    def label(self) -> str:
        """The version or commit, as written."""
        return self._parts["label"]

    @property
    def skill(self) -> str | None:
        """The upstream skill, if the line goes on to name one as `skills/NAME`."""
        found = re.search(r"\bskills/([\w-]+)", self.line)
        return found[1] if found else None

    def raised(self, label: str) -> "Banner":
        """Return this banner with another version in it."""
        start, end = self._parts.span("label")
        return replace(self, line=self.line[:start] + label + self.line[end:])

    def put(self, text: str) -> str:
        """Return the text with this banner in its place."""
        header, body = frontmatter.split(text)
        if header is None and self.place == Place.INSIDE:
            return self.line + self.after + text
        if header is None or self.place == Place.ABOVE:
            return self.before + self.line + self.after + text
        opening = text.removesuffix(body)
        if self.place == Place.BELOW:
            return opening + self.before + self.line + self.after + body.removeprefix(self.before)
        cut = _header_start(opening, header)
        # It goes to the top if the lines above it have changed, or it would land within a longer entry.
        if header.startswith(self.before) and not header.startswith((" ", "-"), len(self.before)):
            cut += len(self.before)
        return text[:cut] + self.line + text[cut:]


def new(name: str, label: str, text: str) -> Banner:
    """Return a banner for `text`. Where it can be, it is a YAML comment, which no host shows or trips over."""
    line = f"# Based on {name} {label}\n"
    header, _ = frontmatter.split(text)
    if header is None:
        return Banner(line, Place.ABOVE, after="\n")
    return Banner(line, Place.INSIDE)


def take(text: str) -> tuple[Banner | None, str]:
    """Return a text's banner, and the text without it. `Banner.put` is the inverse."""
    above, rest = _take_leading(text, Place.ABOVE)
    if above:
        return above, rest
    header, body = frontmatter.split(text)
    if header is None:
        return None, text
    opening = text.removesuffix(body)
    if line := _LINE.search(header):
        start = _header_start(opening, header)
        inside = Banner(line[0], Place.INSIDE, before=header[: line.start()])
        return inside, text[: start + line.start()] + text[start + line.end() :]
    below, rest = _take_leading(body, Place.BELOW)
    if below is None:
        return None, text
    # The text keeps one set of blank lines as its own: those before the banner, or else those after it.
    if below.before:
        return below, opening + below.before + rest
    return replace(below, after=""), opening + below.after + rest


def _take_leading(text: str, place: Place) -> tuple[Banner | None, str]:
    """Return the banner that a text opens with, and what follows it and the blank lines around it."""
    before = _leading_blank_lines(text)
    line = _LINE.match(text, len(before))
    if line is None:
        return None, text
    rest = text[line.end() :]
    after = _leading_blank_lines(rest)
    return Banner(line[0], place, before, after), rest.removeprefix(after)


def _leading_blank_lines(text: str) -> str:
    found = _BLANK_LINES.match(text)
    return found[0] if found else ""


def _header_start(opening: str, header: str) -> int:
    """Return where the header starts in `opening`, which is the header between its two fences."""
    return opening.rindex("---") - len(header)
