"""Sentences whose subject is the record that ends: "ADR-4 is hereby retired", "This makes ADR-4 obsolete".

Nothing but records may be named in the subject, since "the timer of ADR-4 is obsolete" ends only a timer.
"""

import re
from collections.abc import Iterator

from gstack.records import prose, targets
from gstack.records.statuses import ADVERB, NOUN
from gstack.records.targets import Definitions, Target

_ENDED = rf"(?:{prose.END}ed|obsoleted?|withdrawn|overridden|void)"
_IS_OVER = (
    rf"\s(?:(?:{ADVERB}\s)?no longer (?:appl(?:y|ies)|holds?|stands?)"
    rf"|(?:is|are|(?P<not_now>has been|will be))\s(?:{ADVERB}\s)*+[*_]*"
    rf"(?:{_ENDED}|no longer (?:valid|current|in (?:effect|force))))[*_]*"
    rf"(?P<by_this>\s(?:by|in favou?r of) this(?: {NOUN}\b| one\b|(?=\.|$)))?"
)
_MAKES_OBSOLETE = rf"\bThis(?i: {NOUN})? (?:makes|renders) (.{{1,300}}?) obsolete\b"
# A second clause may follow, unless it names another successor or takes something back.
_GOES_ON = r"\s*(?:\.?$|[,;]?\s(?:and|so|because|since)\s|as of (?:today|now|this|\d))"
_TAKES_BACK = r"\b(?:by|favou?r|but|still|yet|remains?|for\s(?!history|reference|the record))\b"


def ended(text: str, defined: Definitions, is_decided: bool) -> Iterator[Target]:
    """Return the records that a paragraph declares to be over. Among options, it must name itself as the cause."""
    subjects = [match[1] for match in re.finditer(_MAKES_OBSOLETE, text)]
    for _, sentence in prose.statements(text, about=f"{_ENDED}|no longer"):
        said = re.search(_IS_OVER, sentence, re.I)
        if said and _is_whole(said, sentence[said.end() :]) and (is_decided or said["by_this"]):
            subjects += [sentence[: said.start()], prose.main_clause(sentence[: said.start()])]
    for subject in subjects:
        found, rest = targets.at_start(subject, defined, bare_numbers=False)
        if not re.search(r"\w", rest):
            yield from found


def _is_whole(said: re.Match[str], rest: str) -> bool:
    """Return whether the words after an ending leave it whole, and this record's doing."""
    if said["by_this"]:
        return not prose.is_partial(said.string, rest)
    if said["not_now"] or prose.names_a_record(rest) or prose.is_partial(said.string, ""):
        return False
    return bool(re.match(_GOES_ON, rest, re.I)) and not re.search(_TAKES_BACK, rest, re.I)
