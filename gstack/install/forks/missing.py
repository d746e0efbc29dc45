"""Upstream's lines that a fork lacks, which may be changes that an upgrade by hand left out."""

from difflib import SequenceMatcher

from gstack.install.forks import wording

REWORDED_SHARE = 0.5  # Of a line's words, that the user's line in its place still has


def absent_lines(text: str, upstream: str, settled: str) -> list[str]:
    """Return upstream's lines that `text` lacks. To lack a line of `settled` is the user's own edit."""
    return [
        line
        for line in _worded_lines(upstream)
        if not wording.contains(text, line) and not wording.contains(settled, line)
    ]


def missed_lines(text: str, upstream: str, settled: str, past_texts: list[str]) -> list[str]:
    """Return the absent lines, except those that the user has put into their own words.

    A line is the user's own if none of upstream's `past_texts` has it.
    """
    absent = absent_lines(text, upstream, settled)
    if not absent:
        return []
    theirs, ours = _worded_lines(upstream), _worded_lines(text)
    reworded: set[str] = set()
    for action, start, stop, our_start, our_stop in SequenceMatcher(None, theirs, ours, False).get_opcodes():
        if action != "replace":
            continue
        replaced = [line for line in theirs[start:stop] if not wording.contains(text, line)]
        reworded.update(_reworded(replaced, ours[our_start:our_stop], upstream, past_texts))
    return [line for line in absent if line not in reworded]


def _reworded(replaced: list[str], instead: list[str], upstream: str, past_texts: list[str]) -> list[str]:
    """Return those of upstream's `replaced` lines that the user's own lines among `instead` stand for."""
    own = [line for line in instead if _is_own(line, past_texts)]
    if not own:
        return []
    if own == instead and len(own) == len(replaced):
        return replaced
    # Re-wrapping spreads a reworded line over its neighbours. An outdated line of upstream's is no rewording.
    rewrapped = [line for line in instead if wording.contains(upstream, line)]
    said = set(wording.words(" ".join(own + rewrapped).lower()))
    return [line for line in replaced if _share_said(line, said) >= REWORDED_SHARE]


def _share_said(line: str, said: set[str]) -> float:
    words = set(wording.words(line.lower()))
    return len(words & said) / len(words)


def _is_own(line: str, past_texts: list[str]) -> bool:
    return not any(wording.contains(past, line) for past in past_texts)


def _worded_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if wording.words(line)]
