"""A command that is killed at any write loses nothing, and the same command then finishes its work."""

import shutil
import sys
from pathlib import Path

import pytest

from gstack.graph.tree import Tree
from test.graph import inputs, sample
from test.graph.sample import CODES, MANIFEST, TASTE, change, snapshot
from test.graph.test_migrate import ONE_GRAPH

WRITING_CALLS = {"open", "write", "flush", "mkdir", "replace", "rename", "unlink", "__exit__"}
TWO_GRAPHS = {
    **ONE_GRAPH,
    MANIFEST: ONE_GRAPH[MANIFEST].replace("taste.yaml]", "taste.yaml, graphs/smell.yaml]"),
    "graphs/smell.yaml": ONE_GRAPH[TASTE].replace("id: taste", "id: smell"),
    sample.SKILL: ONE_GRAPH[sample.SKILL].replace("metadata:\n", "metadata:\n  agent-graph.graph: taste\n"),
}


@pytest.fixture
def finishes(gstack, monkeypatch):
    """Runs a command on ./p, and then again on the folder as it stood after each call that may write."""

    def run(*command):
        before = snapshot("p")
        states = []

        def record(_frame, event, function):
            if event == "c_return" and function.__name__ in WRITING_CALLS and snapshot("p") not in states:
                states.append(snapshot("p"))

        def watched_write(tree, write=Tree.write):
            sys.setprofile(record)
            try:
                write(tree)
            finally:
                sys.setprofile(None)

        with monkeypatch.context() as patch:
            patch.setattr(Tree, "write", watched_write)
            assert gstack("graph", *command).status == 0
        after = snapshot("p")
        assert states.pop() == after
        assert len(states) > sum(before.get(name) != data for name, data in after.items())
        for state in states:
            assert set(before) <= set(state)
            torn = [
                name for name in after if name in state and state[name] not in (before.get(name), after[name])
            ]
            assert torn == []
            restore(state)
            result = gstack("graph", *command)
            assert result.status == 0, result.err
            assert snapshot("p") == after

    return run


def restore(state):
    shutil.rmtree("p")
    for name, data in state.items():
        if data is None:
            Path("p", name).mkdir(parents=True, exist_ok=True)
        else:
            sample.write("p", {name: data})


def test_init(finishes):
    finishes("init", "p", "--id", "demo")


@pytest.mark.parametrize("kind", inputs.IMPORTS)
def test_an_import(bring, finishes, kind):
    if kind == "scripts":  # Then the report is added to, and not started
        bring("skill")
    finishes("import", kind, *inputs.IMPORTS[kind], "--into", "p")


@pytest.mark.parametrize("to", ["0.2", "0.3"])
def test_a_migration_from_0_1(finishes, to):
    sample.write("p", TWO_GRAPHS)
    finishes("migrate", "p", "--to", to, "--write")


def test_a_migration_of_a_half_migrated_provider(finishes):
    root = sample.write("p", sample.FILES)
    change(root / TASTE, " reasonCode: route.taste.bite,", "")
    change(root / CODES, "route.taste.bite", "route.unused")
    finishes("migrate", "p", "--to", "0.3", "--write")


def test_a_file_that_was_changed_after_the_kill_is_not_replaced(bring):
    manifest = Path("p", MANIFEST).read_bytes()
    bring("skill")
    sample.write("p", {MANIFEST: manifest, "skills/code-review/references/style.md": "Mine"})
    before = snapshot("p")
    assert bring("skill").json["code"] == "import-target-exists"
    assert snapshot("p") == before
