"""Plain sentences that end a record: "We replace ADR-5 with a queue", "This was superseded by ADR-9".

Their subject is only "we" or "this", so the same words may be an option, a quotation or news of a third record.
They count by where they stand and by what else the sentence says.
"""

import itertools
import re
from collections.abc import Iterator

from gstack.records import fields, markup, targets
from gstack.records.outline import Block, Kind
from gstack.records.record import Reference, Relation
from gstack.records.statuses import ADVERB, IS, NOUN, PARTLY
from gstack.records.targets import Definitions, Target

MAX_PARAGRAPH = 5000  # Characters that are searched
MAX_SENTENCES = 10  # Of a paragraph, among those that speak of an ending

# A heading, or the words that announce a list, under which nothing is decided.
_UNDECIDED = re.compile(
    r"\b(?:options?|alternatives?|considered|rejected|discarded|pros|future|questions?|non.goals?|out of scope"
    r"|roll.?back|fallback|risks?|examples?|scenarios?|why not|approach [a-d\d]|approaches|plan [b-d]"
    r"|if|unless|otherwise|either|could|might|would)\b",
    re.I,
)
_CHOSEN = re.compile(r"\b(?:chosen|selected|(?:decision|consequences|context) and|and decision)\b", re.I)
_NOT_CHOSEN = re.compile(r"\b(?:not|if)\b", re.I)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_UPDATE = r"(?:updates?|addendum|amendments?|postscript|edit)"
_NEWS = rf"(?:{_UPDATE}|notes?)"
_DECISION_SECTION = re.compile(r"(?:the|our)?decision(?:outcome|made)?|outcome")
_UPDATE_SECTION = re.compile(rf"{_UPDATE}(?:{_MONTH})?")
_NOTES_SECTION = re.compile(r"notes?|history|changelog|followup")

# What may stand before the subject: a label, a date, or a word that draws the conclusion.
_OPENING = (
    rf"(?:[*_\s\d(),:/–—-]|(?:{_NEWS}|{_MONTH}|decision|as of|in|on|so|therefore|thus|hence|consequently"
    rf"|as a result|for (?:this|these) reasons?|with this {NOUN})\b)*+"
)
_WE = (
    r"we(?:['’](?:ll|re|ve))?\s"
    rf"(?:(?:{ADVERB}|{PARTLY}|will|shall|are|have|(?:decided?|agreed?|cho+se)\sto)\s)*+"
)
END = r"(?:super[sc]ed|replac|revers|revok|retir|deprecat|overrul|overturn|repeal|rescind|abandon)"
_THIS = rf"this(?:\s(?:{NOUN}|one|approach)\b)?"
_WE_END = re.compile(rf"{_OPENING}{_WE}(?P<verb>{END}(?:ed|ing|e)?)\b", re.I)
_WE_ENDED_THIS = re.compile(
    rf"{_OPENING}{_WE}{END}(?:ed|ing|e)?\s(?P<this>{_THIS})\s(?:with|by|in(?: favou?r of)?)\b", re.I
)
_THIS_WAS_ENDED = re.compile(
    rf"{_OPENING}(?P<this>this)\s{IS}\s(?:(?:{ADVERB}|{PARTLY})\s)*+[*_]*{END}ed\b[*_]*"
    rf"(?:\s(?:{PARTLY}|with|in favou?r of))?",
    re.I,
)
_ENDS_THIS = re.compile(
    rf"\s(?:(?:{ADVERB}|{PARTLY}|has)\s)*+{END}(?:es|ed|s)\s(?P<this>{_THIS})(?=[*_]*\s*(?:$|[,:(]))", re.I
)
_ENDS_THAT = re.compile(
    rf"\b(?:{_WE}{END}(?:ing|e)?|(?P<this>this)\s{NOUN}\s(?:(?:{ADVERB}|{PARTLY})\s)*+{END}e?s)"
    rf"\s(?:that\s(?:{NOUN}|one|choice)|(?P<it>it))\b",
    re.I,
)
# A clause that goes on about what was decided, and brings in no new thing: "That no longer holds, and".
_ABOUT_THAT = (
    rf"(?i)(?:that|it)(?:\s(?:{NOUN}|choice|reasoning|assumption))?\s(?:no longer|is|was|has|does)\b[^,;]*"
    r"(?:[,;]\s(?:and|so)?|\sand)\s*"
)
# In an opening clause: a condition, a limit, a time, or someone else's view.
_QUALIFIES = (
    r"(?i)^\W*(?:should|were|had|without|with(?:in| respect)|regarding|outside|inside|under|among|during|before"
    r"|for\s(?!th\w+ reason|clarity|simplicity|consistency|the (?:record|avoidance))"
    r"|(?:in|on|at|from|to|by)\s(?!short|sum|effect|conclusion|other words|light|view of|now|today|this|be clear))\b"
    r"|\b(?:otherwise|case|options?|alternativ\w+|scenario|suppos\w+|assum\w+|imagine|perhaps|maybe|where(?:ver)?"
    r"|according|sa(?:ys?|id)|thinks?|argue[sd]?|claim\w*|view\b(?! of)|opinion|example|would|could|might|may)\b"
)
_SENTENCE_END = re.compile(
    r"(?:(?<!\d)(?<!\be\.g)(?<!\bi\.e)\.|\.(?=\s)(?![^\[\]]{0,200}\])|\.$|!)[*_]*(?:\s+|$)"
)
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^“”]*”|`[^`]*`")
_IN_DOUBT = re.compile(
    r"\?|\b(?:if|unless|whether|provided|assuming|until|or not|or (?:we|keep)|rejected"
    r"|but [\w ]{0,40}ke(?:ep|pt) it)\b",
    re.I,
)
_STILL_TO_COME = re.compile(
    r"\b(?:once|when|after|as soon as|eventually|someday|later|in (?:the |a )?future|next (?:year|quarter))\b",
    re.I,
)
_PAST = re.compile(r"\b(?:this(?: \w+)? (?:was|has)|we (?:\w+ )?\w+ed (?!to))", re.I)
_IN_PART = re.compile(rf"\b(?:{PARTLY}|only|except|apart from|the rest|where they|for now)\b", re.I)
# What may follow a record that is ended whole. "We replace ADR-5's timer" goes on in another way.
_WHOLE = re.compile(
    r"[*_)]*(?:\s*\([^()]*\))?\s*(?:$|[,;:–—\"“]|-\s|(?-i:[A-Z][a-z])|(?:on|in) \d"
    r"|(?:with(?! re[sg])|by|because|since|as|and|when|after|once|due|which|last|in (?:full|favou?r)"
    rf"|entirely|completely|(?:on|in) {_MONTH})\b)",
    re.I,
)
_RECORD_NAME = re.compile(
    r"\b(?:[a-z]{0,2}dr|rf[cd]|decision|[a-z]{1,2}[ei]p)[-_ ]?#?\d|(?:^|[/(\s])\d{3,}(?:-\d\d-\d\d)?-[a-z]"
    r"|\b(?:adrs?|decisions|plans|rfcs)/",
    re.I,
)


def undecided(blocks: list[Block]) -> set[int]:
    """Return the indexes of the blocks that stand among options, risks, examples and the like."""
    found = set()
    above: list[tuple[int, bool]] = []  # Each open heading's level, and whether it stands among those
    announcement = ""
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            is_title = block.level == 1 and not above
            above = [heading for heading in above if heading[0] < block.level]
            is_inside = bool(above) and above[-1][1]
            above.append((block.level, not is_title and _opens_options(block.text, is_inside)))
        elif _opens_options(announcement, is_inside=bool(above) and above[-1][1]):
            found.add(index)
        if block.kind is not Kind.ITEM:
            is_label = block.kind is Kind.PARAGRAPH and block.text.endswith((":", "**"))
            announcement = block.text.rpartition(". ")[2][-200:] if is_label else ""
    return found


def _opens_options(words: str, is_inside: bool) -> bool:
    """Return whether what follows a heading or label is undecided. The chosen option may stand among the others."""
    if not words:
        return is_inside
    if _CHOSEN.search(words):
        return bool(_NOT_CHOSEN.search(words))
    return is_inside or bool(_UNDECIDED.search(words))


def find(blocks: list[Block], skipped: set[int], defined: Definitions) -> Iterator[Reference]:
    """Return the references in the plain sentences of the blocks whose indexes are not `skipped`."""
    head_length = len(fields.head(blocks))
    section = ""
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            section = fields.key_of(block.text)
        if block.kind not in (Kind.PARAGRAPH, Kind.ITEM) or index in skipped:
            continue
        if not re.search(END, block.text.lower()):
            continue
        is_news = bool(re.match(rf"\W*{_NEWS}\b", block.text, re.I))
        if is_news or index < head_length:
            yield from _in_paragraph(block, _text_before(blocks, index), "notes", defined)
        elif not block.quoted:
            yield from _in_paragraph(block, _text_before(blocks, index), section, defined)


def _text_before(blocks: list[Block], index: int) -> str:
    if index == 0 or blocks[index - 1].kind in (Kind.HEADING, Kind.FRONTMATTER):
        return ""
    return blocks[index - 1].text[-MAX_PARAGRAPH:]


def _in_paragraph(block: Block, before: str, section: str, defined: Definitions) -> Iterator[Reference]:
    text = markup.without_struck(block.text[:MAX_PARAGRAPH])
    is_decision = bool(_DECISION_SECTION.fullmatch(section))
    for start, sentence in statements(text, about=END):
        if _is_labelled_option(text[:start]):
            return
        line = block.line + text.count("\n", 0, start)
        for target, rest in _successors(
            sentence, defined, _this_is_the_record(section, before, text[:start])
        ):
            relation = Relation.AMENDED_BY if is_partial(sentence, rest) else Relation.REPLACED_BY
            yield Reference(relation, target.text, line, target.label)
        for target, rest in [
            *_predecessors(sentence, defined, is_decision),
            *_just_named(sentence, text[:start], defined),
        ]:
            relation = Relation.AMENDS if is_partial(sentence, rest) else Relation.REPLACES
            yield Reference(relation, target.text, line, target.label)


def _this_is_the_record(section: str, paragraph_before: str, sentences_before: str) -> bool:
    """Return whether a bare "this" can only mean the record, and nothing that has just been spoken of."""
    if names_a_record(f"{paragraph_before} {sentences_before}"):
        return False
    if _UPDATE_SECTION.fullmatch(section):
        return True
    opens_paragraph = re.fullmatch(_OPENING, sentences_before.replace(".", " "), re.I)
    return bool(
        opens_paragraph and (_DECISION_SECTION.fullmatch(section) or _NOTES_SECTION.fullmatch(section))
    )


def _is_labelled_option(opening: str) -> bool:
    return bool(
        re.match(r"(?i)\W*(?:(?:an|one|another|the other) )?(?:option|alternative|rejected)", opening)
    )


def statements(text: str, about: str) -> Iterator[tuple[int, str]]:
    """Return the first sentences that state a fact with one of these words, each with its start."""
    return itertools.islice(_sentences(text, about), MAX_SENTENCES)


def main_clause(sentence: str) -> str:
    """Return a sentence without the words that lead into it, unless they qualify what it says."""
    clause = re.match(r"([^,\[\]\"“`]{1,120}),\s(?:(?:and|so)\s)?", sentence)
    if clause and not re.search(_QUALIFIES, clause[1]) and not _is_hedged(clause[1]):
        return sentence[clause.end() :]
    if re.match(r"(?i)\W*(?:in|on) \D", sentence):  # A place, not a date
        return sentence
    return re.sub(f"(?i)^{_OPENING}", "", sentence)


def _is_hedged(clause: str) -> bool:
    """Return whether an opening clause speaks of another record, or has an adverb such as "ideally"."""
    adverbs = re.findall(r"^\W*([a-z]+ly)$", clause.lower())
    return names_a_record(clause) or not all(re.fullmatch(ADVERB, adverb) for adverb in adverbs)


def names_a_record(words: str) -> bool:
    return bool(_RECORD_NAME.search(words))


def _sentences(text: str, about: str) -> Iterator[tuple[int, str]]:
    """Return those sentences. None ends inside a quotation."""
    unquoted = _QUOTATION.sub(lambda match: "x" * len(match[0]), text)
    start = 0
    breaks = [match.span() for match in _SENTENCE_END.finditer(unquoted)]
    for end, following in [*breaks, (len(text), len(text))]:
        words = _without_reason(re.sub(markup.LINK, "", unquoted[start:end]))
        is_to_come = _STILL_TO_COME.search(words) and not _PAST.search(words)
        if re.search(about, words.lower()) and not is_to_come and not _IN_DOUBT.search(words):
            yield start, text[start:end]
        start = following


def _successors(sentence: str, defined: Definitions, this_is_itself: bool) -> list[tuple[Target, str]]:
    """Return the records that a sentence puts in this one's place, each with the words that follow it."""
    if said := _THIS_WAS_ENDED.match(sentence) or _WE_ENDED_THIS.match(sentence):
        found, rest = targets.at_start(sentence[said.end() :], defined, bare_numbers=False)
    elif said := _ENDS_THIS.search(sentence):
        subject = re.sub(rf"(?i)^\W*{_NEWS}\b[^:]{{0,20}}:", "", sentence[: said.start()])
        found, rest = targets.at_start(subject, defined, bare_numbers=False)
        if re.search(r"\w", rest):
            return []
    else:
        return []
    if said["this"].lower().split() in (["this"], ["this", "approach"]) and not this_is_itself:
        return []
    return [(target, rest) for target in found if _is_record(target)]


def _predecessors(sentence: str, defined: Definitions, is_decision: bool) -> list[tuple[Target, str]]:
    """Return the records that "we" end in a sentence, each with the words that follow it."""
    said = _WE_END.match(sentence) or _WE_END.match(main_clause(sentence))
    if not said or (said["verb"].endswith("ed") and not is_decision):
        return []  # Elsewhere, "we replaced ADR-5" is history
    after = said.string[said.end() :]
    is_of_records = re.match(rf"(?i)super|\w+\s(?:\w+\s){{0,2}}{NOUN}\b", said["verb"] + after)
    found, rest = targets.at_start(after, defined, bare_numbers=False)
    if not is_of_records:
        found = list(filter(_is_record, found))
    elif not found:
        found, rest = targets.title_at_start(after, may_be_bare=said["verb"].lower().startswith("super"))
    if instead := re.search(r"\b(?:with|by|in favou?r of)\b", rest):
        others, _ = targets.at_start(rest[instead.end() :], defined, bare_numbers=False)
        if any(map(_is_record, others)):
            return []  # The successor is a third record
    return [(target, rest) for target in found]


def _just_named(sentence: str, before: str, defined: Definitions) -> list[tuple[Target, str]]:
    """Return the record in "ADR-5 chose cron. This ADR supersedes that decision", with the words that follow.

    The sentence before must open with it, and name no other.
    """
    said = _ENDS_THAT.search(sentence)
    if not said:
        return []
    lead = sentence[: said.start()]
    is_about_that = bool(re.fullmatch(_ABOUT_THAT, lead))
    if not said["it"]:  # Any other clause may bring in what "it" means
        lead = main_clause(lead)
    if not is_about_that and not re.fullmatch(_OPENING, lead, re.I):
        return []
    *_, previous = _SENTENCE_END.split(before.rstrip(". \n"))
    found, about_it = targets.at_start(previous, defined, bare_numbers=False)
    rest = sentence[said.end() :]
    if len(found) != 1 or not _is_record(found[0]) or names_a_record(f"{about_it} {rest}"):
        return []
    if said["it"] and not _it_is_the_record(said, about_it, is_about_that):
        return []
    return [(found[0], rest)]


def _it_is_the_record(said: re.Match[str], about_it: str, is_about_that: bool) -> bool:
    """Return whether "it" means the record. In "ADR-5 added a timer. We replace it", it is the timer."""
    if not said["this"]:
        return False
    is_its_choice = re.match(r"\s(?:we )?(?:chose|picked|selected|adopted|decided|settled)\b", about_it)
    return bool(is_about_that or is_its_choice or re.search("super|revers|revok|over", said[0]))


def _is_record(target: Target) -> bool:
    """Return whether a target is named as records are, which `UTF-8` and `README.md` are not."""
    return names_a_record(target.text) or names_a_record(target.label)


def is_partial(sentence: str, rest: str) -> bool:
    own_words = _without_reason(_QUOTATION.sub("", re.sub(markup.LINK, "", sentence)))
    return not _WHOLE.match(rest) or bool(_IN_PART.search(own_words))


def _without_reason(sentence: str) -> str:
    """Return a sentence up to its reason, in which "only" or "if" limits nothing."""
    return re.split(r"\b(?:because|which)\b", sentence)[0]
