"""How a delivery went."""

from dataclasses import dataclass, field

from gstack.brain.errors import BrainError
from gstack.delivery.entities import Entity
from gstack.store.entries import Entry


@dataclass
class Outcome:
    entry: Entry  # Its status and reason say how far it came
    replaced: bool = False
    brain_failure: BrainError | None = (
        None  # A fault of the brain's and not this entry's, so others need not try
    )
    entities: list[Entity] = field(default_factory=list)
    linked: list[str] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)  # Slugs that it should link to and does not
    notes: list[str] = field(default_factory=list)
