"""Credentials within Base64, as a Kubernetes Secret keeps an address or a whole file."""

import base64
import re
from collections.abc import Callable, Iterator

from gstack.secrets.values import Span

_RUN = r"[A-Za-z0-9+/](?<![A-Za-z0-9+/]{2})[A-Za-z0-9+/]{23,}+=*"  # Tried once in each word


def find(text: str, find_in: Callable[[str], list[Span]]) -> Iterator[Span]:
    """Yield each run of Base64 that spells a text with a credential in it."""
    for run in re.finditer(_RUN, text):
        try:
            decoded = base64.b64decode(run[0] + "==").decode()
        except ValueError:
            continue
        if found := find_in(decoded):
            yield Span(*run.span(), found[0].kind, run[0])
