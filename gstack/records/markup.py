"""Taking inline markup off short texts: titles, field names and values."""

import re

LINK = r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(\s*(<[^<>]*>|(?:[^()]|\([^()]*\))*)\)"
# A line break between a link and a remark in brackets, which is about what the link leads to.
_BEFORE_REMARK = r"(\]\([^()]*\))\n(?=\()"


def with_remarks_joined(text: str) -> str:
    """Return the text with each remark in brackets on the line of the link that it follows."""
    return re.sub(_BEFORE_REMARK, r"\1 ", text)


def plain(text: str) -> str:
    """Return the words of a line, as a reader of the rendered page sees them."""
    text = re.sub(f"!{LINK}", "", text)
    text = re.sub(LINK, r"\1", text)
    text = re.sub(r"(?::[\w:]+:)?`([^`<]*?)\s*<[^`<>]*>`_*", r"\1", text)
    text = re.sub(r"</?(?:a|b|i|em|strong|span|br|p|div|code|sup|img|font|h\d|mark)\b[^<>]*>", " ", text)
    text = re.sub(r"\*+|`+|(?<!\w)_+|_+(?!\w)|\\(?=\W)", "", text)
    return " ".join(text.replace("&nbsp;", " ").split())


def without_struck(text: str) -> str:
    """Return the text without what is crossed out in it."""
    return re.sub(r"(~~?)(?=[^\s~])[^~]+\1|<(del|s|strike)>.*?</\2>", " ", text)
