"""The benchmark counts each kind of mistake."""

import json

from benchmarks import records


def test_mistakes_are_counted(home, at):
    logs = at(home / "logs")
    logs.adr("acme--api/docs/adr/0001-right.md")
    logs.adr("acme--api/docs/adr/0002-dead.md", "TBD")
    logs.adr("acme--api/docs/adr/0003-form.md")
    labels = [
        {"path": "docs/adr/0001-right.md", "record": True, "status": "accepted"},
        {"path": "docs/adr/0002-dead.md", "record": True, "status": "retired"},
        {"path": "docs/adr/0003-form.md", "record": False, "note": "template"},
        {"path": "docs/adr/0004-absent.md", "record": True, "status": "accepted"},
        {"path": "docs/adr/0005-unclear.md", "record": True, "status": "accepted", "ambiguous": True},
    ]
    logs.write("labels.jsonl", "\n".join(json.dumps({"repo": "acme/api", **label}) for label in labels))
    score = records.score(logs.root)
    assert score.totals["found"] == 3
    assert score.counts["found"] == 2
    assert score.counts["right status"] == 1
    assert score.counts["dead shown as live"] == 1
    assert score.counts["templates listed"] == 1
