"""A fault in a Provider, and the errors that carry faults."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.errors import nearest as closest
from gstack.text import one_line


class Fault(NamedTuple):
    file: Path
    line: int
    code: str
    message: str
    severity: str = "error"

    def as_warning(self) -> "Fault":
        return self._replace(severity="warning")

    def __str__(self) -> str:
        return one_line(f"{shown(self.file)}:{self.line}: {self.severity} {self.code}: {self.message}")


class FaultError(GstackError):
    """Work that cannot go on because of these faults. The first one is the message."""

    def __init__(self, *faults: Fault) -> None:
        super().__init__(str(faults[0]))
        self.faults = faults


def refusal(file: Path, code: str, message: str, line: int = 1) -> FaultError:
    return FaultError(Fault(file, line, code, message))


def errors(faults: Iterable[Fault]) -> list[Fault]:
    return [fault for fault in faults if fault.severity == "error"]


def as_json(faults: Iterable[Fault]) -> list[dict[str, Any]]:
    return [fault._asdict() | {"file": shown(fault.file)} for fault in faults]


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    relative = os.path.relpath(path)
    return min(relative, str(path), key=len) if relative.startswith("..") else relative


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:12]) + (", ..." if len(every) > 12 else "")


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    match = closest(name.lower()[:200], by_lower_case, cutoff)
    return None if match is None else by_lower_case[match]


def suggestion(name: str, known: Iterable[str]) -> str:
    names = list(known)
    match = nearest(name, names) if len(names) <= 200 else None
    if match:
        return f"Did you mean '{match}'?"
    return f"Choose from: {listed(names)}." if names else "There is none to choose from."
