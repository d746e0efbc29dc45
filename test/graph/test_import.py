import os
import subprocess
from pathlib import Path

import pytest
import yaml

from gstack import files
from gstack.graph.importing import copier
from test.graph import inputs, sample
from test.graph.sample import change, faults, snapshot

BINDING = "metadata:\n  agent-graph: path:../../provider.yaml\n  agent-graph.graph: code-review\n"
BOUND = inputs.SKILL.replace("1.10\n", f"1.10\nname: code-review\n{BINDING}  agent-graph.entry: default\n")


def load(path):
    return yaml.safe_load(Path(path).read_text())


def report():
    return Path("p/IMPORT_REPORT.md").read_text()


def test_init_writes_seven_files_that_are_valid(gstack):
    result = gstack("graph", "init", "--id", 'No: "Team" #1', "--json")
    assert len(result.json["files"]) == 7
    manifest = load("provider.yaml")
    assert manifest["id"] == "no-team-1"
    assert manifest["name"] == 'No: "Team" #1'
    assert gstack("graph", "validate", "--strict").status == 0


def test_init_replaces_nothing_and_needs_an_id(gstack):
    before = snapshot(sample.write(".", {"tests/main.yaml": "mine"}))
    assert faults(gstack("graph", "init", "--id", "a", "--json")) == [
        ("provider-target-exists", "tests/main.yaml:1")
    ]
    assert "id-invalid" in gstack("graph", "init", "new", "--id", "!!").err
    assert snapshot(".") == before


@pytest.mark.parametrize("kind", inputs.IMPORTS)
def test_an_import_only_adds_and_cannot_be_repeated(bring, gstack, home, kind):
    sample.write("b", sample.FILES)
    before = snapshot(".")
    graph = bring(kind, into="b").json["graph"]
    after = snapshot(".")
    assert {name for name in before if before[name] != after[name]} == {"b/provider.yaml", "b/codes.yaml"}
    listed = sample.FILES["provider.yaml"].replace("taste.yaml\n", f"taste.yaml\n  - graphs/{graph}.yaml\n")
    assert after["b/provider.yaml"].decode() == listed
    assert after["b/codes.yaml"].startswith(before["b/codes.yaml"])
    assert str(home) not in after["b/IMPORT_REPORT.md"].decode()
    assert gstack("graph", "validate", "b", "--strict").status == 0
    assert bring(kind, into="b").json["code"] == "import-target-exists"
    assert snapshot(".") == after


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_midway_leaves_nothing(bring, monkeypatch, failure):
    def write_atomic(path, *more, real=files.write_atomic):
        if path.name == "provider.yaml":
            raise failure
        real(path, *more)

    before = snapshot(".")
    with monkeypatch.context() as patch:
        patch.setattr(files, "write_atomic", write_atomic)
        assert bring("skill").status != 0
    assert snapshot(".") == before
    assert bring("skill").status == 0


def test_imports_append_to_one_report(bring):
    for kind in inputs.IMPORTS:
        bring(kind)
    headings = [line for line in report().splitlines() if line.startswith(("# ", "## "))]
    assert headings == [
        "# Import report",
        "## Skill code-review",
        "## Scripts imported-scripts",
        "## Workflow release-train",
    ]
    assert "`Read` (line 7), `Decide` (line 9)" in report()
    assert "It asks for a decision: `Ask the user` (line 10)" in report()
    assert "`skills/code-review/references/style.md` was copied with the Skill" in report()


@pytest.mark.parametrize(
    ("prepare", "arguments", "code"),
    [
        ({"s/SKILL.md": "No frontmatter"}, ["skill", "s"], "frontmatter-missing"),
        ({"s/SKILL.md": "<!-- banner -->\n" + inputs.SKILL}, ["skill", "s"], "frontmatter-missing"),
        ({"s/SKILL.md": "---\nmetadata: text\n---\n"}, ["skill", "s"], "frontmatter-invalid"),
        ({"s/notes.md": inputs.SKILL}, ["skill", "s/notes.md"], "import-source-invalid"),
        ({"p/SKILL.md": inputs.SKILL}, ["skill", "p"], "import-source-invalid"),
        ({}, ["skill", "tools"], "file-missing"),
        ({}, ["scripts", "tools/build.sh", "gone.sh"], "file-missing"),
        ({"p/scripts/imported-scripts/mine": ""}, ["scripts"], "import-target-exists"),
        ({"other/build.sh": inputs.FILES["tools/build.sh"], "other/lib/common.sh": "different"},
         ["scripts", "tools/build.sh", "other/build.sh"], "import-target-exists"),
        ({"p/actions/work.yaml": "broken"}, ["workflow"], "schema-invalid"),
        ({"flow.yaml": ""}, ["workflow"], "workflow-invalid"),
        ({"flow.yaml": "steps: []"}, ["workflow"], "workflow-invalid"),
    ],
)  # fmt: skip
def test_a_refused_import_writes_nothing(bring, prepare, arguments, code):
    before = snapshot(sample.write(".", prepare))
    result = bring(*arguments)
    assert result.status == 1
    assert result.json["code"] == code
    assert code in result.err
    assert snapshot(".") == before


@pytest.mark.parametrize(
    ("file", "old", "new", "code"),
    [
        ("p/graphs/main.yaml", "id: main", "id: release-train", "graph-id-duplicate"),
        ("p/actions/work.yaml", "id: work", "id: release-train.lint", "action-id-duplicate"),
        ("p/codes.yaml", "codes:\n", "codes:\n  - {code: route.release-train.lint, kind: diagnostic, summary: a}\n",
         "route-reason-code-kind-invalid"),
    ],
)  # fmt: skip
def test_an_id_that_another_file_has_is_refused(bring, file, old, new, code):
    change(Path(file), old, new)
    sample.write("p", {"skills/getting-started/SKILL.md": inputs.SKILL})
    before = snapshot(".")
    assert bring("workflow").json["code"] == code
    assert snapshot(".") == before


def test_importing_needs_a_provider(bring):
    assert bring("workflow", into="tools").json["code"] == "file-read-failed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_skill_keeps_its_text_however_it_was_saved(bring, encoding, newline):
    sample.write(".", {"Code Review/SKILL.md": inputs.SKILL.replace("\n", newline).encode(encoding)})
    assert bring("skill", "Code Review").status == 0
    assert Path("p/skills/code-review/SKILL.md").read_bytes() == BOUND.replace("\n", newline).encode()
    assert load("p/actions/code-review.yaml")["effect"] == "write"


def test_white_space_around_the_fences_and_accents_in_the_name(bring):
    sample.write("Co\u0301de Re\u0301view", {"SKILL.md": "\n" + inputs.SKILL.replace("---\n", "--- \n")})
    assert bring("skill", "Co\u0301de Re\u0301view").status == 0
    assert Path("p/skills/code-review/SKILL.md").read_text() == BOUND


def test_an_existing_binding_is_replaced_openly(bring):
    sample.write("s", {"SKILL.md": sample.FILES[sample.SKILL]})
    assert "was bound to `path:../../provider.yaml bake default`" in bring("skill", "s").json["notes"][0]
    assert Path("p/skills/s/SKILL.md").read_text() == sample.FILES[sample.SKILL].replace(
        "graph: bake", "graph: s"
    )


def test_a_skills_folder_is_copied_without_what_is_private(bring, home):
    folder = sample.write("Code Review", {".git/HEAD": "", ".env": "", ".env.example": "", "run.sh": "ls"})
    (folder / "run.sh").chmod(0o755)
    (folder / "empty").mkdir()
    os.mkfifo(folder / "pipe")
    links = {"alias.sh": "run.sh", "out": "../flow.yaml", "sneak": ".env", "ring": ".", "self": "self"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert bring("skill").status == 0
    copy = Path("p/skills/code-review")
    copied = {path.name for path in copy.iterdir()}
    assert copied == {".env.example", "SKILL.md", "alias.sh", "empty", "references", "run.sh"}
    assert os.access(copy / "run.sh", os.X_OK)
    for name in (".git", ".env", "out", "sneak", "ring", "self", "pipe"):
        assert f"`{name}` was not copied" in report()


@pytest.mark.parametrize("name", ["id_dsa", "putty.ppk", "release.jks", "py311/pyvenv.cfg"])
def test_key_stores_and_virtual_environments_stay_behind(bring, name):
    sample.write("Code Review", {name: ""})
    bring("skill")
    assert not Path("p/skills/code-review", name).exists()
    assert f"`{Path(name).parts[0]}` was not copied" in report()


def test_a_provider_inside_the_skill_is_not_copied_into_itself(bring):
    sample.write(".", {"SKILL.md": inputs.SKILL})
    assert bring("skill", "SKILL.md", "--graph", "whole").status == 0
    assert not Path("p/skills/whole/p").exists()


def test_a_folder_over_the_limit_is_refused(bring):
    with Path("Code Review/huge").open("wb") as stream:
        stream.truncate(copier.MAX_BYTES + 1)
    assert bring("skill").json["code"] == "import-too-large"


@pytest.mark.parametrize(
    ("name", "text", "runtime", "program"),
    [
        ("a.mjs", "", "node", None),
        ("a.TS", "", "bun", None),
        ("a.py", "#!/bin/sh\n", "python", None),
        ("a", "#!/usr/bin/env python3\n", "python", None),
        ("a.sh", "#!/bin/sh\n", "shell", None),
        ("a.unknown", "ls\n", "shell", None),
        ("a.sh", "#!/bin/sh -e\n", "shell", "/bin/sh -e"),
        ("a.rb", "puts 1\n", "shell", "ruby"),
    ],
)
def test_the_runtime(bring, name, text, runtime, program):
    sample.write(".", {name: text})
    bring("scripts", name, "--graph", "g")
    action = load("p/actions/g-1.yaml")
    assert action["id"] == "g.step-1"
    assert action["runtime"] == runtime
    assert action["effect"] == "write"
    assert Path(f"p/scripts/g/01-{name}").read_text() == text
    if program:
        assert f"exec {program} " in Path("p", action["entry"]).read_text()
    else:
        assert action["entry"] == f"scripts/g/01-{name}"
        assert "files" not in action


def test_imported_scripts_run_with_their_own_shell_and_files(bring):
    bring("scripts")
    actions = [load(f"p/actions/imported-scripts-{number}.yaml") for number in (1, 2, 3)]
    assert subprocess.check_output(["sh", f"p/{actions[0]['entry']}"], text=True) == "hello\n"
    assert subprocess.check_output(["sh", f"p/{actions[1]['entry']}"], text=True) == f"b {Path.cwd()}\n"
    needed = sorted(name.removeprefix("scripts/imported-scripts/") for name in actions[2]["files"])
    assert needed == ["helper.py", "pkg/__init__.py", "pkg/deep.py", "pkg/part.py"]


def test_secrets_and_workspace_files_that_a_script_names_stay_behind(bring):
    sample.write("tools", {"a.sh": ". ./.env\ncat data.csv ../flow.yaml\n", ".env": "", "data.csv": ""})
    bring("scripts", "tools/a.sh")
    assert list(snapshot("p/scripts/imported-scripts")) == ["01-a.sh"]
    for name in (".env", "data.csv", "../flow.yaml"):
        assert f"`{name}`" in report()


def test_a_workflows_dependencies_become_edges(bring):
    bring("workflow")
    graph = load("p/graphs/release-train.yaml")
    nodes = {node["id"]: node for node in graph["nodes"]}
    [chinese] = [name for name, node in nodes.items() if node.get("description") == "构建"]
    edges = [(edge["from"], edge["to"]) for edge in graph["edges"] if edge["outcomes"] == ["completed"]]
    assert sorted(edges) == sorted(
        [("start", name) for name in ("unit-tests", "lint", chinese, "failed")]
        + [("unit-tests", "ship"), ("lint", "ship"), ("ship", "done"), (chinese, "done"), ("failed", "done")]
    )
    assert nodes["ship"]["join"] == "all"
    assert nodes["ship"]["reasonCode"] == "route.release-train.ship"
    assert {"from": "lint", "to": "failed-end", "outcomes": ["failed"]} in graph["edges"]
    assert load("p/actions/release-train-lint.yaml")["command"] == "no"
    tests = load("p/actions/release-train-unit-tests.yaml")
    assert tests["command"] == 'echo "it\'s: #1" > out/report.xml\nexit 3\n'
    assert tests["effect"] == "read"


def test_the_report_names_what_this_workflow_lost_and_needs(bring):
    change(Path("flow.yaml"), "Check the style", "x" * 1001)
    assert bring("workflow").status == 0
    for finding in (
        "Line 2: `on` of the workflow was left out",
        "Line 4: `retry` of step `ship`",
        "Line 10: `env` of step `Unit Tests`",
        "nothing expands `${{ inputs.tag }}`",
        "step `lint` was cut to 1000 characters",
        "It may be `external`, going by `npm publish`",
        "approve `ship`",
        "It tells cases apart by `exit 3`",
        "It writes `out/report.xml`",
    ):
        assert finding in report()
    assert "hunter2" not in report()


def test_every_fault_of_a_workflow_is_listed(bring):
    code_of_step = {
        "{id: a, command: true}": "workflow-invalid",
        "{id: a, command: ls}": "workflow-step-duplicate",
        "{id: A, command: ls}": "workflow-step-id-collision",
        "{id: Done, command: ls}": "workflow-step-id-reserved",
        "{id: b, command: ls, dependsOn: [nope, c]}": "workflow-dependency-missing",
        "{id: c, command: ls, dependsOn: [b]}": "workflow-cycle",
        "{id: d, command: ls, depends_on: [b]}": "workflow-invalid",
    }
    sample.write(".", {"flow.yaml": "steps:\n" + "".join(f"  - {step}\n" for step in code_of_step)})
    expected = [(code, f"flow.yaml:{line}") for line, code in enumerate(code_of_step.values(), 2)]
    assert faults(bring("workflow")) == expected


def test_long_names_still_give_valid_ids(bring):
    steps = [{"id": "s" * 300 + end, "command": "ls"} for end in "ab"]
    sample.write(".", {"flow.yaml": yaml.safe_dump({"id": "g" * 300, "steps": steps})})
    assert len(bring("workflow").json["graph"]) == 160


@pytest.mark.parametrize(
    ("extra", "refused"),
    [("<<: *late", True), ("<<: [*slow, *late]", True), ("<<: *slow", False), ("required: true", False)],
)
def test_only_a_key_that_would_order_the_steps_stops_the_import(bring, extra, refused):
    shared = "shared: [&late {dependsOn: [a]}, &slow {timeout: 9}]\n"
    steps = f"steps: [{{id: a, command: ls}}, {{id: b, command: ls, {extra}}}]\n"
    result = bring("workflow", sample.write(".", {"w.yaml": shared + steps}) / "w.yaml")
    assert result.status == int(refused)
    assert ("order of steps lost" in result.err) is refused


def test_a_long_expression_is_reported(bring):
    change(Path("flow.yaml"), "inputs.tag", "x" * 300)
    bring("workflow")
    assert "nothing expands `${{` in step `ship`" in report()


@pytest.mark.parametrize(
    ("name", "text", "finding"),
    [
        ("a.sh", 'cd "$(dirname "$0")/.."\nmake\n', "`a.sh` finds its way from its own folder"),
        ("a.py", "ROOT = Path(__file__).parents[1]\n", "`a.py` finds its way from its own folder"),
        ("a.sh", 'cp -r "$(dirname "$0")/lib" out\n', "`a.sh` names `lib/`, which was not copied"),
        ("a.js", "read(join(__dirname, 'lib'))\n", "`a.js` names `lib/`, which was not copied"),
        ("a.py", "#!/usr/bin/env -S uv run --script\n", "its `#!` line asks for something else"),
        ("a.ts", "#!/usr/bin/env deno\n", "its `#!` line asks for something else"),
        ("a.py", "#!/usr/bin/env python3\nprint('lib')\n", "Nothing was left out"),
    ],
)
def test_the_report_says_where_the_copy_of_a_script_would_behave_otherwise(bring, name, text, finding):
    bring("scripts", sample.write("tools", {name: text}) / name)
    assert finding in report()


@pytest.mark.parametrize(("kind", "file"), [("skill", "Code Review/SKILL.md"), ("scripts", "tools/check.py")])
def test_a_source_that_is_a_link_to_another_folder_is_reported(bring, kind, file):
    link = Path("links", Path(file).name)
    link.parent.mkdir()
    link.symlink_to(Path(file).resolve())
    assert "none of those beside it" in " ".join(bring(kind, link).json["notes"])


def test_a_folder_is_no_script(bring):
    assert "This is a folder" in bring("scripts", "tools").err


def test_a_carriage_return_in_a_skills_body_stays(bring):
    sample.write(".", {"Code Review/SKILL.md": f"{inputs.SKILL}10%\r90%\n".encode()})
    bring("skill")
    assert Path("p/skills/code-review/SKILL.md").read_bytes() == f"{BOUND}10%\r90%\n".encode()


@pytest.mark.parametrize("comma", [",", ""])
def test_a_comment_in_brackets_stays_with_its_entry(bring, comma):
    listed = f"graphs: [\n  graphs/main.yaml{comma}  # ours\n]"
    change(Path("p/provider.yaml"), "graphs:\n  - graphs/main.yaml", listed)
    bring("skill")
    expected = f"  graphs/main.yaml,  # ours\n  graphs/code-review.yaml{comma}\n]"
    assert expected in Path("p/provider.yaml").read_text()


@pytest.mark.parametrize(
    ("file", "text", "path"),
    [
        ("SKILL.md", "See [the rules](../sibling/rules.md#top).", "../sibling/rules.md"),
        ("SKILL.md", "See [more](../not-installed/SKILL.md).", "../not-installed/SKILL.md"),
        ("SKILL.md", "All of `../sibling/` applies.", "../sibling/"),
        ("SKILL.md", "Read ../sibling/rules.md.", "../sibling/rules.md"),
        ("SKILL.md", "[Rules](<../sibling/house rules.md>)", "../sibling/house rules.md"),
        ("SKILL.md", "[Rules](../sibling/house%20rules.md)", "../sibling/house rules.md"),
        ("SKILL.md", "Obey `../sibling/house rules.md`.", "../sibling/house rules.md"),
        ("SKILL.md", "Run `../sibling/rules.md --all`.", "../sibling/rules.md"),
        ("run.sh", "cat '../sibling/house rules.md'", "../sibling/house rules.md"),
        ("SKILL.md", "[Style](../Code%20Review/references/style.md)", "../Code Review/references/style.md"),
        ("references/style.md", "[rules]: ../../sibling/rules.md", "../../sibling/rules.md"),
        ("run.sh", 'cat "$(dirname "$0")/../sibling/rules.md"', "../sibling/rules.md"),
    ],
)
def test_a_path_that_the_copy_of_a_skill_cannot_follow_is_reported(bring, file, text, path):
    sample.write("sibling", {"rules.md": "", "house rules.md": ""})
    sample.write("Code Review", {file: f"{inputs.SKILL}{text}\n"})
    finding = f"`{file}` refers to `{path}`, which the copy cannot reach."
    assert finding in bring("skill").out
    assert finding in report()


@pytest.mark.parametrize("path", ["../SKILL.md", "../references/", "../../sibling/SKILL.md", "../../build"])
def test_a_path_that_still_works_or_never_named_a_file_is_not_reported(bring, path):
    sample.write("sibling", {"SKILL.md": inputs.SKILL})
    bring("skill", "sibling")
    sample.write("Code Review", {"references/style.md": f"See {path}\n"})
    assert bring("skill").status == 0
    assert "cannot reach" not in report()


def test_a_path_from_a_linked_skill_is_followed_from_its_real_folder(bring):
    sample.write("checkout", {"s/SKILL.md": f"{inputs.SKILL}See ../common.md\n", "common.md": ""})
    Path("installed").symlink_to("checkout/s")
    assert "refers to `../common.md`" in bring("skill", "installed").out


def test_a_path_that_meets_another_file_in_the_provider_is_reported(bring):
    sample.write("repo", {"skills/s/SKILL.md": f"{inputs.SKILL}See ../../codes.yaml\n", "codes.yaml": ""})
    assert "refers to `../../codes.yaml`" in bring("skill", "repo/skills/s").out
