"""What a record says of others: that it replaces or amends them, or that they replace or amend it."""

import itertools
import re
from collections.abc import Iterator
from enum import Enum, auto

from gstack.records import declared, fields, markup, prose, statuses, targets
from gstack.records.fields import Field
from gstack.records.outline import Block, Kind
from gstack.records.record import Reference, Relation, Status
from gstack.records.statuses import ADVERB, IS, NOUN, PARTLY
from gstack.records.targets import Definitions

MAX_REFERENCES = 100

_VERBS = {
    Relation.REPLACED_BY: (
        r"(?:super[sc]{1,2}ee?ded|replaced|obsoleted|deprecated|overridden|reversed|reverted|revoked|withdrawn"
        r"|overruled|overturned|invalidated|succeeded|subsumed|supplanted|displaced|repealed|undone|made redundant"
        rf"|retired|made obsolete|rejected)(?: {PARTLY})?(?: (?:on|in) [\d-]+)?\s(?:by|with|in favou?r of)"
        r"|super[sc]{1,2}ee?d(?:ed)?|remplacée? par|ersetzt durch|(?:sub?stitu[ií]|reemplaza)d[oa] por"
    ),
    Relation.AMENDED_BY: r"(?:amended|refined|updated|extended|modified|clarified|revised|narrowed) by",
    Relation.REPLACES: (
        r"super[sc]{1,2}ee?d(?:es|s|e|ing)|replaces|obsoletes|deprecates|overrides|reverses|reverts|revokes"
        r"|overrules|overturns|invalidates|supplants|repeals|retires|cancels"
        r"|replacing|(?:a |the )?(?:replacement|successor) (?:for|of|to)|remplace|ersetzt|substitui|reemplaza"
    ),
    Relation.AMENDS: r"amends|refines|modifies|clarifies|revises|updates(?! and (?:replaces|super))",
}
_KEYS = {
    Relation.REPLACED_BY: r"(?:super[sc]ee?ded|replaced|obsoleted|deprecated)by|super[sc]ee?ded|successor",
    Relation.AMENDED_BY: r"(?:amended|refined|extended|part\w+super[sc]eded)by",
    Relation.REPLACES: r"(?:super[sc]ee?des?|replaces|obsoletes|deprecates)(?:adrs?|rfcs?)?",
    Relation.AMENDS: r"amends|refines|part\w+super[sc]edes",
}
_IN_PART = {Relation.REPLACES: Relation.AMENDS, Relation.REPLACED_BY: Relation.AMENDED_BY}

_ANY_VERB = "|".join(f"(?P<{relation.name}>{verbs})" for relation, verbs in _VERBS.items())
_VERB = re.compile(rf"(?<![a-z])(?:{_ANY_VERB})(?![a-z])", re.I)
_QUICK_TEST = re.compile(
    r"super[sc]|retire|cancels|repla|obsol|deprec|over[rt]|rever[st]|revo|amend|refine|d by|favou?r|ifies|updates"
    r"|invalidat|supplant|repeal|successor|no longer|mpla[cz]|ersetzt|stitu[ií]"
    r"|withdrawn|rescinded|abandoned|\bvoid"
)
_PIECE = r"(?:sections?|clauses?|parts?|portions?|aspects?|points?|paragraphs?|items?)\b"
# "For the mobile backend" limits an ending. "For these reasons" and "for all services" do not.
_FOR_SOME = (
    r"for\s(?![^.,\n]{0,40}\b(?:reasons?|clarity|simplicity|consistency|completeness|context|reference|record"
    r"|doubt|good|details|all|every|whole)\b)"
)
_OPENS_WITH_A_PART = re.compile(rf"\W*(?:{_FOR_SOME}|(?:only|within|regarding|with respect to)\s)", re.I)
_ONLY_A_PART = re.compile(
    rf"['’]s\b|[ (*,]*(?:{PARTLY}|§|{_PIECE}|only\b|{_FOR_SOME}|on th\w+ point|with respect|regarding"
    r"|where(?:ver)?\b|for [^.\n]{1,40} only\b)",
    re.I,
)
_A_PART_OF = re.compile(rf"[^.\[\n]{{0,40}}\b{_PIECE} of\b", re.I)  # Supersedes "the retry section of" ADR 4
_BY_TITLE = re.compile(
    r"(?:super[sc]{1,2}ee?ded|replaced)[*_]* by[*_:]*\s+(?P<title>.{1,200}?)(?:,? on \d.*| \(.*\)\.?)?$",
    re.I | re.M,
)
_NO_SUBJECT = re.compile(
    r"(?:[\W\d_]|(?:note|update|status|was|originally|accepted|approved|implemented|deprecated|withdrawn|obsolete"
    rf"|retired|and|but|{PARTLY}|{ADVERB})\b)*+",
    re.I,
)
_ITSELF = re.compile(
    rf"\b(?:this(?: new)?|the present)(?P<noun> {NOUN})?(?: \w+s and)? (?:{IS} |will )?"
    rf"(?:(?:{ADVERB}|{PARTLY}) )*+$",
    re.I,
)
_CONDITION = re.compile(r"\b(?:if|whether|when|once|unless|until|should|of|in)\s*$", re.I)
_UNFILLED = re.compile(
    r"\W*+(?:(?:n/?a|none|nothing|no|nil|null|false|tb[acd]|todo|not|if|optional|link|list|leave|empty)(?![\w/-])|$)"
    r"|.*(?:xxx|nnn|if any|if applicable)|<(?!http).*>$|\{.*\}$",
    re.I,
)
_LINKS_SECTION = re.compile(
    r"links?|related\w*|references?|moreinformation|notes?|seealso|\w*history|changelog|updates?"
)


class _Where(Enum):
    """The nearer a sentence stands to the status, the less it must spell out."""

    STATUS = auto()  # "Superseded by 12"
    HEAD_OR_LINKS = auto()  # "Superseded by ADR-12"
    BODY = auto()  # "This decision is superseded by ADR-12"
    OPTIONS = auto()  # The same, but "This replaces ADR-12" is said of the option


def find(blocks: list[Block], header: list[Field], text: str) -> list[Reference]:
    """Return the references that a record makes, in its fields and in its sentences."""
    defined = targets.definitions(text)
    found: list[Reference] = []
    for field in header:
        if relation := _relation_of_key(field.key):
            found += _in_field(relation, field, defined)
        elif field.key in fields.STATUS_KEYS or _LINKS_SECTION.fullmatch(field.key):
            found += _in_sentences(field.value, field.line, defined, _Where.STATUS)

    undecided = prose.undecided(blocks)
    for block, where in _paragraphs(blocks, undecided):
        if _QUICK_TEST.search(block.text.lower()):
            found += _in_sentences(block.text, block.line, defined, where)
    found += prose.find(blocks, undecided, defined)
    if not any(reference.relation is Relation.REPLACED_BY for reference in found):
        found += _pointers_onward(blocks, header, defined)

    distinct: dict[str, Reference] = {}
    for reference in found:
        distinct.setdefault(reference.target, reference)
    return list(distinct.values())[:MAX_REFERENCES]


def _paragraphs(blocks: list[Block], undecided: set[int]) -> Iterator[tuple[Block, _Where]]:
    """Return the running text. A paragraph that ends in a colon comes with the list that it announces."""
    head_length = len(fields.head(blocks))
    section = ""
    for index, block in enumerate(blocks):
        if block.kind is Kind.HEADING:
            section = fields.key_of(block.text)
        if block.kind not in (Kind.PARAGRAPH, Kind.ITEM, Kind.HTML):
            continue
        if block.text.rstrip("*_").endswith(":"):
            items = itertools.takewhile(lambda each: each.kind is Kind.ITEM, blocks[index + 1 : index + 20])
            block = block._replace(text="\n".join([block.text, *(item.text for item in items)]))
        opens_decision = section in ("context", "decision") and blocks[index - 1].kind is Kind.HEADING
        is_postscript = index == len(blocks) - 1 and block.kind is Kind.PARAGRAPH
        is_notice = (opens_decision or is_postscript) and re.match(r"\W*Super[sc]e", block.text)
        if index < head_length or _LINKS_SECTION.fullmatch(section) or is_notice:
            yield block, _Where.HEAD_OR_LINKS
        elif index in undecided:
            yield block, _Where.OPTIONS
        else:
            yield block, _Where.BODY


def _pointers_onward(blocks: list[Block], header: list[Field], defined: Definitions) -> Iterator[Reference]:
    """Return the successor in a status or banner such as "Superseded. See ADR-12" or "Superseded by Use a queue"."""
    texts = [
        (field.value, field.line)
        for field in header
        if field.key in fields.STATUS_KEYS and statuses.of_field(field.value) is Status.SUPERSEDED
    ]
    for block in fields.head(blocks):
        if block.quoted and statuses.of_banner(block.text, stands_out=True) is Status.SUPERSEDED:
            texts.append((block.text, block.line))
    for text, line in texts:
        found: list[targets.Target] = []
        if pointer := re.search(r"\bsee\b|\breplaced\b(?=\s*\[)", text, re.I):
            found, _ = targets.at_start(text[pointer.end() :], defined, bare_numbers=False)
        if not found and (named := _BY_TITLE.search(text)):
            found, _ = targets.title_at_start(named["title"], may_be_bare=True)
            found = found or [targets.Target(markup.plain(named["title"]).strip('."“”'))]
        yield from (Reference(Relation.REPLACED_BY, each.text, line, each.label) for each in found)


def _relation_of_key(key: str) -> Relation | None:
    return next((relation for relation, keys in _KEYS.items() if re.fullmatch(keys, key)), None)


def _in_field(relation: Relation, field: Field, defined: Definitions) -> Iterator[Reference]:
    is_first = True
    for offset, line in enumerate(markup.without_struck(field.value).split("\n")):
        if not line.strip():
            continue
        if _UNFILLED.match(markup.plain(line)):
            return
        remark = re.sub(rf"{markup.LINK}|\S+\.md", "", line)
        is_partial = re.search(rf"\b{PARTLY}\b|\bpartial\b|\({_PIECE}|\b{_PIECE} of\b", remark, re.I)
        for target in targets.of_field(line.strip(), defined):
            if not is_first and " " in target.text and not re.search(r"\d|/", target.text):
                continue  # Prose under the field, not one more item of it
            yield Reference(
                _IN_PART.get(relation, relation) if is_partial else relation,
                target.text,
                field.line + offset if field.line else 0,
                target.label,
                declared=True,
            )
        is_first = False


def _in_sentences(text: str, line: int, defined: Definitions, where: _Where) -> Iterator[Reference]:
    text = markup.without_struck(text[: prose.MAX_PARAGRAPH])
    for verb in _VERB.finditer(text):
        relation = Relation[str(verb.lastgroup)]
        before = _last_sentence(text[max(0, verb.start() - 200) : verb.start()])
        if not _is_about_itself(before, verb[0], relation, where):
            continue
        after = text[verb.end() : verb.end() + 1000]
        found, rest = targets.at_start(after, defined, bare_numbers=where is _Where.STATUS)
        if not found and relation is Relation.REPLACES:
            if part := _A_PART_OF.match(after):
                relation = Relation.AMENDS
                found, _ = targets.at_start(after[part.end() :], defined, bare_numbers=where is _Where.STATUS)
            else:
                may_be_bare = where is _Where.STATUS or verb[0].lower().startswith("super")
                found, rest = targets.title_at_start(after, may_be_bare)
        around = f"{before[-30:]}{verb[0]}{after[:12]}"
        if re.search(PARTLY, around, re.I) or _OPENS_WITH_A_PART.match(before) or _ONLY_A_PART.match(rest):
            relation = _IN_PART.get(relation, relation)
        verb_line = line + text.count("\n", 0, verb.start()) if line else 0
        for target in found:
            yield Reference(relation, target.text, verb_line, target.label)
    for target in declared.ended(text, defined, is_decided=where is not _Where.OPTIONS):
        yield Reference(Relation.REPLACES, target.text, line, target.label)


def _last_sentence(text: str) -> str:
    """Return the plain words of the sentence that a text breaks off in. A short line ends one too."""
    text = markup.with_remarks_joined(text)
    sentence = re.split(r"[.;!?][*_]*\s|\n\n|(?<=[)*])\n|^[^\n]{0,40}\n", text, flags=re.M)[-1]
    return f"{markup.plain(sentence)} "


def _is_about_itself(before: str, verb: str, relation: Relation, where: _Where) -> bool:
    """Return whether the words before a verb make the record its subject, and state a fact."""
    opening = before.lower().strip()
    if verb.lower().endswith("ede") and re.search(rf"\w this(?: {NOUN})?$", opening):
        return False  # A wish: "some would rather this supersede"
    if verb.lower().startswith("super") and relation is Relation.REPLACES and where is not _Where.OPTIONS:
        if opening in ("it", "this change", "this approach"):
            return True
        if verb.endswith("ing") and re.fullmatch(rf"(?:we will|this {NOUN})\b.*,", opening):
            return True
    if subject := _ITSELF.search(before):
        if _CONDITION.search(before[: subject.start()]):
            return False
        if subject["noun"] or where is _Where.STATUS:
            return True
        # "This was replaced by" may speak of whatever the last sentence named, so `prose` judges it.
        return where is not _Where.OPTIONS and relation is not Relation.REPLACED_BY
    if not _NO_SUBJECT.fullmatch(before) or (verb.endswith("with") and where is not _Where.STATUS):
        return False
    if where is _Where.OPTIONS:
        return bool(re.match("Amended|Refined", verb))
    return where is not _Where.BODY or bool(re.match("Amended|Refined|Super[sc]edes", verb))
