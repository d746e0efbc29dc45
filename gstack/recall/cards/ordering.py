"""Putting decisions in an order that does not mislead: what holds now comes before what it followed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from gstack.recall.cards import decision, stems
from gstack.recall.cards.decision import Decision
from gstack.records.library import Library
from gstack.records.record import Record, Status

MAX_DECISIONS = 300  # More than any budget has room for
SAME_POINT = 0.75  # The share of the earlier record's strength that a later one needs, to be put ahead of it


def without_repeats(ranked: list[Decision]) -> list[Decision]:
    """Return each statement once, where its best match ranked, and from the record that is the most current.

    A requirement is often copied from a change into the specification, or from one plan into the next.
    """
    kept: dict[object, Decision] = {}
    for each in ranked[:MAX_DECISIONS]:
        statement = each.card.sentences[each.card.opening].stems
        key = (each.card.heading_stems, statement) if each.card.heading and statement else each
        earlier = kept.get(key)
        if earlier is None or _currency(each.record) > _currency(earlier.record):
            kept[key] = each
    return list(kept.values())


def _currency(record: Record) -> tuple[bool, bool, str]:
    """Return a key by which a record sorts after those it may have overtaken. A living specification is always last."""
    is_living = record.format == "openspec" and "openspec/specs/" in record.path
    return record.status.stands, is_living, record.date


def later_first(ranked: list[Decision]) -> list[Decision]:
    """Put a later record ahead of an earlier one where both answer the same sentence with the same words.

    Teams often reverse a decision without linking the two records.
    """
    ordered: dict[Decision, None] = {}
    for place, each in enumerate(ranked):
        if each not in ordered:
            later = [other for other in ranked[place + 1 :] if _overtakes(other, each)][:2]
            ordered |= dict.fromkeys(sorted(later, key=lambda other: _currency(other.record), reverse=True))
            ordered[each] = None
    return list(ordered)


def _overtakes(later: Decision, earlier: Decision) -> bool:
    if later.plan_line != earlier.plan_line or later.strength < SAME_POINT * earlier.strength:
        return False
    if not later.record.status.stands or later.record.path == earlier.record.path:
        return False
    if earlier.record.status is Status.PROPOSED and later.record.date <= earlier.record.date:
        return False
    in_common = sum(map(stems.weight, later.shared & earlier.shared))
    is_same_point = in_common >= max(1, 0.6 * sum(map(stems.weight, earlier.shared)))
    return is_same_point and _currency(later.record) > _currency(earlier.record)


def with_successors(library: Library, ranked: list[Decision], usable: Mapping[str, Record]) -> list[Decision]:
    """Put ahead of each record those that supersede or amend it, whether or not they match by themselves."""
    best = {each.record.path: each for each in reversed(ranked)}
    seen: set[str] = set()

    def led_by_successors(each: Decision) -> Iterator[Decision]:
        record = each.record
        if record.path not in seen:
            seen.add(record.path)
            for path in (*record.superseded_by, *record.amended_by):
                if path in usable and path not in seen:
                    verb = "successor" if path in record.superseded_by else "amendment"
                    successor = best.get(path) or replace(
                        decision.of_record(library, usable[path], verb),
                        plan_line=each.plan_line,
                        wanted=each.wanted,
                    )
                    yield from led_by_successors(successor)
        yield each

    return list(dict.fromkeys(led for each in ranked for led in led_by_successors(each)))
