"""Sections and paragraphs keep their line numbers."""

from gstack.records.outline import Kind, sections

MARKDOWN = """---
status: accepted
---
# Queue

<!-- # A comment -->

## Decision

We use a queue,
one for each shop.

- Retry twice

```
# No heading
```

### Limits

> Ten a second.
"""

RESTRUCTURED = """=====
Queue
=====

.. A comment

Decision
========

We use a queue::

    No heading
    ==========

- Retry twice

.. note:: Ten a second.
"""


def test_markdown():
    _, title, decision, limits = sections(MARKDOWN)
    assert title.line == 4
    assert title.blocks == ()
    assert [block.kind for block in decision.blocks] == [Kind.PARAGRAPH, Kind.ITEM, Kind.CODE]
    assert [block.line for block in decision.blocks] == [10, 13, 15]
    assert decision.blocks[0].text == "We use a queue,\none for each shop."
    assert limits.parents == ("Queue", "Decision")
    assert limits.blocks[0].quoted


def test_restructured_text():
    title, decision = sections(RESTRUCTURED, "queue.rst")
    assert title.blocks == ()
    assert decision.parents == ("Queue",)
    assert [block.kind for block in decision.blocks] == [Kind.PARAGRAPH, Kind.CODE, Kind.ITEM, Kind.PARAGRAPH]
    assert [block.line for block in decision.blocks] == [10, 12, 15, 17]
    assert decision.blocks[-1].quoted
