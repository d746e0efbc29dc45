"""What the hook says. All that comes from a record is masked, and stands inside the frame."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from gstack.api.governed_files import Mention
from gstack.api.plan_mode import Quoted
from gstack.api.turn_end import HeldPlan
from gstack.paths import with_tilde
from gstack.printable import short
from gstack.recall.layout import framed, quoted
from gstack.recall.rules import Because
from gstack.recall.standing import obituary
from gstack.records.record import Status
from gstack.text import plural

MAX_QUOTED = 6000  # Bytes. Both hosts cut a context at about 10,000, and Codex counts tokens
MAX_MENTION = 560  # Bytes, which is under 200 tokens even where much of it is paths
MAX_TITLES = 15
MAX_HELD = 3

TRUST_AGAIN = (
    "Start Codex again now, and trust the hooks. It runs none of a plugin that has changed, "
    "so no plan of this conversation would be checked or saved."
)
_ASK = (
    "In the plan, name each recorded decision that it keeps or overturns, by its path. "
    "Overturn one only openly, with the reason, so that the user can decide."
)
_BECAUSE = {Because.AFFECTS: "covers", Because.CITED: "is cited in", Because.NAMES: "names"}


def that_fit(decisions: Sequence[Quoted]) -> list[Quoted]:
    """Return the first decisions, as many as there is room for."""
    kept: list[Quoted] = []
    for each in decisions:
        if len("\n".join(_lines([*kept, each])).encode()) > MAX_QUOTED:
            break
        kept.append(each)
    return kept


def advice(decisions: Sequence[Quoted]) -> str:
    opening = "gstack: these recorded decisions may bear on the request. Others may too."
    return "\n".join([opening, *framed(_lines(decisions)), _ASK])


def overview(standing: Sequence[Quoted]) -> str:
    """Return the newest decisions by their titles, for when the request is not known."""
    titles = [f"- {short(each.path, 200)}: {short(each.title, 120)}" for each in standing[:MAX_TITLES]]
    opening = f"gstack: this repository has {plural(len(standing), 'standing decision')}, the newest first."
    advice = runnable(
        "`gstack decisions` lists them all, and `gstack check PLAN` quotes those that a plan touches."
    )
    return "\n".join([opening, *framed(titles), advice, _ASK])


def objection(decisions: Sequence[Quoted]) -> str:
    return "\n".join(
        [
            f"gstack: this plan touches {plural(len(decisions), 'accepted decision')} that it does not name.",
            *framed(_lines(decisions)),
            "This is a match of words, so judge it yourself. Say in the plan, by path, which it keeps and which "
            "it overturns and why, and leave out any that does not apply. Then present the whole plan again. "
            "It will not be sent back twice.",
        ]
    )


def mention(found: Mention) -> str:
    """Return one decision on a file, with as much of its words as there is room for."""
    decision, file = found.decision, short(found.file, 80)
    opening = f"gstack: a standing decision {_BECAUSE[found.because]} {file}."
    pointer = runnable(f" `gstack why {shlex.quote(file)}` has {found.others} more.")
    if found.others and file == found.file and len(f"{opening}{pointer}".encode()) <= MAX_MENTION // 4:
        opening += pointer
    amended = ", since amended" if decision.amended_by else ""
    headline = f"[{_status(decision)}{amended}] {short(decision.path, 140)}: {short(decision.title, 60)}"
    room = MAX_MENTION - len("\n".join([opening, *framed([headline, "| "])]).encode())
    return "\n".join([opening, *framed([headline, *quoted(short(decision.text, room))])])


def held(plans: Sequence[HeldPlan]) -> str:
    lines = [
        f"gstack: the approved plan {short(plan.slug, 200)} is held, and is not in the brain. "
        f"{short(plan.detail, 400)} See `gstack outbox show {plan.entry}`."
        for plan in plans[:MAX_HELD]
    ]
    if len(plans) > MAX_HELD:
        lines.append(f"`gstack outbox list` has {len(plans) - MAX_HELD} more.")
    return runnable("\n".join(lines))


def not_saved(cause: str) -> str:
    return runnable(f"gstack: the approved plan is not saved. {short(cause, 600)}")


def carried_edits(merged: Sequence[str], unmerged: Sequence[tuple[Path, Path]]) -> list[str]:
    """Return what became of edits to the plugin's skills. `unmerged` has each file with the user's version."""
    lines = [
        f"gstack: your edit to {with_tilde(file)} clashes with the plugin's update, and is not in use. "
        f"Your version is kept as {with_tilde(kept_at)}."
        for file, kept_at in unmerged
    ]
    if merged:
        names = short(", ".join(dict.fromkeys(merged)), 600)
        lines.append(f"gstack: the updated plugin has your edits to {names}.")
    return lines


def runnable(text: str) -> str:
    """Return a text whose commands start this gstack, which may not be on the PATH."""
    from gstack.install import program

    return text.replace("`gstack ", f"`{program.command()} ")


def _lines(decisions: Sequence[Quoted]) -> list[str]:
    lines = []
    for each in decisions:
        facts = [_status(each), each.date, short(each.origin, 300)]
        if each.amended_by and not each.status.dead:
            facts.append(f"amended by {short(', '.join(each.amended_by), 400)}")
        place = short(each.file, 300) if each.is_page else f"{short(each.file, 300)}:{each.line}"
        headline = f"[{', '.join(filter(None, facts))}] {place} {short(each.title, 120)}"
        if each.plan_line:
            headline += f" (plan line {each.plan_line})"
        lines += [headline, *quoted(short(each.text, 700))]
    return lines


def _status(decision: Quoted) -> str:
    if decision.status.dead:
        return short(obituary(decision.status, decision.superseded_by), 400)
    if decision.is_page:
        return "page in the brain"
    return "status unknown" if decision.status is Status.UNKNOWN else str(decision.status)
