import random
import shutil

import pytest

from test.graph import mutations, sample
from test.graph.sample import CODES, LABEL, MAIN, MANIFEST, OVEN, RECIPE, SKILL, TASTE, change, faults


@pytest.fixture
def validate(gstack):
    return lambda *arguments: gstack("graph", "validate", *arguments, "--json")


def test_a_valid_provider(bakery, gstack):
    result = gstack("graph", "validate", "--strict")
    assert result.status == 0
    assert result.out == "bakery is valid for Agent Graph 0.2.\n"
    assert result.err == ""


@pytest.mark.parametrize("fault", sample.LOADER_BREAKS + sample.BINDING_BREAKS, ids=lambda fault: fault.code)
def test_one_fault_is_reported_once_with_its_code_and_line(bakery, validate, fault):
    change(bakery / fault.file, fault.old, fault.new)
    result = validate()
    assert result.status == 1
    assert [f for f in faults(result) if f[0] == fault.code] == [(fault.code, fault.place)]


def test_every_fault_is_found_in_one_pass_and_none_is_invented(bakery, gstack):
    change(bakery / MANIFEST, "1.10.0", "one")
    change(bakery / MAIN, "priority: 5", "priorty: 5")
    change(bakery / MAIN, "to: sign-off", "to: signoff")
    change(bakery / TASTE, "edges: [", "edges: [[")
    change(bakery / RECIPE, "procedure", "poem")
    (bakery / "scripts/probe.sh").unlink()
    result = gstack("graph", "validate")
    assert [line.split(": ")[:2] for line in result.out.splitlines()] == [
        ["actions/probe.yaml:5", "error file-missing"],
        [f"{MAIN}:11", "error schema-invalid"],
        [f"{MAIN}:27", "error graph-edge-node-missing"],
        [f"{TASTE}:8", "error parse-failed"],
        [f"{MANIFEST}:4", "error schema-invalid"],
        [f"{RECIPE}:3", "error resource-kind-invalid"],
    ]
    assert "Did you mean 'priority'?" in result.out
    assert result.err == "Found 6 errors and 0 warnings. Mend what is listed and validate again.\n"


@pytest.mark.parametrize("seed", range(40))
def test_damage_never_crashes_validation_or_migration(bakery, gstack, seed):
    chance = random.Random(seed)
    for _ in range(3):
        mutations.damage(bakery, chance)
    for command in (["validate"], ["migrate", ".", "--to", "0.3"]):
        result = gstack("graph", *command, "--json")
        assert result.status == any(fault["severity"] == "error" for fault in result.json["faults"])


def test_a_link_out_of_the_provider(bakery, validate, home):
    (bakery / "label.txt").rename(home / "label.txt")
    (bakery / "label.txt").symlink_to(home / "label.txt")
    assert faults(validate()) == [("path-symlink-outside-provider", f"{LABEL}:6")]


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("edges:", "  - {id: lost, kind: terminal, terminalOutcome: failed}\nedges:", 25, "no edge leads"),
        (", join: any", "", 24, "join: any"),
    ],
)
def test_an_unreachable_node_is_a_warning(bakery, validate, old, new, line, advice):
    change(bakery / MAIN, old, new)
    result = validate()
    assert result.status == 0
    assert faults(result) == [("graph-node-unreachable", f"{MAIN}:{line}")]
    assert advice in result.out
    assert validate("--strict").status == 1


@pytest.mark.parametrize(
    ("declared", "code"),
    [
        ("^9.0.0", "mismatch"),
        ("^0.1.0", "mismatch"),
        ("^0.3.0", "mismatch"),
        ("0.2.5", "mismatch"),
        ("x y", "invalid"),
    ],
)
def test_the_declared_range_must_admit_a_release_that_loads_it(bakery, validate, declared, code):
    change(bakery / MANIFEST, "^0.2.0", declared)
    assert faults(validate()) == [(f"compatibility-{code}", f"{MANIFEST}:10")]


@pytest.mark.parametrize(
    ("file", "encoding", "expected"),
    [
        (MAIN, "utf-8-sig", []),
        (SKILL, "utf-8", []),
        (SKILL, "cp1252", [("file-encoding", f"{SKILL}:1")]),
        (CODES, "utf-16", [("parse-failed", f"{CODES}:1")]),
        (CODES, "utf-32", [("parse-failed", f"{CODES}:1")]),
    ],
)
def test_files_saved_on_windows(bakery, validate, file, encoding, expected):
    (bakery / file).write_bytes(sample.FILES[file].replace("\n", "\r\n").encode(encoding))
    assert faults(validate()) == expected


def test_an_unbound_skill_is_a_fault_only_when_it_is_named(bakery, validate):
    sample.write(bakery, {"extra/SKILL.md": "---\nname: extra\n---\n"})
    assert faults(validate()) == []
    assert faults(validate("--skill", "extra")) == [("skill-binding-missing", "extra/SKILL.md:2")]


@pytest.mark.parametrize(
    ("name", "registry", "status", "codes"),
    [
        ("bakery", None, 0, []),
        ("bakery", "providers: {bakery: provider.yaml}", 0, []),
        ("other", None, 0, ["provider-unresolved"]),
        ("other", "bakery: provider.yaml", 1, ["provider-unresolved"]),
        ("other", "other: provider.yaml", 1, ["provider-id-mismatch"]),
        ("bakery", "bakery: [a]", 1, ["registry-invalid"]),
    ],
)
def test_provider_locators(bakery, validate, name, registry, status, codes):
    change(bakery / SKILL, "path:../../provider.yaml", f"provider:{name}")
    sample.write(bakery, {"registry.yaml": registry or ""})
    result = validate(*(["--registry", "registry.yaml"] if registry else []))
    assert result.status == status
    assert [code for code, _ in faults(result)] == codes


def test_a_folder_of_providers_leaves_out_bundles_and_nested_copies(validate):
    for folder in ("a", "b", "a/tests/fixture", "dist"):
        sample.write(folder, sample.FILES)
    sample.write("dist", {"manifest.json": '{"schema": "agent-graph.bundle.v1"}'})
    shutil.rmtree("a/tests/fixture/graphs")
    result = validate()
    assert [provider["manifest"] for provider in result.json["providers"]] == [
        "a/provider.yaml",
        "b/provider.yaml",
    ]
    assert result.status == 0


def test_a_folder_without_a_provider(gstack):
    result = gstack("graph", "validate", "nowhere")
    assert result.status == 1
    assert "gstack graph init" in result.err


def test_0_3_is_told_from_the_content(bakery, validate):
    sample.write(bakery, sample.HOSTED)
    result = validate()
    assert result.status == 0
    assert result.json["providers"][0]["release"] == "0.3"
    assert ("frontmatter-missing", f"{OVEN}:1") in faults(validate("--release", "0.2"))


@pytest.mark.parametrize(
    "fault",
    [
        sample.Break("frontmatter-missing", LABEL, "resource.file.v1", "resource.v1", 2),
        sample.Break("schema-invalid", LABEL, "template", "context-view", 4),
        sample.Break("schema-invalid", OVEN, "220", "hot", 7),
        sample.Break("schema-invalid", OVEN, "input:\n  degrees: 220\n", "", 1),
        sample.Break("host-materializer-runner-invalid", OVEN, "probe.yaml", "look.yaml", 5),
        sample.Break(
            "host-materializer-contract-missing", "actions/probe.yaml", "inputSchema: in.json", "", 1
        ),
        sample.Break("schema-protocol-id-missing", "in.json", "$id", "title", 1),
        sample.Break("schema-protocol-id-unversioned", "out.yaml", "heat.v2", "heat.v0", 3),
        sample.Break("schema-compile-failed", "out.yaml", "type: object", "type: thing", 1),
        sample.Break("schema-compile-failed", "out.yaml", "{const", "{minLenght: 1, const", 3),
        sample.Break("schema-compile-failed", "in.json", '"type": "integer"', '"$ref": "#/$defs/gone"', 1),
        sample.Break("code-document-dynamic", CODES, "recipe.md", "oven.yaml", 3),
    ],
    ids=lambda fault: fault.code,
)
def test_faults_of_0_3(bakery, validate, fault):
    sample.write(bakery, sample.HOSTED)
    change(bakery / fault.file, fault.old, fault.new)
    assert faults(validate()) == [(fault.code, fault.place)]
