"""The sections that decisions and proposals have, whichever template they follow."""

import re

# Each matches a heading in lower case, with only its letters.
_PROBLEM = (
    r"context\w*|\w*andcontext|(?:the)?problem(?:statement|description)?|motivation\w*|background|issue"
)
_CHOICE = (
    r"(?:the|our)?(?:decision(?:outcome|made)?|proposal)|propos(?:ed|al)(?:solution|changes?|design|details)"
)
_ANSWER = r"solution|(?:detailed)?design(?:details)?|specification|detaileddescription|\w+levelexplanation"
_WEIGHING = (
    r"consequences|implications|drawbacks|rationale\w*|(?:considered)?(?:options|alternatives)(?:considered)?"
    r"|unresolvedquestions"
)
_MEETING = r"agenda|attendees|attendance"


def give_a_choice(headings: set[str]) -> bool:
    """Return whether a section is called "Decision", "Proposal" or the like."""
    return _has(_CHOICE, headings) or any(heading.endswith("decision") for heading in headings)


def argue_a_choice(headings: set[str]) -> bool:
    """Return whether the sections give a choice and its reasons.

    Guides also have a problem and a solution, so a mere "Solution" or "Design" must be weighed as well.
    """
    if _has(_MEETING, headings):
        return False
    if _has(_CHOICE, headings):
        return _has(_PROBLEM, headings) or _has(_WEIGHING, headings)
    return _has(_ANSWER, headings) and _has(_PROBLEM, headings) and _has(_WEIGHING, headings)


def _has(kind: str, headings: set[str]) -> bool:
    return any(re.fullmatch(kind, heading) for heading in headings)
