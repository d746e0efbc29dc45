"""Which decisions a text touches: the ranking behind `check` and the plan-mode hooks."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from gstack.recall.cards import cache, cutting, decision, merit, ordering, queries, shortlist
from gstack.recall.cards.cutting import Card
from gstack.recall.cards.decision import Decision, PageText
from gstack.records.library import Library
from gstack.records.record import Record

PLAIN = 0.5  # The strength from which a match is seldom chance
STRONG = 0.45  # From which it counts as one whole piece of evidence that the plan is about this repository
FAIR = 0.3  # From which it is worth a look by itself
FAINT = 0.12  # Below which it is never shown
FEW = 3  # Fair matches that are shown where none is plain
CHANCE = 2  # The evidence that an unrelated plan may gather
FOLLOWERS = 12  # Weaker matches that are shown for each further piece
COPY = 0.75  # The share of sentences in common from which a file is taken for the plan itself


class Touched(NamedTuple):
    decisions: list[Decision]  # In the order to show them
    searched: int  # Records
    faint: int  # How many more records and pages match too little to be shown
    copies: list[str]  # Paths that were left out because their text is the plan's
    unread_from: int  # The plan's line at which a limit stopped the reading, or 0
    before_sifting: Sequence[Record] = ()  # The records that were worth showing, the best first
    over_limit: int = 0  # Records that share a word with the plan, but did not make the shortlist
    crowded: Sequence[int] = ()  # The plan's lines that plainly match more decisions than are kept


def touched_by(
    library: Library,
    text: str,
    *,
    path: str = "",
    visible: Sequence[Record] | None = None,
    picked: Sequence[Record] = (),
    pages: Sequence[PageText] = (),
    unsearched: Container[str] = (),
    sift: Callable[[list[Decision]], list[Decision]] = list,
) -> Touched:
    """Return the decisions that a plan or a short request touches, each with a strength from 0 to 1.

    `path` is the text's own file, from the root if it lies there. That record is left out, and so is a copy.
    `visible` are the records that may be shown, by default all. `picked` confines the search to some of them,
    and then faint matches are shown too. `pages` are ranked with the records.
    `unsearched` are the paths of records that are shown only ahead of one that they supersede or amend.
    `sift` may drop and reorder the matches, before later records are put ahead of them.
    """
    usable = {record.path: record for record in (library.all() if visible is None else visible)}
    own = library.owner_of(path)
    if own:
        usable.pop(own.path, None)
    records = [usable[each.path] for each in picked or usable.values() if each.path in usable]
    records = [record for record in records if record.path not in unsearched]
    asked, unread_from = queries.of_text(text, path)

    weighed, passed_over = (records, ()) if picked else shortlist.of(library, records, asked)
    candidates = _candidates(library, weighed)
    if picked:  # A record with no prose is quoted by its title
        with_cards = {each.record for each in candidates}
        candidates += [decision.of_record(library, each, "") for each in records if each not in with_cards]
    candidates += [
        Decision(page.record, page.record.path, card, because=page.origin, is_absent=page.is_absent)
        for page in pages
        for card in cutting.cut(page.text)
    ]
    copies = _copies(candidates, cutting.cut(text[: queries.MAX_TEXT], path), is_record=own is not None)
    candidates = [each for each in candidates if each.record.path not in copies]
    for copy in copies:
        usable.pop(copy, None)

    ranking = merit.ranked(candidates, asked, picked=bool(picked))
    ranked = ordering.without_repeats(ranking.decisions)
    worthy = ranked if picked else _worth_showing(ranked)
    shown = sorted(sift(worthy), key=lambda each: each.is_absent)
    decisions = ordering.with_successors(library, ordering.later_first(shown, ranked), usable)
    given = {each.record.path for each in decisions}
    return Touched(
        decisions=decisions,
        searched=sum(record.path in usable for record in records),
        faint=len({each.record.path for each in ranked} - given),
        copies=copies,
        unread_from=unread_from,
        before_sifting=[each.record for each in worthy],
        over_limit=sum(record.path not in given for record in passed_over),
        crowded=ranking.crowded,
    )


def _candidates(library: Library, records: Sequence[Record]) -> list[Decision]:
    files = {file: record for record in records for file in record.files if _may_decide(record, file)}
    cards = cache.cards_of(library, list(files))
    return [Decision(record, file, card) for file, record in files.items() for card in cards[file]]


def _may_decide(record: Record, file: str) -> bool:
    """Return whether a file is more than a list of work to do."""
    return file == record.path or not (file.lower().endswith("/tasks.md") or "/checklists/" in file)


def _copies(candidates: list[Decision], plan: list[Card], *, is_record: bool) -> list[str]:
    """Return the records of which one file has most of the plan's sentences, and few others.

    Where the plan is itself a record, one that is merely like it may be what it overturns, and is kept.
    """
    said = {sentence.text for card in plan for sentence in card.sentences}
    by_file: dict[tuple[Record, str], set[str]] = defaultdict(set)
    for each in candidates:
        by_file[each.record, each.file].update(sentence.text for sentence in each.card.sentences)
    found = []
    for (record, _), has in by_file.items():
        share = 1 if is_record and record.in_tree else COPY
        if len(has & said) >= share * max(len(has), len(said)):
            found.append(record.path)
    return list(dict.fromkeys(found))


def _worth_showing(ranked: list[Decision]) -> list[Decision]:
    """Return as many decisions as the evidence warrants.

    A plan that plainly touches several decisions is about this repository, so its weaker matches are worth a
    look: it may break a decision in other words. Where none is plain, the weak ones are chance.
    """
    by_line: dict[int, list[float]] = defaultdict(list)
    for each in ranked:
        by_line[each.plan_line].append(min(1, max(0, (each.strength - FAIR) / (STRONG - FAIR))))
    evidence = sum(sum(sorted(own)[-2:]) for own in by_line.values())  # A word that recurs proves little
    followers = int(FOLLOWERS * max(0, evidence - CHANCE))
    fair = set([each for each in ranked if each.strength >= FAIR][:FEW])
    weaker = set([each for each in ranked if each.strength >= FAINT and each not in fair][:followers])
    return [each for each in ranked if each in fair or each in weaker or each.strength >= PLAIN]
