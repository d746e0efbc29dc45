"""What a part of a record is for, as told by its heading or by a label such as `**Alternatives:**`."""

import functools
import re
from enum import StrEnum

from gstack.records import markup


class Role(StrEnum):
    DECISION = "decision"
    SUMMARY = "summary"  # Stands in for the decision of a record that has no section for it
    BODY = "body"
    REASON = "reason"  # Rationale, consequences, risks and examples
    BACKGROUND = "background"  # How things were before
    OPTION = "option"  # Weighed, and perhaps not chosen
    EXCLUDED = "excluded"
    REMOVED = "removed"
    OPEN = "open"
    CODE = "code"
    CLERICAL = "clerical"  # Status, authors, links and task lists. Neither searched nor quoted

    @property
    def is_aside(self) -> bool:
        """Whether a line with this role would mislead if it were read as the decision."""
        return self in LABELS


# What is printed before a quoted line that is not the decision.
LABELS = {
    Role.BACKGROUND: "(Background)",
    Role.OPTION: "(Considered as an alternative)",
    Role.EXCLUDED: "(Out of scope)",
    Role.REMOVED: "(Removed)",
    Role.OPEN: "(Left open)",
}

# The first pattern that matches the start of a name gives its role.
_NAMES = {
    Role.CLERICAL: r"(?:(?:current |adr )?status(?: history)?|date|authors?|deciders|decision.makers|approvers"
    r"|reviewers|reviews|participants|references?|links|see also|related(?: \w+)?|(?:table of )?contents|copyright"
    r"|licen[cs]e|change ?log|(?:revision|change) history|acknowledge?ments|footnotes|metadata|tags|tasks?(?: list)?"
    r"|checklist|predictions|test map|build order|more information|consulted|informed|technical story"
    r"|(?:files|code) to \w+(?:/\w+)?|(?:affected|modified|new) (?:files|code|specs)|files(?: changed| affected)?)$",
    Role.BACKGROUND: r"(?:context(?: and .*| & .*)?|background|why|motivation|(?:the )?problems?(?: statement)?|issue"
    r"|introduction|history|prior art|(?:decision )?drivers|forces|assumptions|before|today|plan in brief"
    r"|(?:current|existing) (?:state|situation|behaviou?r|approach|design|solution|architecture|implementation)"
    r"|kontext|contexte|contexto|背景|コンテキスト)$",
    Role.DECISION: r"(?:(?:the|our|final|key|main|design|technical|architectur\w+|existing|proposed) )*"
    r"(?:decisions?|decided)(?: outcomes?| made| taken| and \w+| & \w+| \d+| summary)?$"
    r"|(?:chosen|selected|preferred|recommended|accepted)(?: options?| approach| solution| alternative)?$"
    r"|(?:choice|resolution|outcome|conclusion|recommendation|ruling|entscheidung|décision|decisión|decisão"
    r"|решение|決定|决定|决策|결정)$|(?:option|alternative|approach)\b.*\((?:chosen|selected|accepted)\b",
    Role.OPTION: r"(?:\w+ ){0,2}(?:alternatives?|options|approaches|solutions|ideas) (?:considered|evaluated|rejected)"
    r"|(?:considered|rejected|discarded|abandoned|other|possible|evaluated) (?:\w+ )?"
    r"(?:options?|alternat\w+|approach\w*|solutions?|ideas?|designs?|proposals?)|alternat(?:ive|e)s?\b"
    r"|(?:rejected|considered|turned down|options|not chosen)$|(?:option|approach) (?:\d+\w?|[a-z])\b"
    r"|pros and cons|why not\b|rationale and alternatives|alternativ[ae][ns]|optionen|代替案|备选方案",
    Role.EXCLUDED: r"(?:non.?goals?|out.of.scope|not in scope|left out|future (?:work|\w+ities|\w+ments|\w+ations))$",
    Role.REMOVED: r"removed requirements$",
    Role.OPEN: r"(?:open|unresolved|outstanding) (?:questions?|issues?|points?)$",
    Role.SUMMARY: r"(?:(?:executive )?summary|abstract|overview|purpose|tl;? ?dr|what changes|what.s proposed|goal"
    r"|(?:the |proposed )?(?:proposal|solution|approach|design|change)s?)$",
    Role.REASON: r"(?:(?:positive |negative |neutral )?consequences|rationale|reasons?|reasoning"
    r"|justification|pros|cons|positive|negative|neutral|benefits|advantages|disadvantages|drawbacks"
    r"|impact|implications|examples?|risks?(?: .*)?|trade.?offs?(?: .*)?|mitigations?|scenario"
    r"|success (?:criteria|metrics)"
    r"|goals(?: / non.goals)?|test(?:ing|s)?(?: strategy| plan)?|verification|migration (?:plan|guide|path).*"
    r"|rollout(?: plan)?|timeline|next steps|definitions|glossary|terminology|notes|dependencies|capabilities)$",
}
_LABEL = re.compile(r"[*_]{0,2}([^\W\d][^:*\n]{1,40}?)(?:[*_]{0,2}[:：][*_]{0,2}|\*\*\s*$)\s*")


@functools.lru_cache(4096)
def of_heading(heading: str) -> Role | None:
    """Return the role that a heading gives to its section, or None if it only names a subject."""
    name = re.sub(r"^[\W\d]+", "", markup.plain(heading[:200]).lower())
    for part in (name.rstrip(" :?."), re.split(r" ?[:：(]| [-–—] ", name)[0]):
        for role, pattern in _NAMES.items():
            # `Context: XML tags` names a subject, while `Decision: XML tags` has a role as well.
            if re.match(pattern, part) and (part == name.rstrip(" :?.") or _may_have_subject(role)):
                return role
    if re.search(r"\((?:rejected|not chosen|discarded)\)|[-–—:] rejected$", name):
        return Role.OPTION
    return None


def _may_have_subject(role: Role) -> bool:
    return role in (Role.DECISION, Role.OPTION, Role.REASON)


def names_subject(heading: str) -> bool:
    """Return whether a heading says what its section is about, as `Decision 2: Caching` does and `Decision` not."""
    return of_heading(heading) is None or bool(re.search(r"(?:[:：]| [-–—]) *\S", heading))


def of_label(text: str) -> tuple[Role | None, str]:
    """Return the role that a paragraph's opening label gives it, and the text after such a label."""
    label = _LABEL.match(text)
    role = of_heading(label[1]) if label else None
    if label is None or role is None:
        return None, text
    return role, text[label.end() :]
