"""What a conversation's start costs, and when uninstall clears the hooks' cache."""

from gstack.hooks import background, notes
from test.install.helpers import write


def test_nothing_is_started_while_nothing_has_changed(claude, gstack, monkeypatch):
    gstack("setup", "--host", "claude")
    claude.send("session-start")
    started = []
    monkeypatch.setattr(background, "start", started.append)
    claude.send("session-start")
    assert started == []


def test_the_cache_goes_with_the_last_hook(claude, gstack):
    gstack("setup", "--host", "claude", "--host", "codex", "--hook")
    claude.send("session-start")
    gstack("uninstall", "--host", "codex")
    gstack("uninstall", "--dry-run")
    assert notes.folder().is_dir()
    gstack("uninstall", "--hook")
    assert not notes.folder().exists()


def test_the_cache_stays_for_the_plugin(claude, gstack, home):
    write(home / ".claude/settings.json", '{"enabledPlugins": {"gstack@gstack-planning": true}}')
    claude.send("session-start")
    gstack("uninstall")
    assert notes.folder().is_dir()
