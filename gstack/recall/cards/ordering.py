"""Putting decisions in an order that does not mislead: what holds now comes before what it followed."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from gstack.recall.cards import decision
from gstack.recall.cards.decision import Decision
from gstack.records.library import Library
from gstack.records.record import Record, Status

RIVALS = 300  # The best matches of a line, among which a later record is looked for
COMMON = 0.6  # The share of an earlier record's match that a later one must have words for
SAME_POINT = 0.7  # The share of the earlier record's strength that a later one needs, to be put ahead of it


def without_repeats(ranked: list[Decision]) -> list[Decision]:
    """Return each statement once, where its best match ranked, and from the record that is the most current.

    A requirement is often copied from a change into the specification, or from one plan into the next.
    """
    kept: dict[object, Decision] = {}
    for each in ranked:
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


def later_first(shown: list[Decision], ranked: list[Decision]) -> list[Decision]:
    """Put a later record ahead of an earlier one where both answer the same sentence with the same words.

    Teams often reverse a decision without linking the two records. So the later one is taken from all that
    are `ranked`, even if it would not be `shown` by itself.
    """
    by_line = defaultdict(list)
    for each in ranked:
        if each.shared:
            by_line[each.plan_line].append(each)
    later = {
        each: [other for other in by_line[each.plan_line][:RIVALS] if _overtakes(other, each)]
        for each in shown
    }
    ordered: dict[Decision, None] = {}
    for each in shown:
        if each not in ordered:
            ordered |= dict.fromkeys([*later[each][:1], each])
    return [replace(each, overtaken=True) if later.get(each) else each for each in ordered]


def _overtakes(later: Decision, earlier: Decision) -> bool:
    if later.strength < SAME_POINT * earlier.strength:
        return False
    if later.is_absent or not later.record.status.stands or later.record.path == earlier.record.path:
        return False
    if earlier.record.status is Status.PROPOSED and later.record.date <= earlier.record.date:
        return False
    in_common = sum(gain for stem, gain in earlier.shared.items() if stem in later.shared)
    is_same_point = in_common > COMMON * sum(earlier.shared.values())
    return is_same_point and _currency(later.record) > _currency(earlier.record)


def with_successors(library: Library, ranked: list[Decision], usable: Mapping[str, Record]) -> list[Decision]:
    """Put ahead of each record those that supersede or amend it, whether or not they match by themselves."""
    best = {each.record.path: each for each in reversed(ranked)}
    matching = set(best)
    ordered: dict[Decision, None] = {}
    for each in ranked:
        for record, because in _followers(each.record, usable, matching):
            if record.path not in best:
                whole = decision.of_record(library, record, because)
                best[record.path] = replace(whole, plan_line=each.plan_line, wanted=each.wanted)
            ordered[best[record.path]] = None
        ordered[each] = None
    return list(ordered)


def _followers(record: Record, usable: Mapping[str, Record], matching: set[str]) -> list[tuple[Record, str]]:
    """Return what now stands in a record's place or amends it, the latest first, each with which it is.

    Of a long line of successors only the last is given, so that the record which matched stays near the top,
    and those that are `matching`, which would otherwise come after it.
    """
    found = dict.fromkeys(record.superseded_by, "successor") | dict.fromkeys(record.amended_by, "amendment")
    waiting = list(found)
    for path in waiting:  # It grows as successors are found
        for later in usable[path].superseded_by if path in usable else ():
            if later not in found:
                found[later] = found[path]
                waiting.append(later)
    line = [usable[path] for path in reversed(found) if path in usable and path != record.path]
    last = [each for each in line if not any(path in usable for path in each.superseded_by)]
    return [(each, found[each.path]) for each in line if not last or each in last or each.path in matching]
