"""Gives the gbrain backend the protocol's names for searching and for resolving the source."""

from collections.abc import Callable
from typing import Any, cast

from gstack.brain.gbrain import backend
from gstack.brain.protocol import Brain
from gstack.page import Match, Page


class _Adapter:
    ranks_fully = False

    def __init__(self, gbrain: Any) -> None:
        self._gbrain = gbrain
        self.resolve_source = gbrain.settle

    def __getattr__(self, name: str) -> Any:
        return getattr(self._gbrain, name)

    def search(self, query: str, limit: int, wanted: Callable[[Page], bool]) -> list[Match]:
        matches = [
            Match(
                Page(hit.slug, hit.title, body=hit.text, source=hit.source),
                hit.score,
                by_meaning=hit.by_meaning,
            )
            for hit in self._gbrain.search(query, limit)
        ]
        return [match for match in matches if wanted(match.page)]


def connect(*arguments: Any) -> Brain:
    return cast(Brain, _Adapter(backend.connect(*arguments)))
