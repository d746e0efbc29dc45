"""Recognising a wish for privacy. No parser is used, so that a slip in the header cannot hide one."""

import re
from typing import Any

OPENING_LINES = 30
PRIVATE_TAGS = frozenset({"private", "confidential"})

_MARKS = r"""[ \t\xa0"'“”„‘’«»*_`\[\]]*+"""
_IS = rf"{_MARKS}[:=：|](?:[ \t]*[|>][+-]?(?=\n))?{_MARKS}(?:\n\s*+-?{_MARKS})?"
_END = rf"{_MARKS}(?:$|[,;.!|}}(#—–]|-->|- )"
_VISIBILITY = r"vis+[ai]?b[a-z]{2,6}"  # With its usual misspellings
_PRIVATE = (
    r"(?:priv[aet]{1,4}|prvate|pirvate|confidential|secret|personal|hidden|restricted|(?:only|just)[ -]me)"
)
# The pattern takes as long to compile as a search takes to run. So it is tried only on a text with one of its words.
_WORDS_OF_A_WISH = (
    *("priv", "prvate", "pirvate", "confidential", "secret", "personal", "hidden", "restricted"),
    *("only me", "only-me", "just me", "just-me", "sensitive", "public"),
)
_WISH = rf"""(?imx)(?:^[ \t\xa0>|-]*+(?:\{{(?:.{{0,2000}}?,)??)?|,(?={_MARKS}visibility)|<!--){_MARKS}(?:
        {_VISIBILITY}{_IS}{_PRIVATE}(?![a-z])
      | {_VISIBILITY}[ \t-]+private{_END}
      | (?:privacy|access|audience|classification|sensitivity|confidentiality){_IS}{_PRIVATE}{_END}
      | (?:(?:is[_-]?)?private|privacy|confidential|secret|sensitive){_IS}(?:true|yes|y|on|1){_END}
      | (?:is[_-]?)?public{_IS}(?:false|no){_END}
    )
    | (?:^|<!--){_MARKS}(?:private|confidential){_MARKS}(?:$|-->)"""
_TAGS = re.compile(r"(?im)^[ \t]*tags?[ \t]*[:=](.*(?:\n[ \t]*-[ \t].*)*)")
_FENCE = r"[ \t]*(?:-{3,}|\+{3}|\.{3}|[—–][—–-]*)[ \t]*"
_FENCED = re.compile(rf"(?s)[\s\ufeff]*+(?:<!--.*?-->\s*+)?{_FENCE}\n.*?\n{_FENCE}(?:\n|\Z)")
_SECTION_OR_CODE = re.compile(r"(?m)^(?:#{2,6}[ \t]|[ \t]*```|[ \t]*~~~)")


def wishes_privacy(text: str) -> bool:
    """Return whether a file's frontmatter, or the lines before its first section, ask that it be private."""
    fenced = _FENCED.match(text)
    end = fenced.end() if fenced else 0
    lines = text[end : end + 10_000].lstrip("\ufeff").split("\n")[:OPENING_LINES]
    opening = text[:end] + _SECTION_OR_CODE.split("\n".join(lines), maxsplit=1)[0]
    if _may_hold_a_wish(opening) and re.search(_WISH, opening):
        return True
    return any(map(_has_private_tag, _TAGS.findall(opening)))


def _may_hold_a_wish(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _WORDS_OF_A_WISH)


def _has_private_tag(tags: str) -> bool:
    has_separators = re.search(r"[\[,;\n\"']", tags)  # Else spaces part the tags
    names = re.split(r"[\[\],;\n#]" if has_separators else r"[\s#]", tags.lower())
    return any(name.strip(" \t-\"'“”‘’") in PRIVATE_TAGS for name in names)


def fields_wish_privacy(fields: dict[str, Any]) -> bool:
    """Return the same for frontmatter that a brain has already parsed."""
    lines = [f"{key}: {value}" for key, value in fields.items() if not isinstance(value, dict)]
    return any(_may_hold_a_wish(line) and re.match(_WISH, line) for line in lines)
