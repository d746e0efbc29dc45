"""Users' own templates."""

import codecs
import os

import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.render import header
from gstack.render.hosts import HOSTS
from test.render.own import render_skill, template


def fields(text):
    return yaml.safe_load(frontmatter.split(text)[0])


def test_own_templates_get_the_resolvers_and_keep_their_files(gstack, home):
    source = template(
        "{{ context_load }}\n\nWork.\n\n{{ save_results }}\n", extra={"a/run.sh": b"{{ $1 \xff"}
    )
    (source.parent / "a/run.sh").chmod(0o755)
    assert "`gstack save '<file>' --skill mine " in render_skill("mine", blocks=True)
    gstack("render", "--host", "claude", "--out", home / "out", "--blocks", "off")
    assert (home / "out/mine/SKILL.md").read_text() == "---\nname: mine\ndescription: Mine.\n---\n\nWork.\n"
    assert (home / "out/mine/a/run.sh").read_bytes() == b"{{ $1 \xff"
    assert os.access(home / "out/mine/a/run.sh", os.X_OK)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Review: the short form", "Review: the short form"),
        ('"Review: quoted"', "Review: quoted"),
        ("Fixes issue #4, 100% [really]", "Fixes issue #4, 100% [really]"),
        ("Use when: one\n  or when: two", "Use when: one or when: two"),
        ("\n  Starts below: like this", "Starts below: like this"),
        (">\n  Folded: yes\n  and more", "Folded: yes and more"),
        ("no", "no"),
        ("Café 设计 🚀", "Café 设计 🚀"),
    ],
)
def test_a_description_is_read_back_unchanged_on_every_host(written, meant):
    template(header=f"description: {written}\nlicense: MIT")
    for host in HOSTS:
        found = fields(render_skill("mine", host, blocks=False))
        assert found["description"] == meant
        assert found["license"] == "MIT"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" :#"), max_size=40))
def test_any_plain_description_survives(tail):
    source = f"---\ndescription: A{tail}\n---\nBody\n"
    text = header.rewrite(source, folder="x", name="x", host=HOSTS["claude"], where="x")
    assert fields(text) == {"name": "x", "description": f"A{tail}".strip()}


@pytest.mark.parametrize(
    ("body", "left"),
    [
        ("One\n  {{ context_load }} \nTwo", "One\nTwo"),
        ("One\n{{ context_load }} {{ save_results }}\nTwo", "One\nTwo"),
        ("One\n{{ context_load }}\n\nTwo", "One\n\nTwo"),
        ("One\n\n{{ context_load }}\n{{ save_results }}\n\nTwo", "One\n\nTwo"),
        ("One\n\n{{ context_load }}\n\n{{ save_results }}\n\nTwo", "One\n\nTwo"),
    ],
)
def test_a_line_that_renders_nothing_goes_and_paragraphs_stay_apart(body, left):
    template(body)
    assert render_skill("mine", blocks=False).endswith(f"\n{left}\n")


def test_other_keys_stay_as_written():
    rest = "disable-model-invocation: true\nmetadata:\n  version: 1.10\n"
    template(header=f"name: mine\ntriggers:\n- go\ndescription: Mine.\n{rest}".rstrip())
    assert render_skill("mine", "claude", blocks=False).startswith(
        f"---\nname: mine\ndescription: Mine.\n{rest}"
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_template_is_read_however_it_was_saved(save):
    source = template("Ask at the café – “why?”\n\n{{ calibration }}\n")
    clean = render_skill("mine", blocks=False)
    source.write_bytes(save(source.read_text()))
    assert render_skill("mine", blocks=False) == clean


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (
            {"body": "{{ calibraton }}"},
            "line 5: Unknown placeholder 'calibraton'. Did you mean 'calibration'?",
        ),
        ({"body": "{% if blocs %}x{% endif %}"}, "Unknown placeholder 'blocs'"),
        ({"body": "{{ skill.colour }}"}, "has no attribute 'colour'"),
        ({"body": "{% if %}"}, "line 5"),
        ({"body": "{{ 1 / 0 }}"}, "division by zero"),
        ({"header": "description: " + "x" * 1025}, "1,025 characters, over the limit of 1,024"),
        ({"header": "license: MIT"}, "has no description"),
        ({"header": "description: x\nlicense: MIT\nlicense: BSD"}, "has 'license' twice"),
        ({"header": ""}, "has no frontmatter"),
        ({"header": 'description: "open'}, "not valid YAML"),
        ({"header": "name: other\ndescription: x"}, "'other' is not its folder's"),
        ({"name": "My_Skill"}, "hosts refuse the skill name 'My_Skill'"),
        ({"body": "It costs $5 a month."}, 'Claude Code would substitute $5 in "It costs $5 a month."'),
        ({"body": "Run !`date` first."}, "would substitute !`date`"),
        (
            {"body": r"It costs \$5."},
            "OpenCode, which loads skills from the same folder, would substitute $5",
        ),
    ],
)
def test_a_bad_template_stops_the_render_with_file_and_reason(gstack, home, arguments, reason):
    source = template(**arguments)
    done = gstack("render", "--host", "claude", "--out", home / "out", "--blocks", "off")
    assert done.status == 1
    assert str(source) in done.err
    assert reason in done.err
    assert done.err.count("\n") == 1
    assert not (home / "out").exists()


def test_substitution_is_judged_by_host():
    template("It costs $5, in {baseDir}.")
    assert "$5" in render_skill("mine", "kiro", blocks=False)
    with pytest.raises(GstackError, match=r"OpenClaw would substitute \{baseDir\}"):
        render_skill("mine", "openclaw", blocks=False)


def test_indented_frontmatter_and_a_lone_trigger_come_out_loadable():
    template(header="  description: Mine.\n  license: MIT\n  compatibility: any\n  triggers: go")
    assert fields(render_skill("mine", "gbrain", blocks=False)) == {
        "name": "mine",
        "description": "Mine.",
        "triggers": ["go"],
        "license": "MIT",
        "compatibility": "any",
    }
