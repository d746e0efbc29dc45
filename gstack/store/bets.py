"""Bets: predictions with a stated confidence and a due date."""

from dataclasses import dataclass

from gstack.store.db import Store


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
    outcome: str = ""  # correct, incorrect, partial or unresolvable
    brain: str = ""  # The brain that it is copied to, if any
    source: str = ""
    copy: str = ""  # What it became there: take or page
    waiting: bool = False  # The brain has yet to get it, or its outcome

    @property
    def slug(self) -> str:
        return f"bets/{self.id}"


class Bets:
    def __init__(self, store: Store) -> None:
        self.store = store

    def add(self, bet: Bet) -> None:
        self.store.insert("bets", vars(bet))

    def update(self, bet: Bet) -> None:
        self.store.update("bets", vars(bet))

    def all(self, aliases: frozenset[str] | None = None) -> list[Bet]:
        """By due date; of one project, or of all."""
        bets = (Bet(**row) for row in self.store.db.execute("SELECT * FROM bets ORDER BY due, made_at"))
        return [bet for bet in bets if aliases is None or bet.project in aliases]

    def due(self, aliases: frozenset[str], today: str) -> list[Bet]:
        return [bet for bet in self.all(aliases) if not bet.outcome and bet.due <= today]
