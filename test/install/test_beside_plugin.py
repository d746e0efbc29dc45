"""Setup, doctor and uninstall, where a host has the plugin. The settings are as the real hosts write them."""

import json

import pytest

from gstack.install import health, plugin
from test.conftest import git
from test.install.helpers import write

ENABLED = {
    "claude": (".claude/settings.json", json.dumps({"enabledPlugins": {plugin.ID: True}})),
    "codex": (".codex/config.toml", f'[plugins."{plugin.ID}"]\nenabled = true\n'),
}


@pytest.fixture(params=ENABLED)
def host(request, home):
    name, text = ENABLED[request.param]
    write(home / name, text)
    return request.param


def problems():
    return [found for found in health.check(False) if not found.ok]


def test_the_plugin_alone_is_a_healthy_install(host):
    assert [found.detail for found in health.check(False)] == ["The plugin is on."]


def test_doubled_skills_are_found_and_the_fix_works(gstack, host):
    assert "lists each skill twice" in gstack("setup", "--host", host, "--hook").out
    assert "makes setup's hook needless" in gstack("doctor").out
    (problem,) = problems()
    assert gstack(*problem.fix.split()[1:]).status == 0
    assert [found.detail for found in health.check(False)] == ["The plugin is on."]


def test_skills_that_another_host_needs_are_not_the_ones_to_go(gstack, home):
    write(home / ENABLED["codex"][0], ENABLED["codex"][1])
    gstack("setup", "--host", "generic")
    (problem,) = problems()
    assert problem.fix.startswith("codex plugin remove")


def test_uninstall_says_that_the_plugin_stays(gstack, host):
    assert f"{host} plugin " in gstack("uninstall").out
    assert "plugin" not in gstack("uninstall", "--host", "cursor").out


def test_uninstall_names_what_a_removed_plugin_left(gstack):
    plugin.folders().installs.mkdir(parents=True)
    assert "rm -r ~/.gstack/cache/plugin" in gstack("uninstall").out


def test_a_repository_can_turn_the_plugin_off(home):
    git("init")
    write(home / ENABLED["claude"][0], ENABLED["claude"][1])
    write(home / "project/.claude/settings.local.json", json.dumps({"enabledPlugins": {plugin.ID: False}}))
    assert plugin.enabled_in() == []


@pytest.mark.parametrize("text", ["", "[", "[]", '{"enabledPlugins": null}', "plugins = 1", "\0"])
def test_settings_that_cannot_be_read_count_as_no_plugin(home, text):
    for name, _ in ENABLED.values():
        write(home / name, text)
    assert plugin.enabled_in() == []
