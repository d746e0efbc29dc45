"""What must wait for the user's word before any brain is called: credentials, and a brain that others read."""

from typing import NamedTuple

from gstack import secrets
from gstack.brain.address import Address
from gstack.store.entries import Entry
from gstack.text import plural

WITHHELD = (
    "withheld"  # Among an entry's options: the flags whose values held a credential and were not stored
)


class Hold(NamedTuple):
    reason: str
    detail: str
    shown: str = "yes"  # What an approval covers. An entry's own text never changes; the brain's page may.


class Held(Exception):
    def __init__(self, *holds: Hold) -> None:
        self.holds = holds


def check(entry: Entry, text: str, header: str, address: Address) -> None:
    """Raises with every hold that is not approved, so that one approval covers all that the user was told."""
    found = (_secret(text, header, entry.options.get(WITHHELD, [])), _trust(address))
    if holds := [hold for hold in found if hold and entry.approved.get(hold.reason) != hold.shown]:
        raise Held(*holds)


def _secret(text: str, header: str, withheld: list[str]) -> Hold | None:
    """The file gives line numbers. The header that is sent adds the flags, and frontmatter with its escapes undone."""
    try:
        places = [f"line {finding.line} ({finding.kind})" for finding in secrets.scan(text)]
        places = places or [
            f"its frontmatter or options ({finding.kind})" for finding in secrets.scan(header)
        ]
    except Exception as error:  # Not scanned is not clean
        return Hold(
            "secret", f"The scan for credentials failed ({type(error).__name__}), so nothing was sent."
        )
    places += [f"{flag} (its value was not kept)" for flag in withheld]
    if not places:
        return None
    more = f" and {plural(len(places) - 5, 'more place')}" if len(places) > 5 else ""
    return Hold(
        "secret",
        f"The plan seems to hold a credential at {', '.join(places[:5])}{more}. Take it out and save again.",
    )


def _trust(address: Address) -> Hold | None:
    if address.trust() == "personal":
        return None
    if address.trust() == "shared":
        return Hold("trust", f"Others read the brain at {address.label}: its trust policy is shared.")
    return Hold(
        "trust",
        f"Others may read the brain at {address.label}. If it is the user's alone, "
        f"`gstack config set {address.trust_key} personal` stops these holds.",
    )
