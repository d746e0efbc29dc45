"""Finds the rings among arrows, each of which is written somewhere in a file."""

import graphlib
import itertools
from collections.abc import Iterator

from gstack.graph.node import Node


def cycles(arrows: dict[tuple[str, str], Node]) -> Iterator[tuple[Node, str]]:
    """Each ring as `a -> b -> a`, with its last-written arrow, which is set aside to find the next ring."""
    remaining = dict(arrows)
    while ring := _ring(remaining):
        last = max(itertools.pairwise(ring), key=lambda arrow: remaining[arrow].line)
        yield remaining.pop(last), " -> ".join(ring)


def _ring(arrows: dict[tuple[str, str], Node]) -> list[str]:
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for source, target in arrows:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
