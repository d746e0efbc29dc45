"""One line of `gstack doctor`."""

from typing import NamedTuple


class Diagnostic(NamedTuple):
    subject: str
    ok: bool  # False when it needs the user
    detail: str
    fix: str = ""  # The command that mends it; for a longer remedy, several lines
