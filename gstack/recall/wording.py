"""What a plan's words say of a path or a record that it names: that it relies on it, or knows it is gone."""

import re
from typing import NamedTuple

REACH = 300  # Characters on each side of a name that are looked at


class Context(NamedTuple):
    """The sentence around a name, in lower case and without markup. Other paths in it read `§`."""

    before: str
    after: str
    headings: tuple[str, ...]  # The nearest last, which may be the line that introduces a list

    @property
    def sentence(self) -> str:
        return f"{self.before} § {self.after}"


def context(text: str, start: int, end: int, headings: tuple[str, ...]) -> Context:
    """Return the context of the name at this place in a paragraph, list item or table row."""
    before = re.sub(r"\[[^\[\]]*\]\($", "", text[max(0, start - REACH) : start])  # The words of its own link
    after = re.sub(r"^[^\s`)\]]*`?(?:[^\[\]]*\]\([^()]*\)|\))?", "", text[end : end + REACH])
    sentence_end = r"(?<!e\.g)(?<!i\.e)[.!?](?:\s|$)"
    return Context(
        re.split(sentence_end, _plain(before))[-1].strip(),
        re.split(sentence_end, _plain(after))[0].strip(),
        tuple(map(_plain, headings)),
    )


def _plain(text: str) -> str:
    text = re.sub(r"\]\([^()]*\)|^\[[ xX]\]|[`*\[\]\"“”]", "", text.lower())
    text = re.sub(r"(?<![\w./@-])[\w./@-]*(?:/[\w.@-]*[\w/]|\w\.[a-z]{2,4}\b)", "§", text)
    return " ".join(text.split())


_PAST = (
    r"\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|historical(?:ly)?|used to|no longer|any ?more"
    r"|at the time|back then|until (?:recently|now|\d+))\b"
)
_HISTORY_HEADING = (
    r"\b(?:history|historical|change ?log|prior (?:art|work)|previous|alternatives?|superseded|rejected)\b"
)

_CHANGES_A_FILE = (
    r"(?:(?:re-?)?(?:creat|introduc|generat|nam|mov|locat)(?:e|es|ed|ing)|(?:delet|remov|restor|replac|retir|merg"
    r"|reviv|consolidat|inlin|deprecat|eliminat|supersed)(?:e|es|ed|ing|ion of|al of)|(?:re-?)?add(?:s|ed|ing)?"
    r"|drop(?:s|ped|ping)?|split(?:s|ting)?|(?:fold|convert|port|archiv|extract|scaffold)(?:e?s|ed|ing|e)?"
    r"|writ(?:e|es|ing)|bring(?:s|ing)? back|get(?:s|ting)? rid of|new|old|legacy|rm|mv|no|instead of)"
)
_BETWEEN = (
    r"(?:[\s:,§(|/—–-]|(?:the|a|an|and|or|both|new|old|legacy|unused|obsolete|stale|dead|empty|existing|entire|whole"
    r"|files?|modules?|scripts?|tests?|docs?|pages?|called|named|at|-\w+)\b)*+"
)
_OBJECT_OF_A_CHANGE = re.compile(
    rf"\b{_CHANGES_A_FILE}{_BETWEEN}$"
    r"|\b(?:(?:re)?nam|mov|extract|split|relocat|migrat|cop[yi]|port)\w*\b.*\b(?:to|into|as)(?: a| the| new| file)*$"
    r"|\b(?:moved|renamed|extracted|ported|migrated|split|removed|deleted)\b.*\b(?:from|out of|with)$"
    r"|\b(?:new (?:\w+ ){0,3}?(?:file|module|script)|create (?:\S+ ){1,5}?(?:in|at|as))[\s,:(]*(?:at|in)?$"
    r"|(?:→|->|=>|\bwas|\bwas in|\blived (?:in|at))$"
)
_SUBJECT_OF_A_CHANGE = re.compile(
    r"(?:[\s:,§(|—–-]|(?:and|which|that|files?|modules?|is|are|was|were|has|have|had|been|be|being|gets?|got|will|to"
    r"|can|should|must|now|then|since|also|already|itself|entirely|later)\b)*+"
    r"(?:(?:(?:re-?)?(?:created|named|moved|located|added|introduced)|deleted|removed|restored|replaced|retired"
    r"|dropped|merged|split|folded|archived|gone|goes away|moves|becomes?|became|does ?n[o']t exist)\b|→|->|>|=>"
    r"|(?:new(?: file| module)?|create|add|delete|remove|rename|move)\s*(?:$|[,;:)|—–]|it\b|this\b|entirely|to\b))"
)
_CHANGE_HEADING = re.compile(
    r"^\W*(?:(?:files?|modules?|scripts?|tests?)\W+(?:to (?:be )?)?)?"
    r"(?:new|creat|add|delet|remov|renam|mov|drop|retir)(?:e|ed|es|ions?|als?|s|ped)?"
    r"(?:\W+(?:and|or|these|the|following|old|legacy|unused|obsolete|dead|files?|modules?|scripts?|tests?|code|\d+))*\W*$"
)
_CHANGE_CELL = re.compile(r"\| ?(?:new|create|add|delete|remove|rename|move)(?:e?d)?(?: file)? ?(?:\||$)")


def knows_file_is_absent(words: Context) -> bool:
    """Return whether the plan makes, moves or deletes the file itself, or speaks of it as past."""
    return bool(
        _OBJECT_OF_A_CHANGE.search(words.before)
        or _SUBJECT_OF_A_CHANGE.match(words.after)
        or _CHANGE_CELL.search(words.sentence)
        or re.search(_PAST, words.sentence)
        or any(_CHANGE_HEADING.match(heading) for heading in words.headings[-2:])
    )


def is_under_history(words: Context) -> bool:
    return any(re.search(_HISTORY_HEADING, heading) for heading in words.headings)


def is_only_listed(words: Context) -> bool:
    """Return whether a record is among further reading, which a plan need not agree with."""
    pointers = r"\W*(?:relate[sd]|see also|references?|links|further reading|more information)\b"
    return any(re.match(pointers, text) for text in (words.before, *words.headings[-2:]))


_DEAD = r"super[sc]ee?ded|rejected|retired|deprecated|withdrawn|obsolete|replaced|reverted|reversed|abandoned|dead"
_RELIES_BEFORE = re.compile(
    r"\b(?:per|follow(?:s|ing)?|according to|(?:build|rel[yi]|depend|lean|rest|bas)\w* (?:up)?on|in line with"
    r"|(?:consistent|compl[yi]\w*|accordance|keeping) with|as(?: \w+ed| set out| laid down)? (?:in|by)"
    r"|(?:required|mandated|governed) by|implement(?:s|ing)?|keep(?:s|ing)?|under)[\s:(]*(?:(?:the|our) )?"
    r"(?:(?:decision|record|plan|rule)s? (?:in |of )?)?$"
)
_RELIES_AFTER = re.compile(r"(?:still )?(?:requires|says|mandates|demands|applies|governs|stands|tells)\b")
_CALLED_DEAD = re.compile(rf"(?:\W|(?:which|is|was|has|been|now|since|later|though|but)\b)*+(?:{_DEAD})\b")
_TURNS_AWAY = re.compile(
    rf"\b(?:{_DEAD}|super[sc]ed\w+|replac\w+|overturn\w*|overrul\w+|overrid\w+|revers\w+|revisit\w*|reopen\w*"
    r"|reviv\w+|retir\w+|reject\w*|amend\w*|unlike|contrary|instead of|rather than|depart\w*|earlier|old(?:er)?"
    r"|history|once|tried|turned down|dropped|had|was|were|considered|proposed)\b"
)


def relies_on_record(words: Context) -> bool:
    """Return whether the plan says outright that it goes by the record."""
    if _CALLED_DEAD.match(words.after) or re.search(_PAST, words.sentence):
        return False
    if cue := _RELIES_BEFORE.search(words.before):
        lead_in = words.before[: cue.start()]
        return not re.search(
            r"(?:\bnot|n't|\bnever|\bstops?|instead of|rather than|\bwas|\bwere)(?: \w+)? $", lead_in
        )
    return bool(_RELIES_AFTER.match(words.after)) and not _TURNS_AWAY.search(words.sentence)


def knows_record_is_dead(words: Context) -> bool:
    """Return whether the plan speaks of the record as past, or turns away from it."""
    is_denied = re.search(r"(?:\bnot|n't|\bnever|\bstops?)(?: \w+){0,3}$", words.before)
    return bool(is_denied or _TURNS_AWAY.search(words.sentence) or re.search(_PAST, words.sentence))
