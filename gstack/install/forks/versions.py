"""Release numbers, in which 0.12, 0.12.0 and v0.12.0.0 are the same."""

import re
from dataclasses import dataclass, field

PATTERN = r"(?:[vV]\d{1,15}|\d{1,15}(?=\.\d))(?:\.\d{1,15})*(?:[-+][\w.+-]*\w)?"


@dataclass(frozen=True, order=True)
class Version:
    numbers: tuple[int, ...]
    text: str = field(compare=False)  # As written, without a `v`

    @property
    def suffix(self) -> str:
        return self.text.lstrip("0123456789.")


def parse(text: str) -> Version | None:
    if not re.fullmatch(PATTERN, text):
        return None
    bare = text.lstrip("vV")
    digits = re.sub(r"(?:\.0+)*(?:[-+].*)?$", "", bare, count=1)
    return Version(tuple(map(int, digits.split("."))), bare)
