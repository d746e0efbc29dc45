"""Whether a plan touches accepted records plainly enough to be sent back before the user sees it.

Words cannot tell keeping a decision from breaking it, and nearly every plan shares some with an earlier one. So
a plan is sent back in two cases only: it speaks to the very subject of one decision, or its sentences meet
several. The bars rise with the number of sentences and records, since each is another chance of a match.
`benchmarks/quiet.py` measures what they let through.
"""

import re
from collections.abc import Container, Sequence

from gstack import plan
from gstack.recall import citations
from gstack.recall.cards import queries, roles, stems, touching
from gstack.recall.cards.decision import Decision
from gstack.recall.cards.merit import HALF
from gstack.recall.cards.roles import Role
from gstack.records import outline
from gstack.records.library import Library
from gstack.records.record import Record, Status
from gstack.text import identity, slugify

IN_SUBJECT = 2  # How much a shared word adds for being in the decision's title
RULED_OUT = 2  # And for being what the decision says not to do

ONE = 4  # The plainness that one decision needs, in a plan of SHORT sentences
ONE_AT_MOST = 7
SHORT = 4
FEW_RECORDS = 20  # Among fewer, the bar for one decision falls

SEVERAL = 12.5  # The plainness that up to COUNTED decisions need together
COUNTED = 5
FURTHER = 0.7  # The share that each but the first adds
LONG = 25  # Sentences, beyond which the bar for several rises
FEW_PAIRS = 200  # Of a sentence and a record. With fewer, it falls

COPY = 0.75  # The share of a plan's lines from which a file is the plan itself

_NOT_PROPOSED = (Role.BACKGROUND, Role.OPTION, Role.EXCLUDED, Role.OPEN)
_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|no|never|without|instead of|rather than|stop|remove|avoid)\b|n't)([^.;:,]*)"
)


def to_plan(
    library: Library, text: str, records: Sequence[Record], known: Container[str] = ()
) -> list[Decision]:
    """Return the decisions among these records for which a plan is sent back, the plainest first.

    Those that the plan names, those of its own feature and those whose path is `known` do not count.
    """
    if not any(record.status is Status.ACCEPTED for record in records):
        return []
    text = text[: queries.MAX_TEXT]
    feature = _feature_in(plan.first_heading(plan.parse(text).body))
    records = [record for record in records if not _is_of_feature(record, feature)]
    proposal = _proposal(text)
    touched = [
        each
        for each in touching.touched_by(library, proposal, visible=records).decisions
        if each.record.status is Status.ACCEPTED and each.strength >= touching.FAIR
    ]
    excused = _excused(library, text, {each.record for each in touched})
    touched = [each for each in touched if each.record not in excused and each.record.path not in known]
    touched.sort(key=_plainness, reverse=True)

    sentences = max(1, len(queries.of_text(proposal).asked))
    first: dict[Record, Decision] = {}
    for each in (
        *_each_enough(touched, sentences, len(records)),
        *_together(touched, sentences, len(records)),
    ):
        first.setdefault(each.record, each)
    return list(first.values())[:COUNTED]


def _each_enough(touched: list[Decision], sentences: int, records: int) -> list[Decision]:
    """Return the whole decisions, not sections of designs, that are plain enough by themselves."""
    bar = min(ONE_AT_MOST, ONE * (sentences / SHORT) ** 0.7) * min(1, records / FEW_RECORDS) ** 0.4
    return [
        each
        for each in touched
        if not each.card.heading and _plainness(each) + RULED_OUT * _ruled_out(each) > bar
    ]


def _together(touched: list[Decision], sentences: int, records: int) -> list[Decision]:
    """Return the plainest decisions, each of another record and line, if together they are enough."""
    apart: list[Decision] = []
    for each in touched:
        if all(each.record != other.record and each.plan_line != other.plan_line for other in apart):
            apart.append(each)
    apart = apart[:COUNTED]
    if not apart:
        return []
    total = _plainness(apart[0]) + FURTHER * sum(map(_plainness, apart[1:]))
    bar = SEVERAL * min(1, sentences * records / FEW_PAIRS) ** 0.6 * max(1, sentences / LONG) ** 0.3
    return [each for each in apart if each.strength >= touching.STRONG] if total > bar else []


def _plainness(decision: Decision) -> float:
    """Return a match's score, raised by how much of the decision's subject the plan's sentence names."""
    subject = set(stems.of_texts([decision.card.heading or decision.record.title])[0])
    named = subject.intersection(decision.shared)
    share = sum(map(stems.weight, named)) / sum(map(stems.weight, subject)) if named else 0
    score = HALF * decision.strength / (1 - decision.strength)
    return score * (0.5 + share) + IN_SUBJECT * sum(decision.wanted.get(stem, 0) for stem in named)


def _ruled_out(decision: Decision) -> float:
    """Return the weight of the rarest shared word that follows a word such as `never` in the decision itself."""
    card = decision.card
    clauses = [
        clause
        for place, sentence in enumerate(card.sentences)
        if sentence.role is Role.DECISION or place == card.opening
        for clause in _NEGATED.findall(sentence.text)
    ]
    negated = {stem for clause in stems.of_texts(clauses) for stem in clause if stem in decision.shared}
    return max((decision.wanted.get(stem, 0) for stem in negated if stems.weight(stem) == 1), default=0)


def _proposal(text: str) -> str:
    """Return what a plan proposes, on the same lines: no background, alternatives, code, addresses or folders."""
    lines = text.split("\n")
    for section in outline.sections(text):
        found = [roles.of_heading(heading) for heading in (*section.parents, section.heading)]
        is_aside = found[-1] is not Role.DECISION and any(role in _NOT_PROPOSED for role in found)
        spans = [(block.line, block.end) for block in section.blocks if block.kind is outline.Kind.CODE]
        for first, last in [(section.line, section.end)] if is_aside else spans:
            lines[first - 1 : last] = [""] * (last - first + 1)
    proposal = re.sub(r"https?://[^\s)>]+", "", "\n".join(lines))
    return re.sub(r"(?<![\w.~/-])/?(?:[\w.~-]++/)++([\w-]++)\.[a-z]{1,4}\b", r"\1", proposal)


def _excused(library: Library, text: str, records: set[Record]) -> set[Record]:
    """Return those of the records that a plan names, or that are the plan itself."""
    cited = {each.record for each in citations.find(citations.keys_of(library.all()), text, "")}
    return {
        record
        for record in records
        if record.path in cited or _is_named(record, text) or _is_copy(library.text(record), text)
    }


def _is_named(record: Record, text: str) -> bool:
    """Tell whether a text has one of a record's paths, or its title in quotation marks or as a link."""
    if any(file in text for file in record.files):
        return True
    marked = [f"{opening}{record.title}{closing}".lower() for opening, closing in ('""', "“”", "[]")]
    return bool(record.title) and any(title in text.lower() for title in marked)


def _feature_in(heading: str) -> str:
    """Return the feature that a heading names, without a kind such as `Plan:` before it."""
    kind, _, rest = heading.partition(":")
    name = rest if rest and not plan.says_something(kind) else heading
    return name.strip() if plan.says_something(name) else ""


def _is_of_feature(record: Record, feature: str) -> bool:
    """Tell whether a record is an earlier document for the same feature: a review, a design or a proposal."""
    if not feature:
        return False
    if identity(feature) in (identity(record.feature), identity(_feature_in(record.title))):
        return True
    folder = record.path.rpartition("/")[0].rpartition("/")[2]
    return len(record.files) > 1 and folder.lstrip("0123456789-") == slugify(feature)


def _is_copy(recorded: str, text: str) -> bool:
    lines = {line.strip() for line in text.split("\n")} - {""}
    return len(lines.intersection(map(str.strip, recorded.split("\n")))) >= COPY * len(lines)
