"""The work between two versions that is not text."""

import pytest

from test.install.forks.conftest import BREW, WASH, bannered


@pytest.mark.parametrize(
    ("start", "target", "expected"),
    [
        ("0.10.0", "0.12.0", ["0.12.0"]),
        ("0.12.0", "0.14.0.1", ["0.12.2", "0.13.0", "0.14.0"]),
        ("0.14.0.1", "0.40.0.0", ["0.16.0", "0.22.4", "0.36.5.0"]),
        ("0.12.0", "0.12.0", []),
    ],
)
def test_steps_are_those_after_the_oldest_fork_up_to_the_target(
    forks, released, upstream, start, target, expected
):
    upstream.commit({}, "0.40.0.0")
    forks.put(bannered(WASH, f"v{start}"), "wash/SKILL.md")
    forks.put(bannered(WASH, f"v{target}"), "rinse/SKILL.md")
    steps = forks.run("--to", target, "--json").json["steps"]
    assert list(dict.fromkeys(step["version"] for step in steps)) == expected


def test_steps_are_shown_and_never_run(forks, released, upstream, home):
    upstream.commit(
        {"skills/migrations/v0.16.0.md": "---\nauto_execute:\n  - cmd: gbrain init\n---\n"}, "0.16.0"
    )
    for name in ("gbrain", "crontab"):
        (home / "bin" / name).write_text(f"#!/bin/sh\n: > '{home}/ran'\n")
        (home / "bin" / name).chmod(0o755)
    forks.put(BREW)
    shown = forks.run("--write").out
    for words in (
        "gbrain post-upgrade",
        "auto_links",
        "graph-query",
        "unresolved",
        "crontab",
        "wiki/agents/",
    ):
        assert words in shown
    assert not (home / "ran").exists()


def test_migration_notes_of_every_shape(forks, upstream):
    def notes(texts):
        return {f"skills/migrations/v{version}.md": text for version, text in texts.items()}

    upstream.commit(
        notes({"0.11.0": "# Old\n", "0.12.0": "# Came early\n", "0.20.0": "# Not yet\n"}), "0.11.0"
    )
    shapes = {
        "0.10.3": "---\nfeature_pitch: |\n  Came\n  late\n---\n# Ignored\n",
        "0.11.2": "---\nfeature_pitch:\n  headline: A map\n  user_action_required: true\n---\n",
        "0.11.10": "---\nversion: v9\ntitle: A title\nrequired_action: no\n---\n",
        "0.11.11.0": "---\nnot: yaml: at all\n---\n# A heading\n",
    }
    upstream.commit(notes(shapes) | {"skills/dry/SKILL.md": "Dry\n"}, "0.12.0")
    forks.put(bannered(BREW, "v0.11.0"))
    result = forks.run("--json").json
    assert [(note["headline"], note["action_required"]) for note in result["migration_notes"]] == [
        ("Came late", False),
        ("A map", True),
        ("A title", False),
        ("A heading", False),
        ("Came early", False),
    ]
    assert result["new_skills"] == ["dry"]
