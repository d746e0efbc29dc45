"""The shipped skills, as every host gets them."""

import re
import shlex

import pytest
import skills_ref
import yaml

from gstack import catalog, config, frontmatter
from gstack.render import templates
from gstack.render.hosts import HOSTS
from test.render.own import render_skill

WEIGHTS = {
    "office-hours": "0.9",
    "plan-ceo-review": "0.8",
    "plan-eng-review": "0.7",
    "plan-devex-review": "0.6",
    "plan-design-review": "0.5",
}
SKILLS = [*WEIGHTS, "autoplan"]
LONG_PATH = "/Users/someone/.local/share/uv/tools/gstack-planning/bin/gstack"
BYTES_A_TOKEN = 4
BLOCK = re.compile(r"^## (?:Brain Context Load|Save Results to Brain)\n.*?(?=^## )", re.S | re.M)


@pytest.mark.parametrize("host", HOSTS)
def test_every_host_gets_small_valid_skills(gstack, home, host):
    assert gstack("render", "--host", host, "--out", home / "out", "--blocks", "on").status == 0
    folders = sorted((home / "out").iterdir())
    assert [folder.name for folder in folders] == sorted(SKILLS)
    for folder in folders:
        text = (folder / "SKILL.md").read_text()
        assert len(text.encode()) <= 12_000
        assert not re.search(r"\$\d|\$ARGUMENTS|!`|\{\{|\{%|\0|\n\n\n", text)
        linked = set(re.findall(r"\]\((references/[^)]+)\)", text))
        assert linked == {f"references/{path.name}" for path in (folder / "references").iterdir()}
        if host == "gbrain":
            assert len(yaml.safe_load(frontmatter.split(text)[0])["triggers"]) == 4
        else:
            assert skills_ref.validate(folder) == []


@pytest.mark.parametrize("skill", SKILLS)
def test_a_skill_stays_small_with_a_prefix_and_the_programs_full_path(skill):
    names = {name: f"planning-{name}" for name in SKILLS}
    for host in HOSTS.values():
        text = templates.render_text(catalog.find(skill), templates.Target(host, True, LONG_PATH, names))
        assert len(text.encode()) < 12_000


@pytest.mark.parametrize("skill", SKILLS)
def test_blocks_are_small_when_on_and_leave_nothing_when_off(skill):
    on, off = (render_skill(skill, "claude", blocks=blocks) for blocks in (True, False))
    assert len(BLOCK.findall(on)) == 2
    assert BLOCK.sub("", on) == off
    assert "brain" not in off.lower()
    blocks = "".join(BLOCK.findall(render_skill(skill, blocks=True, program=LONG_PATH)))
    assert len(blocks.encode()) < 200 * BYTES_A_TOKEN


@pytest.mark.parametrize("skill", SKILLS)
def test_recorded_decisions_are_checked_without_a_brain(skill):
    text = render_skill(skill, blocks=False)
    (block,) = re.findall(r"^## Recorded Decisions\n.*?(?=^## )", text, re.S | re.M)
    assert re.findall(r"`(gstack [^`]+)`", block) == ["gstack check '<file>'", "gstack decisions"]
    assert len(block.encode()) < 130 * BYTES_A_TOKEN


@pytest.mark.parametrize(("skill", "weight"), WEIGHTS.items())
def test_each_step_is_one_plain_command(skill, weight):
    spans = re.findall(r"`(gstack [^`]+)`", render_skill(skill, blocks=True))
    assert [" ".join(shlex.split(span)) for span in spans] == [
        "gstack config get plans_dir",
        "gstack check <file>",
        "gstack decisions",
        f"gstack context <keywords> --skill {skill} --feature <feature>",
        f"gstack save <file> --skill {skill} --feature <feature>"
        " --person <person> --org <org> --related <slug>",
        f"gstack bets add <claim> --skill {skill} --feature <feature> --due <YYYY-MM-DD> --weight {weight}",
    ]
    assert spans[-1] in render_skill(skill, blocks=False).partition("## Calibration\n")[2]


@pytest.mark.parametrize("skill", WEIGHTS)
def test_a_deliverable_opens_with_its_summary_and_ends_with_its_predictions(skill):
    (shape,) = re.findall(r"^```markdown\n(.*?)^```", render_skill(skill, blocks=False), re.S | re.M)
    sections = re.findall(r"^## (.+)\n<.+>$", shape, re.M)
    assert len(sections) == shape.count("## ")
    assert sections[0] == "Summary"
    assert sections[-2:] == ["Open points", "Predictions"]


def test_the_clearing_review_names_only_verdicts_that_the_others_give():
    texts = {skill: render_skill(skill, blocks=False) for skill in WEIGHTS}
    named = re.search(r"If an earlier verdict was (.+?), and its status", texts.pop("plan-eng-review"))[1]
    given = " | ".join(re.search(r"- Verdict: <(.+?)>", text)[1] for text in texts.values())
    assert set(re.findall(r"\*\*(.+?)\*\*", named)) < set(given.split(" | "))


def test_skills_hand_over_only_to_skills_that_exist():
    for skill in catalog.shipped():
        named = set(re.findall(r"`\$([\w-]+)`", render_skill(skill, "codex", blocks=False)))
        assert named
        assert named <= set(WEIGHTS) - {skill}


def test_triggers_are_unique_across_the_pack():
    headers = [frontmatter.split(render_skill(skill, "gbrain", blocks=True))[0] for skill in SKILLS]
    triggers = [trigger for header in headers for trigger in yaml.safe_load(header)["triggers"]]
    assert len(set(triggers)) == len(triggers)


def test_hosts_get_their_own_question_tool():
    assert "`AskUserQuestion`" in render_skill("office-hours", "claude", blocks=False)
    assert "AskUserQuestion" not in render_skill("office-hours", "codex", blocks=False)


def test_the_plans_folder_to_fall_back_on_follows_the_setting_and_stays_text():
    assert "`docs/plans/`" in render_skill("office-hours", blocks=False)
    config.put("plans_dir", "notes/{{ 1 + 1 }}/")
    assert "`notes/{{ 1 + 1 }}/`" in render_skill("office-hours", blocks=False)
