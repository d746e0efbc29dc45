"""Private keys, whole or cut short, however their lines are indented, quoted or joined."""

import re
from collections.abc import Iterator

from gstack.secrets import values
from gstack.secrets.values import Span

_KIND = "private key"
_HEADER = r"(?i:-{0,5} ?BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{0,5})|Private-Lines: [0-9]+"
_FOOTER = r"(?is).{0,120}?END [A-Z0-9 ]{0,30}(?:PRIVATE KEY(?: BLOCK)?|Static key V1)(?: ?-{1,5})?"
_FIELDS = r"(?:\W{1,40}(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,100}){0,5}"
# Between two lines stand signs, a line number or an HTML break, but no word.
_NEXT_LINE = r"(?:<br ?/?>|[^A-Za-z0-9+/]|(?:[0-9]{1,5}|\+|//)(?=\s|:)){0,80}+([A-Za-z0-9+/]{16,}+=*)"
_LAST_LINE = r"[ \t\"',+]{0,8}\r?\n[ \t>\"'#*-]{0,40}[A-Za-z0-9+/]{1,15}=*(?=[ \t\"'`,]{0,8}(?:\r?\n|\Z))"
# How the usual key formats begin in Base64: RSA, PKCS #8, EC, Ed25519 and OpenSSH, then a PEM file encoded again.
_BEGINNINGS = ("MII", "MHcCAQEE", "MIGHAgEA", "MC4CAQAw", "b3BlbnNzaC1rZXkt", "LS0tLS1CRUdJTi")
_BARE_KEY = (
    r"(?:MII[A-Za-z0-9+/]{2}[AQgw]IBA[AD]|MHcCAQEE|MIGHAgEA|MC4CAQAw|b3BlbnNzaC1rZXkt"
    r"|LS0tLS1CRUdJTi[A-Za-z0-9]{0,20}?(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF))[A-Za-z0-9+/]{20}"
)
_JWK_SECRET = r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w+/=-]{22,}+)'


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the private keys in the text."""
    if any(sign in lowered for sign in ("private key", "static key", "private-lines")):
        for header in re.finditer(_HEADER, text):
            fields = re.compile(_FIELDS).match(text, header.end())
            assert fields
            if key := _read_key(text, header.start(), fields.end()):
                yield key
    if '"kty"' in text:
        for part in re.finditer(_JWK_SECRET, text):
            if values.is_random(part[1]) and not values.is_placeholder(part[1]):
                yield Span(*part.span(1), _KIND, part[1])
    if any(beginning in text for beginning in _BEGINNINGS):
        position = 0
        while bare := re.compile(_BARE_KEY).search(text, position):
            position = bare.end()
            if key := _read_key(text, bare.start(), bare.start()):
                position = key.end
                yield key


def _read_key(text: str, start: int, position: int) -> Span | None:
    lines: list[str] = []
    while line := re.compile(_NEXT_LINE).match(text, position):
        if not lines and (values.is_placeholder(line[1]) or not values.is_random(line[1])):
            return None
        lines.append(line[1])
        position = line.end()
    if not lines:
        return None
    ending = re.compile(_FOOTER).match(text, position) or re.compile(_LAST_LINE).match(text, position)
    if ending:
        position = ending.end()
    if text[start] == " ":
        start += 1
    return Span(start, position, _KIND, "".join(lines))
