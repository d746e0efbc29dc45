"""Status words, and what a status field or a banner says with them."""

import re

from gstack.records import markup
from gstack.records.record import Status

_WORDS = {
    Status.SUPERSEDED: (
        r"super[sc]{1,2}ee?d(?:ed)?|replaced|overridden|overruled|overturned"
        r"|(?:obsoleted|invalidated|succeeded|subsumed|supplanted|displaced|made (?:obsolete|redundant)) by"
        r"|remplacée?|remplacee?(?= par|$)|reemplazad[oa]|sub?stitu[ií]d[oa]|sostituit[oa]"
        r"|ersetzt(?! adr| \d)|abgelöst"  # "Ersetzt ADR 4" is what the successor says
    ),
    Status.RETIRED: (
        r"deprecated|depreciated|reverted|reversed|withdrawn|obsoleted?|retired|abandoned|cancell?ed|revoked"
        r"|rescinded|retracted|discontinued|dropped|removed|outdated|out of date|stale|expired|defunct|dead"
        r"|sunset(?:ted)?|decommissioned|rolled back|invalid(?:ated)?|void|undone|repealed|historic(?:al)?"
        r"|inactive|shelved|terminated|aborted|annulled|irrelevant|end of life"
        r"|not (?:valid|applicable|relevant|used|in use) any ?(?:more|longer)"
        r"|no longer (?:valid|appl\w+|relevant|in \w+|used|active|current|followed|needed|accurate|holds|stands)"
        r"|obsol[èe]te|obsolet[oa]|veraltet|überholt|dépréciée?|abandonnée?|descontinuad[oa]"
        r"|depreciad[oa]|устарело?|廃止|非推奨|已废弃|已弃用|폐기"
    ),
    Status.REJECTED: (
        r"reject(?:ed)?|declined|denied|refused|discarded|not (?:accepted|approved|adopted|pursued|planned)"
        r"|won['’]?t ?(?:do|fix|implement)"
        r"|rejet[ée]+|rechazad[oa]|rejeitad[oa]|abgelehnt|verworfen|отклонено?|却下|已拒绝"
    ),
    Status.PROPOSED: (
        r"proposed|proposal|proposing|draft(?:ed|ing)?|pending|(?:in |under |ready for |needs )?review(?:ing)?"
        r"|provisional|deferred|postponed|on hold|(?:in |under |pre)?discussion|ideation|idea|rfc|open|wip"
        r"|(?:in|under) consideration|work in progress|submitted|awaiting|last call|final comment|planned"
        r"|planning|stagnant|not (?:started|implemented|decided)|not yet \w+|undecided|to be decided"
        r"|discussing|under evaluation"
        r"|propos[ée]+|propuest[oa]|propost[oa]|vorgeschlagen|entwurf|提案中?"
    ),
    Status.ACCEPTED: (
        r"accept(?:ed)?|approved?|final(?:i[sz]ed)?|implementable|implemented|implementing|completed?|landed|shipped"
        r"|active|adopted|agreed|decided|done|ratified|merged|released|promoted|committed|living|amended"
        r"|stable|recommended|in (?:effect|force|use)|confirmed|signed off|enacted|endorsed"
        r"|(?:conditionally|provisionally|tentatively) (?:accepted|approved)"
        r"|accept[ée]+|aceptad[oa]|aceit[oa]|akzeptiert|angenommen|принято?|承認済?み?|採用|已接受"
        r"|apro[vb]ad[oa]|validée?|adoptée?|accettat[oa]|승인"
    ),
}
_ANY = "|".join(f"(?P<{status.name}>{words})" for status, words in _WORDS.items())
# Endings outrank an acceptance that still shows, and that outranks the proposal before it.
_RANK = (Status.SUPERSEDED, Status.RETIRED, Status.REJECTED, Status.ACCEPTED, Status.PROPOSED)

NOUN = (
    r"(?:architectur(?:e|al) )?(?:[a-z]{0,2}dr|ape|decision(?: record)?|record|document|doc|rfc|rfd"
    r"|[a-z]{1,2}[ei]p|proposal|plan|design(?: doc(?:ument)?)?|spec(?:ification)?|page|enhancement)"
)
THIS = rf"(?:this(?: {NOUN})?|decision|the (?:decision|adr|proposal)(?: (?:in|of|from) this {NOUN})?|it)"
IS = r"(?:is|was|has been|has since been|has now been|is now|has become)"
# Any adverb, except those that doubt what is said, or limit it to a part or to another time.
_HEDGE = (
    r"(?:part|most|large|main|near|hard|bare|rare|like|unlike|possib|probab|argu|potential|perhap|seeming|apparent"
    r"|alleg|suppos|report|presum|wrong|mistak|incorrect|accident|tempor|brief|provision|condition|tentativ"
    r"|eventual|gradual|ideal|hopeful|previous|former|original|initial|slight|selectiv|local|usual|short)"
)
ADVERB = (
    r"(?:now|later|since|then|also|hereby|herewith|henceforth|therefore|thereby|thus|hence"
    rf"|considered(?!\s\w+ing\b)|(?!{_HEDGE})[a-z]{{3,}}ly)"
)
PARTLY = r"(?:partly|partially|in parts?|mostly|largely|somewhat)"
_LEAD_IN = rf"(?:(?:status|note|update|warning|important|caution)\W+)*(?:{THIS} (?:{IS} )?)?(?:{ADVERB} )*+"
_CLAUSE_BREAK = r"[;,:|(/→>]|\s[-–—]\s|\s(?:but|and|then)\s"
# What may follow a status word that is not the field's first: "rejected in May", not "rejected options".
_ENDS_THERE = r"\s*(?:$|[^\w\s]|\d|(?:by|on|in|as|at|since|with|after|due|because|for|from|see|per|adr)\b)"
_BANNER_OPENING = r"^(?:\W|\d|ℹ|(?:note|update|warning|important|caution|notice|edit)\b)+"
_BANNER_WORD = r"super|replaced|deprecated|obsolete|withdrawn|rejected|abandoned|reverted|retired|outdated"

# "Not approved" is a refusal, unless the sentence goes on to say that the answer is still to come.
_NOT_YET = (
    r"\b(?:still not (?:accepted|approved|adopted)|not (?:accepted|approved|adopted|pursued|planned)"
    r"(?:[^,;]{0,40}?\W+(?:yet|so far)(?=\s*(?:$|[^\w\s]|by\b))|(?=\W+(?:pending|awaiting|until|under review)\b)))"
)

_GO_AHEAD = (
    r"(?:build|ship|proceed|do|implement|merge|adopt|pursue|go|launch|start|continue|approve|recommend)"
)
_VERDICT_NO = (
    rf"(?:(?:we|i) )?(?:(?:do|should|must|will|can) ?not|(?:do|should|must|wo|ca)n['’]?t|never)"
    rf" (?:be built|{_GO_AHEAD})"
    r"|not (?:worth|recommended|viable|feasible|building|proceeding|doing)|no (?:go|build|ship)"
    r"|(?:no|never|stop|kill|abandon|scrap|cancel|decline)(?: (?:it|this))?(?=\s*(?:$|[^\w\s]))"
)
_VERDICT_NOT_YET = (
    r"test first|rethink|needs (?:rework|(?:more )?work)|blocked|not (?:ready|yet|now|cleared|settled)"
    rf"|(?:{_VERDICT_NO})\b[^.;]*\b(?:yet|until|unless|before|for now)|defer(?:red)?|postponed?|on hold"
)


def of_field(value: str) -> Status:
    """Return what a status field says. Of several statuses, the latest in a record's life counts."""
    found: set[Status] = set()
    for sentence in _sentences(value):
        if not _offers_choices(sentence):
            found |= _of_sentence(sentence, is_first=not found)
    return next((status for status in _RANK if status in found), Status.UNKNOWN)


def is_menu(value: str) -> bool:
    """Return whether a field only lists the statuses to choose from, as a template's does."""
    return any(map(_offers_choices, _sentences(value))) and of_field(value) is Status.UNKNOWN


def _sentences(value: str) -> list[str]:
    return re.split(
        r"\n|\.\s|\((?=[^()]*[,|/][^()]*[,|/])", _unwrapped(_chosen(markup.without_struck(value)))
    )


def _offers_choices(sentence: str) -> bool:
    choices = [
        _without_ornament(choice).strip(" ]}>).?\"'”’") for choice in re.split(r"[|/,]| or ", sentence)
    ]
    if re.fullmatch(r"\W*(?:accepted|approved) or (?:rejected|declined)\W*", sentence):
        return True
    offered = {
        match.lastgroup for choice in choices if (match := re.fullmatch(f"(?:{_ANY})(?: by.*)?", choice))
    }
    return len(offered) >= 3 or (
        len(offered) == 2 and len(choices) > 2 and sentence.startswith(("[", "{", "<"))
    )


def _of_sentence(sentence: str, is_first: bool) -> set[Status]:
    """Return the statuses that a sentence's clauses open with. Prose that opens with none has none."""
    found: set[Status] = set()
    for clause in re.split(_CLAUSE_BREAK, re.sub(_NOT_YET, "pending", sentence)):
        words = _without_ornament(clause)
        if found == {Status.PROPOSED} and words.startswith("not ") and sentence.count("not ") > 1:
            continue  # "Not implemented, not adopted" lists the steps that are still to come
        match = re.match(rf"{_LEAD_IN}(?:{_ANY})(?![a-z])", words)
        if re.match(rf"{_LEAD_IN}(?:{PARTLY} (?:{_ANY})|(?:super\w+|replaced) {PARTLY})", words):
            found.add(Status.ACCEPTED)
        elif match and ((is_first and not found) or re.match(_ENDS_THERE, words[match.end() :])):
            found.add(Status[str(match.lastgroup)])
        elif not found and len(words.split()) > 4:
            break
    return found


def _chosen(value: str) -> str:
    """Return the choice that was made from a list of statuses, by a tick or in bold, or else all of it."""
    value = re.sub(r"\[ \][^\n\[]*", "", value)
    bold = re.findall(r"\*\*([^*]+)\*\*", value)
    if (
        len(bold) == 1
        and re.search(r"[\w*] [|/] [\w*]", value)
        and ":" not in value
        and re.match(_ANY, bold[0].lower())
    ):
        return str(bold[0])
    return re.sub(r"\[[xX]\]", "\n", value)


def _unwrapped(value: str) -> str:
    """Return the plain words, with a sentence that was wrapped over several lines on one."""
    value = re.sub(r"(?<=[^\n]{50}[\w,])\n(?=[a-z])", " ", value)
    value = re.sub(markup.LINK, lambda link: _label_if_status(link[1]), value)
    return "\n".join(markup.plain(line).lower() for line in value.split("\n"))


def _label_if_status(label: str) -> str:
    """Return a link's words if they give a status. Another record's title must not be read as one."""
    if re.match(rf"(?:{_ANY})(?:$| by)", label.lower()):
        return label
    return "adr"


def _without_ornament(clause: str) -> str:
    """Return a clause from its first word, past emoji, dates and numbers."""
    return re.sub(r"^(?::\w+:|[\W\d_]|ℹ)+", "", clause).replace("_", " ").replace("-", " ").strip()


def of_banner(text: str, stands_out: bool) -> Status:
    """Return the ending that a paragraph at the top announces, such as "This ADR is deprecated".

    "Rejected: Redis" is about Redis. With a colon, a bare word counts only in a box, or in capitals.
    """
    words = markup.plain(re.sub(r"\[![A-Z]+\]|^!!! \w+|^:::\w+", "", markup.without_struck(text[:600])))
    colon = ":" if stands_out or re.match(r"\W*[A-Z]{5}|\W*\w+: [Tt]his", words) else ""
    for place, sentence in enumerate(re.split(r"(?<=[.!]) ", words.lower())[:3]):
        sentence = re.sub(_BANNER_OPENING, "", sentence)
        noun = f"(?: {NOUN})" + ("?" if place == 0 else "")
        said = re.match(rf"this{noun} {IS} (?:{ADVERB} )*+(?:{_ANY})\b(?! {PARTLY})", sentence)
        if not said and place == 0 and re.match(_BANNER_WORD, sentence):
            ending = rf"\s*(?:$|[{colon}.!(,–—]|- |\d|(?:by|on|in favou?r|as of)\b)"
            said = re.match(f"(?:{_ANY})(?={ending})", sentence)
        if not said and place == 0 and (stands_out or sentence.startswith("no longer")):
            said = re.match(rf"(?:{_ANY})(?=[.!]$|[,;:]? (?:[-–—] )?see\b)", sentence)
        if said and (status := Status[str(said.lastgroup)]).dead:
            return status
    return Status.UNKNOWN


def of_word(word: str) -> Status:
    """Return the status that a tag, a folder's name or a title's suffix is, whole."""
    match = re.fullmatch(_ANY, _without_ornament(word.lower()))
    return Status[str(match.lastgroup)] if match else Status.UNKNOWN


def of_verdict(verdict: str) -> Status:
    """Return the status of one of our own plans that states none. It is accepted unless the verdict says no."""
    words = _without_ornament(re.sub(r" - ", ": ", verdict.lower()))
    if re.match(rf"(?:{_VERDICT_NOT_YET}|{_NOT_YET})\b", words):
        return Status.PROPOSED
    if re.match(rf"(?:drop|{_VERDICT_NO})\b", words):
        return Status.REJECTED
    status = of_field(verdict)
    return status if status.dead else Status.ACCEPTED
