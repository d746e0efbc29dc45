"""Finds the cycles among arrows: a Graph's edges, calls between Graphs, or a workflow's dependencies."""

import graphlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from gstack.graph.node import Node

Arrows = dict[tuple[str, str], Node]  # From a source and a target to the place where the arrow is written


class Cycle(NamedTuple):
    last_arrow: Node  # The one that is written last, where the cycle is reported
    route: str  # Such as `a -> b -> a`


def cycles(arrows: Arrows) -> Iterator[Cycle]:
    """Yield cycles until none is left. The last arrow of each is set aside to find the next."""
    remaining = dict(arrows)
    while names := _one_cycle(remaining):
        last = max(itertools.pairwise(names), key=lambda arrow: remaining[arrow].line)
        yield Cycle(remaining.pop(last), " -> ".join(names))


def _one_cycle(arrows: Arrows) -> list[str]:
    """Return the names along a cycle, with the first repeated at the end, or none if there is no cycle."""
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for source, target in arrows:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
