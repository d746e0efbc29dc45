"""Release numbers, in which 0.12, 0.12.0 and v0.12.0.0 are the same."""

import re
from dataclasses import dataclass, field

PATTERN = r"(?:[vV]\d{1,15}|\d{1,15}(?=\.\d))(?:\.\d{1,15})*(?:[-+][\w.+-]*\w)?"


@dataclass(frozen=True, order=True)
class Version:
    """A release number, which compares by its numbers alone."""

    numbers: tuple[int, ...]  # Without zeros at the end
    text: str = field(compare=False)  # As written, without a `v`

    @property
    def suffix(self) -> str:
        """What follows the numbers, such as `-rc1`."""
        return self.text.lstrip("0123456789.")


def parse(text: str) -> Version | None:
    """Return the version that a text names, or None if it is something else, such as a commit."""
    if not re.fullmatch(PATTERN, text):
        return None
    bare = text.lstrip("vV")
    digits = re.sub(r"(?:\.0+)*(?:[-+].*)?$", "", bare, count=1)
    return Version(tuple(map(int, digits.split("."))), bare)


def parse_tag(tag: str) -> tuple[str, Version] | None:
    """Return the package and the version in a tag such as `pack-v1.2` or `@team/pack@1.2`.

    The package is "" for a tag that is only a version.
    """
    if version := parse(tag):
        return "", version
    found = re.fullmatch(rf"(?P<package>.+?)[-_/@](?P<version>{PATTERN})", tag)
    if found and (version := parse(found["version"])):
        return found["package"], version
    return None
