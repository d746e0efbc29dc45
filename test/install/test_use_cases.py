"""Setup, uninstall and render can be called without the command line."""

from gstack import config
from gstack.api.render import render
from gstack.api.setup import BrainKind, setup
from gstack.install.changes import Status
from gstack.install.placement import Request
from gstack.install.uninstaller import uninstall
from test.install.helpers import SKILLS, names


def statuses(report):
    return {change.status for _, planned in report.sites for change in planned}


def test_setup_and_uninstall(home):
    result = setup(Request(hosts=("claude",)), brain="builtin")
    assert result.brain.kind is BrainKind.BUILTIN
    assert config.get("brain") == "builtin"
    assert statuses(result.report) == {Status.INSTALLED}
    assert statuses(uninstall(Request())) == {Status.REMOVED}


def test_render(home):
    assert "office-hours/SKILL.md" in render("claude", home / "out").stale
    assert names(home / "out") == SKILLS
    assert render("claude", home / "out", check=True).stale == []


def test_defaults_are_listed_whatever_is_set(gstack):
    gstack("config", "set", "keep_plans", "off")
    lines = gstack("config", "defaults").out.splitlines()
    assert "keep_plans: brain" in lines
    assert "telemetry: off" in lines
