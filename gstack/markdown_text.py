"""Putting a stranger's words into Markdown that GitHub will show, without their taking any effect there."""

import re

from gstack.text import one_line

# GitHub looks for mentions and references after it has undone backslashes, and bots search the raw text.
# Only a character between the sign and the name stops both.
_GAP = "&ZeroWidthSpace;"
_NEEDS_GAP = re.compile(
    r"""@(?=\S)                                                      # @team, and mail addresses
    | \#(?=\d) | (?<![a-z\d])gh-(?=\d)                               # Issues
    | :(?=//) | www(?=\.)                                            # Addresses
    | :(?=[\w+-]{1,40}:)(?!\d\d:\d)                                  # :emoji:
    | (?<![^\W_])(?=[a-f\d]{7,40}(?![^\W_]))(?!\d+\b)[a-f\d]{3}      # Commits
    """,
    re.I | re.X,
)
_MARKUP = re.compile(r"[\\`*\[\]|~$&<>]|(?<![^\W_])_|_(?![^\W_])|^[#+=:-]|#$")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "&bsol;"}
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_PLACEHOLDER = "\0"  # `one_line` has taken out any that the text had


def as_text(text: str) -> str:
    """Return the text as one line of Markdown that reads the same, and holds no markup, mention or link.

    It may stand in a paragraph, heading, list item, quotation or table cell, but not between backticks.
    """
    line = one_line(_REORDERING.sub("", text))
    line = _NEEDS_GAP.sub(lambda match: match[0] + _PLACEHOLDER, line)
    line = _MARKUP.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), line)
    line = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", line)  # It would start a list
    return line.replace(_PLACEHOLDER, _GAP)
