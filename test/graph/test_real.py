"""Against the real `agent-graph` 0.2.6. Its examples come from the checkout in AGENT_GRAPH_CHECKOUT."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from test.conftest import USER_ENVIRONMENT, git
from test.graph import inputs, mutations, sample

pytestmark = pytest.mark.periodic

RELEASE_0_1_1 = "b248fb8f8634a99b5b7048cac75ae6eee8863027"
DAMAGED_COPIES = 150
SKILL = "plan-eng-review"


@pytest.fixture
def real(real_program):
    program = real_program("agent-graph")

    def run(*arguments):
        done = subprocess.run([program, "--format", "json", *map(str, arguments)], capture_output=True)
        return json.loads(done.stdout or done.stderr)

    return run


@pytest.fixture
def examples(home):
    """Unpacks a commit's examples, and returns the Providers' folders."""
    checkout = USER_ENVIRONMENT.get("AGENT_GRAPH_CHECKOUT")
    if not checkout:
        pytest.skip("AGENT_GRAPH_CHECKOUT does not name a git checkout of agent-graph")

    def unpack(commit):
        git(
            "-c", "safe.directory=*", "archive", "-o", home / "examples.zip", commit, "examples", cwd=checkout
        )
        shutil.unpack_archive(home / "examples.zip", ".")
        return sorted(manifest.parent for manifest in Path("examples").rglob("provider.yaml"))

    return unpack


def refusal(real, root):
    return real("--manifest", root / "provider.yaml", "validate").get("error", {}).get("code")


def passed_tests(real, root):
    result = real("--manifest", root / "provider.yaml", "test", root / "tests")
    assert result["state"] == "passed", result
    return result["total"]


def test_the_examples_of_0_1_1_pass_once_migrated(real, examples, gstack):
    providers = examples(RELEASE_0_1_1)
    assert [refusal(real, root) for root in providers] == ["schema-invalid"] * 13
    for example in {Path(*root.parts[:2]) for root in providers}:
        assert gstack("graph", "migrate", example, "--to", "0.2", "--write").status == 0
    assert gstack("graph", "migrate", "examples", "--to", "0.2", "--json").json["files"] == []
    assert [refusal(real, root) for root in providers] == [None] * 13
    assert sum(passed_tests(real, root) for root in providers if (root / "tests").is_dir()) == 24
    bound = [skill for skill in Path("examples").rglob("SKILL.md") if "agent-graph:" in skill.read_text()]
    registry = ("--registry", "examples/provider-registry/registry.yaml")
    assert len(bound) == 9
    for skill in bound:
        assert real(*registry, "inspect", "skill", skill)["binding"]["entry"] == "default", skill


def test_both_validators_accept_the_current_examples(real, examples, gstack):
    providers = [*examples("HEAD"), sample.write("bakery", sample.FILES)]
    assert len(providers) >= 15
    for root in providers:
        assert refusal(real, root) is None, root
        assert gstack("graph", "validate", root, "--strict").status == 0, root


@pytest.mark.parametrize("fault", sample.LOADER_BREAKS + sample.BINDING_BREAKS, ids=lambda fault: fault.code)
def test_our_codes_are_the_real_ones(real, bakery, fault):
    sample.change(bakery / fault.file, fault.old, fault.new)
    assert real("--skill", sample.SKILL, "validate")["error"]["code"] == fault.code


def test_both_validators_agree_on_damaged_copies(real, examples, gstack):
    providers, refused = examples("HEAD"), 0
    for seed in range(DAMAGED_COPIES):
        chance = random.Random(seed)
        root = shutil.copytree(chance.choice(providers), Path(f"copy-{seed}"))
        how = mutations.damage(root, chance)
        # Plain `validate` looks at neither Skills nor the declared range
        ours = {
            fault["code"]
            for fault in gstack("graph", "validate", root, "--json").json["faults"]
            if fault["severity"] == "error" and "SKILL" not in fault["file"] and "compat" not in fault["code"]
        }
        code = refusal(real, root)
        if code:
            assert code in ours, how
            refused += 1
        else:
            assert ours == set(), how
    assert refused > DAMAGED_COPIES / 2, "the damage is too mild to compare refusals"
    assert refused < DAMAGED_COPIES, "no copy is left to compare acceptance"


def test_every_kind_of_import_is_accepted(real, provider, gstack):
    sample.write(".", inputs.FILES)
    for kind, sources in inputs.IMPORTS.items():
        assert gstack("graph", "import", kind, *sources, "--into", provider).status == 0
    assert refusal(real, provider) is None
    assert passed_tests(real, provider) == 10
    for name, graph in (("getting-started", "main"), ("code-review", "code-review")):
        assert real("inspect", "skill", provider / "skills" / name / "SKILL.md")["binding"]["graph"] == graph
    route = real("--manifest", provider / "provider.yaml", "route", "imported-scripts")
    assert subprocess.check_output(["sh", "-c", route["commandPlan"][0]["command"]]) == b"hello\n"


def test_the_export_is_accepted(real, gstack):
    gstack("graph", "export", "out")
    assert refusal(real, Path("out")) is None
    graph_tests = list(Path("out/tests").rglob("*.yaml"))
    assert graph_tests
    assert passed_tests(real, Path("out")) == len(graph_tests)
    for skill in Path("out/skills").iterdir():
        assert real("--skill", skill / "SKILL.md", "route")["node"] == "context"


@pytest.fixture
def outcome(real, gstack):
    """The Graph's outcome, or its next node, once the agent has recorded this for the save."""
    gstack("graph", "export", "out")
    gstack("context", "rate limits", "--skill", SKILL)

    def evaluate(save):
        steps = dict.fromkeys(("context", "plan", "check", "approve"), "completed") | {"save": save}
        outcomes = json.dumps({f"{SKILL}/{step}": recorded for step, recorded in steps.items()})
        facts = gstack("graph", "facts").out
        result = real(
            "--manifest", "out/provider.yaml", "evaluate", SKILL, "--facts", facts, "--outcomes", outcomes
        )
        return result.get("outcome") or result["primaryRoute"]["node"]

    return evaluate


def test_a_claimed_save_is_unverified_and_a_real_one_completed(outcome, gstack):
    Path("plan.md").write_text("# Rate limits\n\nUse a token bucket.\n")
    assert outcome("completed") == "unverified"
    assert gstack("save", "plan.md", "--skill", SKILL, "--feature", "Rate limits").status == 0
    assert outcome("completed") == "completed"
    Path("plan.md").write_text("# Rate limits\n\nChanged since.\n")
    assert outcome("completed") == "unverified"


def test_a_held_save_completes_only_once_approved(outcome, gstack):
    Path("plan.md").write_text(inputs.PLAN_WITH_A_SECRET)
    entry = gstack("save", "plan.md", "--skill", SKILL, "--feature", "Keys", "--json").json["entry"]
    assert outcome("completed") == "unverified"
    assert outcome("blocked") == "held"
    assert gstack("outbox", "approve", entry).status == 0
    assert outcome("blocked") == "completed"


def test_the_manuals_evaluate_example_runs_as_typed(real_program):
    manual = (Path(__file__).parents[2] / "docs/agent-graph.md").read_text()
    section = manual.partition("## The planning flow")[2].partition("\n## ")[0]
    *steps, evaluate = re.findall(r"^```(?:sh|shell)\n(.*?)^```", section, re.S | re.M)
    folders = [Path(sys.executable).parent, Path(real_program("agent-graph")).parent, os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(map(str, folders))}

    def shell(script):
        return subprocess.check_output(["bash", "-ec", script], env=environment)

    shell("gstack config set brain builtin\n" + "".join(steps))
    assert json.loads(shell(evaluate))["outcome"] == "completed"
    Path("limits.md").write_text("Changed since.\n")
    assert json.loads(shell(evaluate))["outcome"] == "unverified"
