"""How a delivery went, and how that is told."""

from dataclasses import dataclass, field
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import BrainError
from gstack.delivery.entities import Entity
from gstack.store.entries import WAITING, Entry

EXIT = {"verified": 0, "skipped": 0, "failed": 1, "held": 3, "deferred": 4, "unverified": 4}


@dataclass
class Outcome:
    entry: Entry
    replaced: bool = False
    failure: BrainError | None = None  # A fault of the brain's and not this entry's, so others need not try
    entities: list[Entity] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def document(self) -> dict[str, Any]:
        return describe(self.entry) | {
            "replaced": self.replaced,
            "entities": [{"name": e.name, "slug": e.slug, "status": e.status} for e in self.entities],
            "links": {"created": len(self.linked), "unresolved": self.unresolved, "to": self.linked},
            "notes": [*self.notes, *([] if self.entry.status == "verified" else [self.entry.detail])],
        }


def describe(entry: Entry) -> dict[str, Any]:
    return {
        "entry": entry.id,
        "status": entry.status,
        "reason": entry.reason or None,
        "detail": entry.detail,
        "slug": entry.slug,
        "title": entry.title,
        "project": entry.project,
        "brain": Address.name_of(entry.brain),
        "source": entry.source or None,
    }


def line(entry: Entry) -> str:
    """The state of an entry, and for one that waits its cause and the next step."""
    where = f"{Address.name_of(entry.brain)} brain, source {entry.source or 'not yet known'}"
    if entry.status not in WAITING:
        return f"{entry.status}: {entry.slug} ({where})"
    approve, drop, show = (f"`gstack outbox {verb} {entry.id}`" for verb in ("approve", "drop", "show"))
    if entry.status == "held":
        step = f"The user decides: {show}, then {approve} or {drop}."
    elif entry.reason == "rejected":
        step = f"The plan is kept: mend that and run `gstack outbox flush`, or {drop}."
    else:
        step = "The plan is kept, and goes out after the next save or with `gstack outbox flush`."
    return f"{entry.status} ({entry.reason}): {entry.slug} ({where}). {entry.detail} {step}"
