"""Stories: a skill, the user's edit, upstream's edit, and the text that both should give."""

import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gstack.install.merge import has_markers, merge

HEADER = """\
---
name: brew
description: |
  Makes tea for a guest.
triggers:
  - "make tea"
  - "put the kettle on"
mutating: true
---
"""
BODY = """
# Brew

Tea is made in three phases, and none of them may be skipped, however
much of a hurry the guest is in. Read all of them before you start,
since the water cools while you read, and nobody thanks you
for a cup that has gone cold.

## Phases

### Phase 1: Boil

1. Fill the kettle with fresh water
2. Switch it on and wait

### Phase 2: Steep

- Warm the pot first
- Use one spoon for each cup
- Put the lid on

```sh
# Not a heading
timer 4m
```

### Phase 3: Serve

Pour through a strainer and offer milk.

## Mistakes

Never reheat yesterday's pot.
"""
BASE = HEADER + BODY
NOTE = "**Note (v1.1):** The kettle now switches itself off, so there is\nno need to stand beside it.\n"


def edit(*changes, text=BASE):
    for old, new in changes:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def after(anchor, addition):
    return anchor, anchor + addition


def before(anchor, addition):
    return anchor, addition + anchor


def section(start, end):
    return BASE[BASE.index(start) : BASE.index(end)]


def resolve(text, side):
    """Keeps one side of every conflict."""
    kept, inside = [], None
    for line in text.splitlines(keepends=True):
        if line in ("<<<<<<< yours\n", "=======\n", ">>>>>>> upstream\n"):
            inside = {"<": "yours", "=": "upstream", ">": None}[line[0]]
        elif inside in (None, side):
            kept.append(line)
    return "".join(kept)


COMPATIBLE = {
    "far apart": (("fresh water", "rain water"), ("offer milk", "offer lemon")),
    "neighbouring items": (("fresh water", "rain water"), ("and wait", "and listen")),
    "neighbouring keys": (("name: brew", "name: my-brew"), ("for a guest", "for a friend")),
    "a new key and a new trigger": (before("mutating:", "owner: me\n"), after('kettle on"\n', "  - cuppa\n")),
    "a comment above a changed key": (before("mutating:", "# Ask first\n"), ("true", "false")),
    "a paragraph after a changed one": (after("offer milk.\n", "\nBiscuits too.\n"), ("Pour", "Decant")),
    "a section before a rewritten one": (
        before("### Phase 3", "### Tidy up\n\nWipe the table.\n\n"),
        (section("### Phase 3", "## Mistakes"), "### Hand over\n\nCarry everything outside.\n\n"),
    ),
    "a deleted section before a renumbered one": (
        (section("### Phase 2", "### Phase 3"), ""),
        ("Phase 3: Serve", "Step 3: Serve"),
    ),
    "two deleted neighbours": (("- Warm the pot first\n", ""), ("- Use one spoon for each cup\n", "")),
}


@pytest.mark.parametrize("name", COMPATIBLE)
@pytest.mark.parametrize("swap", [False, True])
def test_compatible_edits_are_both_kept(name, swap):
    one, other = COMPATIBLE[name]
    sides = [edit(one), edit(other)]
    merged = merge(BASE, *(reversed(sides) if swap else sides))
    assert merged.clean
    assert merged.text == edit(one, other)


CLASHING = {
    "one line": (("offer milk", "offer honey"), ("offer milk", "offer lemon")),
    "two words of one line": (("Pour", "Decant"), ("offer milk", "offer lemon")),
    "one key": (("name: brew", "name: mine"), ("name: brew", "name: new")),
    "one new key in two places": (before("name:", "model: a\n"), after("mutating: true\n", "model: b\n")),
    "a deleted key that changed": (("mutating: true\n", ""), ("true", "false")),
    "a deleted section that changed": ((section("### Phase 2", "### Phase 3"), ""), ("Warm", "Scald")),
    "a deleted section that was replaced": (
        (section("### Phase 3", "## Mistakes"), ""),
        (section("### Phase 3", "## Mistakes"), "### Hand over\n\nCarry everything outside.\n\n"),
    ),
    "a new child of a deleted section": (
        (section("## Phases", "## Mistakes"), ""),
        before("## Mistakes", "### Phase 4: Wash\n\nRinse the cups.\n\n"),
    ),
    "a new child of a deleted item": (("- Warm the pot first\n", ""), after("pot first\n", "  - Swirl it\n")),
    "two bullets on one subject": (
        after("lid on\n", "- Time: as long as you like\n"),
        after("lid on\n", "- Time: four minutes\n"),
    ),
    "two third steps": (after("and wait\n", "3. Hum a tune\n"), after("and wait\n", "3. Fetch cups\n")),
    "a renumbered list and a new step": (
        ("2. Switch", "2. Shut the lid\n3. Switch"),
        after("and wait\n", "3. Fetch cups\n"),
    ),
    "two paragraphs in one place": (after("milk.\n", "\nAdd sugar.\n"), after("milk.\n", "\nNo sugar.\n")),
    "one addition in two sections": (after("and wait\n", "\n" + NOTE), after("milk.\n", "\n" + NOTE)),
    "one addition in two wordings": (
        after("and wait\n", "\n" + NOTE.replace("now", "these days")),
        after("milk.\n", "\n" + NOTE),
    ),
    "one addition, once without its blank line": (
        after("and wait\n", NOTE.replace("\nno", " no")),
        after("milk.\n", "\n" + NOTE),
    ),
    "a section among rewritten ones": (
        before("### Phase 3", "### Tidy up\n\nWipe the table.\n\n"),
        (section("### Phase 2", "## Mistakes"), "### Use a bag\n\nDunk, then discard.\n\n"),
    ),
}


@pytest.mark.parametrize("name", CLASHING)
@pytest.mark.parametrize("swap", [False, True])
def test_clashing_edits_are_marked_and_neither_is_lost(name, swap):
    ours, theirs = map(edit, reversed(CLASHING[name]) if swap else CLASHING[name])
    merged = merge(BASE, ours, theirs)
    assert not merged.clean
    assert has_markers(merged.text)
    for text in (ours, theirs):
        assert set(text.splitlines()) - set(BASE.splitlines()) <= set(merged.text.splitlines())


def test_a_conflict_holds_only_what_clashes():
    mine, new = [("milk", "honey"), ("fresh", "rain")], [("milk", "lemon"), ("and wait", "and listen")]
    merged = merge(BASE, edit(*mine), edit(*new))
    assert resolve(merged.text, "yours") == edit(*mine, new[1])
    assert resolve(merged.text, "upstream") == edit(*new, mine[1])


def test_a_paragraph_that_the_user_deleted_does_not_come_back_by_moving():
    gone = ("Pour through a strainer and offer milk.\n\n", "")
    theirs = edit(gone, before("## Phases", gone[0]))
    assert not merge(BASE, edit(gone), theirs).clean


@pytest.mark.parametrize(
    ("anchor", "mine", "new"),
    [
        ('kettle on"\n', "  - cuppa\n", "  - thirsty\n"),
        ("each cup\n", "- Cover it with a cosy\n", "- Stir once\n"),
        ("offer milk.\n", "\n### Tidy up\n\nWipe the table.\n", "\n### Phase 4: Wash\n\nRinse the cups.\n"),
    ],
)
def test_additions_to_one_set_are_both_kept(anchor, mine, new):
    merged = merge(BASE, edit(after(anchor, mine)), edit(after(anchor, new)))
    assert merged.clean
    assert merged.text == edit(after(anchor, new + mine))


@pytest.mark.parametrize(
    ("row", "clean"), [("| Oolong | 3 | hot |\n", True), ("| Green | 9 | icy |\n", False)]
)
def test_new_table_rows_are_both_kept_unless_they_have_one_subject(row, clean):
    base = BASE + "\n| Leaf | Minutes | Water |\n|---|---|---|\n| Black | 4 | boiling |\n"
    assert merge(base, base + row, base + "| Green | 2 | warm |\n").clean == clean


def test_new_sections_stay_under_their_own_parents():
    child, parent = "\n### Tidy up\n\nWipe the table.\n", "\n## Storage\n\nKeep leaves dry.\n"
    for mine, new in ((child, parent), (parent, child)):
        merged = merge(BASE, edit(after("milk.\n", mine)), edit(after("milk.\n", new)))
        assert merged.clean
        assert merged.text == edit(after("milk.\n", child + parent))


@pytest.mark.parametrize(
    ("mine", "expected"),
    [
        ("tools: [a, b, mine]\n", "tools:\n  - new\n  - b\n  - mine\n"),
        ("tools:\n- a\n- b # Why\n", "tools:\n- new\n- b # Why\n"),
        ("tools: ['a', 'b']\n", "tools:\n  - new\n  - b\n"),
    ],
)
def test_lists_merge_across_styles(mine, expected):
    texts = [f"---\n{header}---\n" for header in ("tools:\n  - a\n  - b\n", mine, "tools:\n  - new\n  - b\n")]
    merged = merge(*texts)
    assert merged.clean
    assert merged.text == f"---\n{expected}---\n"


def test_nested_keys_merge():
    texts = [f"---\nmetadata:\n  a: {a}\n  b: {b}\n---\n" for a, b in ("11", "21", "13", "23")]
    merged = merge(*texts[:3])
    assert merged.clean
    assert merged.text == texts[3]


def test_frontmatter_that_is_not_yaml_merges_by_line():
    broken = ("name: brew", "name: brew: strong")
    merged = merge(BASE, edit(broken), edit(("true", "false")))
    assert merged.clean
    assert merged.text == edit(broken, ("true", "false"))


INTRO = section("Tea is made", "\n## Phases")


def rewrapped(text, width=40):
    return textwrap.fill(text, width) + "\n"


def test_wrapping_gives_way_to_words_and_stays_elsewhere():
    serve = ("Pour through a strainer", "Pour through\na strainer")
    merged = merge(BASE, edit((INTRO, rewrapped(INTRO)), serve), edit(("three", "four")))
    assert merged.clean
    assert merged.text == edit(("three", "four"), serve)


def test_a_rewrapped_and_reworded_paragraph_takes_a_change_to_another_line():
    ours = edit((INTRO, rewrapped(INTRO.replace("gone cold", "gone stone cold"))))
    merged = merge(BASE, ours, edit(("three", "four")))
    assert merged.clean
    assert merged.text.split() == edit(("three", "four"), ("gone cold", "gone stone cold")).split()


def test_spaces_at_the_ends_of_lines_give_way_to_words():
    merged = merge(BASE, HEADER + BODY.replace("\n", "  \n"), edit(("Steep", "Soak"), ("milk", "lemon")))
    assert merged.clean
    assert merged.text.replace("  \n", "\n") == edit(("Steep", "Soak"), ("milk", "lemon"))


def test_a_note_pasted_by_hand_is_not_doubled():
    step = ("Switch it on and wait\n", "Switch it on and walk away\n")
    pasted = NOTE.replace("v1.1", "v1.2")
    merged = merge(BASE, edit(after("and wait\n", "\n" + pasted)), edit((step[0], f"{step[1]}\n{NOTE}")))
    assert merged.clean
    assert merged.text == edit((step[0], f"{step[1]}\n{pasted}"))


def test_a_section_pasted_by_hand_beside_the_users_own_is_not_doubled():
    new, own = "\n### Phase 4: Wash\n\nRinse all the cups.\n", "\n### Tidy up\n\nWipe the table.\n"
    ours = edit(after("milk.\n", own + new))
    merged = merge(BASE, ours, edit(after("milk.\n", new)))
    assert merged.clean
    assert merged.text == ours


def test_other_files_merge_by_line_alone():
    base = "# Setup\nif a:\n    b()\nc()\n"
    assert not merge(base, base.replace("c()", "    c()"), base.replace("b()", "d()")).clean
    assert merge(base, base.replace("Setup", "Start"), base + "e()\n").clean


def test_a_line_that_both_added_to_a_plain_file_is_not_doubled():
    line = "export TEA_TIME=four o'clock\n"
    assert not merge("a\nb\nc\n", line + "a\nb\nc\n", "a\nb\nc\n" + line).clean


def test_markdown_without_frontmatter_when_told():
    texts = [edit(*changes, text=BODY) for changes in ([], [("fresh", "rain")], [("and wait", "and hum")])]
    assert not merge(*texts).clean
    assert merge(*texts, markdown=True).clean


def test_a_missing_final_newline_is_an_edit_like_any_other():
    merged = merge("a\nb\nc\n", "A\nb\nc", "a\nb\nc\nd\n")
    assert merged.clean
    assert merged.text == "A\nb\nc\nd"


def test_without_git_both_texts_are_kept_in_a_conflict(monkeypatch):
    monkeypatch.setenv("PATH", "")
    ours, theirs = edit(("fresh", "rain")), edit(("milk", "lemon"))
    merged = merge(BASE, ours, theirs)
    assert not merged.clean
    assert resolve(merged.text, "yours") == ours
    assert resolve(merged.text, "upstream") == theirs
    merged = merge(BASE, BASE, theirs)
    assert merged.clean
    assert merged.text == theirs


def test_the_import_is_light():
    code = "import sys, gstack.install.merge; print({'yaml', 'markdown_it'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


LINES = BASE.splitlines(keepends=True)
SHAPES = ["{}\n", "- {}\n", "\n## {}\n\n", "\n{}\n\n", "3. {}\n", "```{}\n", "{}: x\n", "  - {}\n", "> {}\n"]
EDITS = st.lists(
    st.tuples(st.integers(0, len(LINES)), st.integers(0, 3), st.sampled_from(SHAPES)), max_size=4
)


def apply(edits, word):
    lines = list(LINES)
    for number, (start, length, shape) in enumerate(edits):
        lines[start : start + length] = [shape.format(f"{word}{number}")]
    return "".join(lines)


@given(EDITS, EDITS)
def test_no_word_that_either_side_added_is_ever_lost(mine, new):
    ours, theirs = apply(mine, "mine"), apply(new, "new")
    merged = merge(BASE, ours, theirs)
    assert merged.clean != has_markers(merged.text)
    for word in {*ours.split(), *theirs.split()} - set(BASE.split()):
        if word.strip("`").startswith(("mine", "new")):
            count = merged.text.split().count(word)
            assert count >= 1, f"{word} was lost"
            if merged.clean:
                assert count == 1, f"{word} was doubled"
