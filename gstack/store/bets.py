"""Bets: predictions with a stated confidence and a due date."""

import sqlite3
from dataclasses import dataclass
from enum import StrEnum

from gstack.store.db import Store


class Result(StrEnum):
    """How a bet came out."""

    OPEN = ""
    CORRECT = "correct"
    INCORRECT = "incorrect"
    PARTIAL = "partial"
    UNRESOLVABLE = "unresolvable"


class Form(StrEnum):
    """What a bet became in the brain."""

    NONE = ""
    TAKE = "take"
    PAGE = "page"


@dataclass
class Bet:
    id: str
    project: str
    folder: str
    skill: str
    feature: str
    claim: str
    weight: float
    due: str
    made_at: float
    outcome: Result = Result.OPEN
    brain: str = ""  # The brain that it is copied to, if any
    source: str = ""
    copy: Form = Form.NONE
    waiting: bool = False  # The brain has yet to get it, or its outcome

    @property
    def slug(self) -> str:
        return f"bets/{self.id}"

    def is_due(self, today: str) -> bool:
        return self.outcome is Result.OPEN and self.due <= today


def _from_row(row: sqlite3.Row) -> Bet:
    bet = Bet(**row)
    bet.outcome = Result(bet.outcome)
    bet.copy = Form(bet.copy)
    return bet


class Bets:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, bet: Bet) -> None:
        self.store.insert("bets", vars(bet))

    def update(self, bet: Bet) -> None:
        self.store.update("bets", vars(bet))

    def refresh(self, bet: Bet) -> bool:
        """Bring a bet up to date with the store. Return False if it is no longer there."""
        row = self.store.db.execute("SELECT * FROM bets WHERE id = ?", (bet.id,)).fetchone()
        if row is None:
            return False
        vars(bet).update(vars(_from_row(row)))
        return True

    def record_copy(self, bet: Bet) -> None:
        """Store what a bet became in the brain. If it was resolved meanwhile, it still waits to send that."""
        self.store.db.execute(
            "UPDATE bets SET source = :source, copy = :copy, waiting = (outcome != :outcome) WHERE id = :id",
            vars(bet),
        )
        self.refresh(bet)

    def all(self) -> list[Bet]:
        """Return every project's bets, by due date."""
        return [_from_row(row) for row in self.store.db.execute("SELECT * FROM bets ORDER BY due, made_at")]

    def of_projects(self, names: frozenset[str]) -> list[Bet]:
        return [bet for bet in self.all() if bet.project in names]

    def waiting(self) -> list[Bet]:
        return [bet for bet in self.all() if bet.waiting]
