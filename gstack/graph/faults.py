"""A fault in a Provider, the error that carries faults, and the wording that their messages share."""

import os
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from gstack import secrets
from gstack.errors import GstackError, nearest
from gstack.graph.codes import Code
from gstack.text import one_line

_MAX_QUOTED_CHARACTERS = 80
_MAX_LISTED_NAMES = 12
# Comparing names is slow, so these bound the search for a similar one
_MAX_COMPARED_NAMES = 200
_MAX_COMPARED_CHARACTERS = 200


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Fault(NamedTuple):
    """One thing that is wrong, and where. The message gives the cause and then the next step."""

    file: Path
    line: int
    code: Code
    message: str
    severity: Severity = Severity.ERROR

    def as_warning(self) -> "Fault":
        return self._replace(severity=Severity.WARNING)

    def document(self) -> dict[str, Any]:
        return {
            "file": display_path(self.file),
            "line": self.line,
            "code": self.code,
            "message": self.message,
            "severity": self.severity,
        }

    def __str__(self) -> str:
        return one_line(f"{display_path(self.file)}:{self.line}: {self.severity} {self.code}: {self.message}")


class FaultError(GstackError):
    """Work that cannot go on because of these faults. The first one is the message."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(str(faults[0]))
        self.faults = faults

    def summary(self) -> str:
        """Return one line: the fault itself, or a count if there are several."""
        if len(self.faults) == 1:
            return str(self.faults[0])
        codes = ", ".join(dict.fromkeys(fault.code for fault in self.faults))
        return f"Stopped by {len(self.faults)} faults ({codes}). Mend them and try again."

    def document(self) -> dict[str, Any]:
        return {
            "error": self.summary(),
            "code": self.faults[0].code,
            "faults": [fault.document() for fault in self.faults],
        }


def refusal(file: Path, code: Code, message: str, line: int = 1) -> FaultError:
    """Return the error to raise for a single fault."""
    return FaultError(Fault(file, line, code, message))


def errors(faults: Iterable[Fault]) -> list[Fault]:
    """Return the faults that are not mere warnings."""
    return [fault for fault in faults if fault.severity is Severity.ERROR]


def display_path(path: Path) -> str:
    """Return a path as the user would type it from the working folder."""
    relative = os.path.relpath(path)
    if relative.startswith(".."):
        return min(relative, str(path), key=len)
    return relative


def shortened(text: str, limit: int) -> str:
    """Return the text, cut to `limit` characters with dots at the end if it is longer."""
    if len(text) <= limit:
        return text
    return f"{text[: limit - 3]}..."


def quoted(text: str) -> str:
    """Return a user's text in quotes, without credentials and short enough for a message."""
    return f"'{shortened(secrets.mask(text), _MAX_QUOTED_CHARACTERS)}'"


def listed(names: Iterable[str]) -> str:
    """Return names joined by commas, with dots in place of the end of a long list."""
    shown = list(names)
    if len(shown) > _MAX_LISTED_NAMES:
        shown[_MAX_LISTED_NAMES:] = ["..."]
    return ", ".join(shown)


def similar_name(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the known name that is most like this one, whatever their case, if any is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    match = nearest(name.lower()[:_MAX_COMPARED_CHARACTERS], by_lower_case, cutoff)
    if match is None:
        return None
    return by_lower_case[match]


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers what a mistyped name may have meant."""
    names = list(known)
    if not names:
        return "There is none to choose from."
    if len(names) <= _MAX_COMPARED_NAMES and (match := similar_name(name, names)):
        return f"Did you mean '{match}'?"
    return f"Choose from: {listed(names)}."
