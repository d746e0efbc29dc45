import json
import re

import pytest
import yaml

from test.conftest import git
from test.graph import sample
from test.graph.sample import CODES, LABEL, MAIN, MANIFEST, OVEN, SKILL, TASTE, change, faults, snapshot

ONE_GRAPH = {
    MANIFEST: "schema: agent-graph.provider.v1\nid: old\nversion: 0.1.0\ngraphs: [graphs/taste.yaml]  # one\n",
    TASTE: sample.FILES[TASTE].replace(" reasonCode: route.taste.bite,", ""),
    "actions/look.yaml": sample.FILES["actions/look.yaml"],
    SKILL: re.sub(r"  agent-graph\..*\n", "", sample.FILES[SKILL]),
}
BOUND = sample.FILES[SKILL].replace("graph: bake", "graph: taste")


@pytest.fixture
def migrate(gstack):
    return lambda to, *more, folder=".": gstack("graph", "migrate", folder, "--to", to, *more, "--json")


@pytest.fixture
def old(home):
    return sample.write(home / "project", ONE_GRAPH)


def test_0_1_gets_codes_a_catalog_bindings_and_a_range(old, migrate):
    result = migrate("0.2", "--write")
    assert result.status == 0
    assert result.json["providers"][0]["release"] == "0.1"
    assert (old / TASTE).read_text() == sample.FILES[TASTE]
    assert (old / SKILL).read_text() == BOUND
    added = "catalogs:\n  codes: codes.yaml\ncompatibility:\n  agentGraph: ^0.2.0\n"
    assert (old / MANIFEST).read_text() == ONE_GRAPH[MANIFEST] + added
    assert [entry["code"] for entry in yaml.safe_load((old / CODES).read_text())["codes"]] == [
        "route.taste.bite"
    ]


@pytest.mark.parametrize("to", ["0.2", "0.3"])
def test_the_preview_writes_nothing_and_is_the_patch_that_write_applies(old, migrate, gstack, home, to):
    change(old / MANIFEST, "# one\n", "# no line break")
    before = snapshot(old)
    (home / "patch").write_text(gstack("graph", "migrate", ".", "--to", to).out)
    assert snapshot(old) == before
    migrate(to, "--write")
    written = snapshot(old)
    assert migrate(to, "--write").json["files"] == []
    assert written != before
    assert snapshot(old) == written
    git("apply", "--reverse", home / "patch")
    assert snapshot(old) == before


@pytest.mark.parametrize(("file", "encoding"), [(TASTE, "utf-8-sig"), (SKILL, "cp1252"), (SKILL, "utf-8")])
def test_line_ends_and_encodings_are_kept(old, migrate, file, encoding):
    (old / file).write_bytes(ONE_GRAPH[file].replace("\n", "\r\n").encode(encoding))
    assert migrate("0.2", "--write").status == 0
    expected = BOUND if file == SKILL else sample.FILES[file]
    assert (old / file).read_bytes() == expected.replace("\n", "\r\n").encode(encoding)


def test_a_json_graph_stays_json(old, migrate):
    graph = json.dumps(yaml.safe_load(ONE_GRAPH[TASTE]), indent=4)
    sample.write(old, {"taste.json": graph})
    change(old / MANIFEST, TASTE, "taste.json")
    assert migrate("0.2", "--write").status == 0
    assert (old / "taste.json").read_text() == json.dumps(yaml.safe_load(sample.FILES[TASTE]), indent=4)


def test_a_half_migrated_provider_is_completed(bakery, migrate):
    change(bakery / MAIN, "    reasonCode: route.bake.sign-off\n", "")
    change(bakery / CODES, "- {code: route.bake.sign-off, kind: route-reason, summary: Not signed off}\n", "")
    catalog = (bakery / CODES).read_text()
    assert migrate("0.2", "--write").json["files"] == [CODES, MAIN]
    assert (bakery / MAIN).read_text() == sample.FILES[MAIN]
    assert (bakery / CODES).read_text().removeprefix(catalog).startswith("- {code: route.bake.sign-off, kind")


def test_a_file_with_the_catalogs_name_is_left_alone(old, migrate):
    sample.write(old, {CODES: "mine"})
    assert migrate("0.2", "--write").status == 0
    assert (old / CODES).read_text() == "mine"


def test_a_binding_that_could_mean_two_graphs_is_reported(bakery, migrate):
    sample.write(bakery, {SKILL: ONE_GRAPH[SKILL]})
    result = migrate("0.2", "--write")
    assert result.status == 1
    assert faults(result) == [("migrate-ambiguous", f"{SKILL}:4")]
    assert "bake, taste" in result.out
    assert (bakery / SKILL).read_text() == ONE_GRAPH[SKILL]
    change(bakery / SKILL, "  version", "  agent-graph.graph: taste\n  version")
    assert migrate("0.2", "--write").status == 0
    assert "agent-graph.entry: default" in (bakery / SKILL).read_text()


def test_a_binding_that_could_mean_two_entries_is_reported(old, migrate):
    change(old / TASTE, "default: bite", "default: bite, late: end")
    result = migrate("0.2")
    assert faults(result) == [("migrate-ambiguous", f"{SKILL}:4")]
    assert "default, late" in result.out


@pytest.mark.parametrize(("folder", "more"), [(".", ()), ("provider", ("--skill", "user"))])
def test_a_skill_outside_the_provider(migrate, home, folder, more):
    sample.write("provider", ONE_GRAPH)
    sample.write("user", {"SKILL.md": ONE_GRAPH[SKILL].replace("path:../../provider.yaml", "provider:old")})
    assert migrate("0.2", "--write", *more, folder=folder).status == 0
    assert "agent-graph.graph: taste" in (home / "project/user/SKILL.md").read_text()


def test_0_3_renames_each_descriptor_by_what_it_is(bakery, migrate):
    unused = "schema: 'agent-graph.resource.v2'\nid: later\n"
    sample.write(bakery, {"resources/unused.yml": unused})
    expected = snapshot(bakery) | {
        MANIFEST: sample.FILES[MANIFEST].replace("^0.2.0", "^0.3.0").encode(),
        OVEN: sample.FILES[OVEN].replace("resource.v1", "resource.graph-action.v1").encode(),
        LABEL: sample.FILES[LABEL].replace("resource.v1", "resource.file.v1").encode(),
        "resources/unused.yml": unused.replace("resource.v2", "resource.host-action.v1").encode(),
    }
    assert migrate("0.3", "--write").status == 0
    assert snapshot(bakery) == expected
    assert migrate("0.3").json["files"] == []
    assert migrate("0.2", "--write").json["code"] == "migrate-downgrade"


def test_a_descriptor_that_is_two_things_is_reported(bakery, migrate):
    change(bakery / OVEN, "id: oven", "id: oven\npath: label.txt")
    result = migrate("0.3", "--write")
    assert result.status == 1
    assert faults(result) == [("migrate-ambiguous", f"{OVEN}:1")]
    assert "agent-graph.resource.v1" in (bakery / OVEN).read_text()


def test_host_code_is_listed_and_never_changed(bakery, migrate, home):
    code = '// reads routes\nif (s === "agent-graph.resource-location.v1") {}\n'
    sample.write(
        bakery, {"host.ts": code, "node_modules/lib.js": code, "new.ts": code.replace(".v1", ".file.v1")}
    )
    sample.write(home, {"app/read.py": r're.match(r"agent-graph\.resource-location\.v2", s)'})
    result = migrate("0.3", "--write", "--host-code", home / "app")
    assert [(use["file"], use["line"]) for use in result.json["host_code"]] == [
        ("../app/read.py", 1),
        ("host.ts", 2),
    ]
    assert result.status == 0
    assert (bakery / "host.ts").read_text() == code


def test_a_built_bundle_is_not_edited(bakery, migrate):
    before = snapshot(sample.write(bakery, {"manifest.json": '{"schema": "agent-graph.bundle.v1"}'}))
    assert migrate("0.3", "--write").status == 1
    assert snapshot(bakery) == before


def test_faults_that_migration_cannot_mend_are_reported(old, migrate):
    (old / "actions/look.yaml").unlink()
    result = migrate("0.2")
    assert result.status == 1
    assert faults(result) == [("file-missing", f"{TASTE}:5")]


def test_a_provider_inside_another_is_named_and_left_alone(old, migrate):
    before = snapshot(sample.write("examples/inner", ONE_GRAPH))
    result = migrate("0.2", "--write")
    assert result.status == 0
    assert faults(result) == [("migrate-skipped", "examples/inner/provider.yaml:1")]
    assert snapshot("examples/inner") == before


@pytest.mark.parametrize(
    ("to", "file", "old", "new"),
    [
        ("0.2", MAIN, "    reasonCode: route.bake.sign-off\n", ""),
        ("0.3", LABEL, "resource.v1", "resource.file.v1"),
    ],
)
def test_a_half_migrated_provider_stops_admitting_the_old_release(bakery, migrate, to, file, old, new):
    change(bakery / file, old, new)
    change(bakery / MANIFEST, "^0.2.0", "0.x")
    assert migrate(to, "--write").status == 0
    assert yaml.safe_load((bakery / MANIFEST).read_text())["compatibility"]["agentGraph"].startswith(
        f"^{to}."
    )
    assert migrate(to).json["files"] == []


@pytest.mark.parametrize("line", ["\t\n", "\t\t# indented by an editor\n", "\t\r\n"])
def test_a_tab_on_a_blank_or_comment_line_is_yaml_and_is_kept(old, migrate, line):
    (old / TASTE).write_bytes(ONE_GRAPH[TASTE].replace("nodes:\n", f"{line}nodes:\n{line}").encode())
    assert migrate("0.2", "--write").status == 0
    assert (old / TASTE).read_bytes() == sample.FILES[TASTE].replace(
        "nodes:\n", f"{line}nodes:\n{line}"
    ).encode()
