"""Making stored text safe to print: no credentials, and nothing that steers a terminal."""

import re

from gstack import secrets
from gstack.text import one_line

_COLOUR = r"\x1b\[[\d;]*[mK]"
# Control codes other than tabs and line ends, marks that reorder text, and halves of surrogate pairs.
_UNSEEN = r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """Return the text without credentials, terminal codes or any line end but LF."""
    plain = re.sub(f"{_COLOUR}|{_UNSEEN}", "", text)
    return secrets.mask("\n".join(plain.splitlines()))


def short(text: str, size: int) -> str:
    """Return one printable line of at most `size` bytes."""
    line = one_line(printable(text)).encode()
    if len(line) <= size:
        return line.decode()
    return line[: max(0, size - 3)].decode(errors="ignore") + "…"
