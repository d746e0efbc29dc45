"""Which gstack the plugin's hooks run, and how they come by one. `Plugin.send` checks every exit status."""

import json
import os
import shutil
import signal
import time

import pytest

from gstack.install.plugin import folders
from test.install.helpers import fake_program, write
from test.plugin.helpers import GSTACK, have_gstack, have_installer, noted, payload, script


def is_own(program):
    return program.startswith(str(folders().installs))


def make_older(path, minutes):
    then = time.time() - minutes * 60
    os.utime(path, (then, then), follow_symlinks=False)


@pytest.mark.parametrize("version", [None, "99.0.0"])
def test_a_gstack_of_ours_is_used_and_nothing_is_installed(plugin, version):
    have_installer("uv")
    program = have_gstack(version) if version else have_gstack()
    assert plugin.start() == str(program)
    assert plugin.prompt() == str(program)
    assert noted("events") == [payload("claude-session-start"), payload("claude-user-prompt-plan")]
    assert noted("installs") == []


def test_ours_is_found_behind_another_program_of_that_name_and_off_the_path(plugin, home):
    (home / ".local/bin").mkdir(parents=True)
    program = have_gstack().rename(home / ".local/bin/gstack")
    fake_program("gstack")
    assert plugin.start() == str(program)


@pytest.mark.parametrize(
    "text", ["", "# from gstack.__main__ import main", "from gstack.__main__ import main"]
)
def test_another_program_of_that_name_is_never_run(plugin, home, text):
    have_installer("uv")
    fake_program("gstack", f': >"$HOME/ran"\n{text}')
    (home / "lib/python3.11/site-packages/gstack-1.1.0.dist-info").mkdir(parents=True)
    assert is_own(plugin.start())
    assert not (home / "ran").exists()


def test_a_relative_folder_on_the_path_is_passed_over(plugin, home, monkeypatch):
    have_installer("uv")
    have_gstack().rename(home / "project/gstack")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:.:")
    assert is_own(plugin.start())


def test_an_earlier_version_is_passed_over(plugin):
    have_installer("uv")
    have_gstack("0.0.99")
    assert is_own(plugin.start())


def test_one_that_lacks_plan_mode_is_passed_over(plugin):
    have_installer("uv")
    have_gstack(text=GSTACK.replace("event=$(cat)", "exit 2"))
    assert is_own(plugin.start())


@pytest.mark.parametrize("fate", ["removed", "downgraded"])
def test_a_program_that_stops_working_is_replaced(plugin, fate):
    have_installer("uv")
    program = have_gstack()
    plugin.start()
    if fate == "removed":
        program.unlink()
    else:
        script(program, GSTACK.replace("event=$(cat)", "exit 2"))
    assert plugin.prompt() == ""
    plugin.wait_for_installers()
    assert is_own(plugin.prompt())


def test_the_usual_event_starts_nothing_but_cat_and_gstack(plugin, home):
    program = have_gstack()
    plugin.start()
    for tool in (home / "bin").iterdir():
        if tool.name not in ("sh", "cat", "gstack"):
            tool.unlink()
            fake_program(tool.name, f'echo {tool.name} >>"$HOME/tools"')
    assert plugin.fire("claude-post-read") == str(program)
    assert noted("tools") == []


def test_uv_installs_the_plugins_own_folder_before_the_first_prompt(plugin):
    have_installer("uv")
    assert is_own(plugin.start())
    (install,) = noted("installs")
    assert install.endswith(f" . in {plugin.root}")
    assert "gstack" not in install.split()


def test_pip_installs_in_the_background_and_only_once(plugin):
    have_installer("python3")
    plugin.hold_install()
    assert plugin.start() == ""
    plugin.wait_until_installing()
    assert plugin.prompt() == ""
    plugin.let_install_finish()
    plugin.wait_for_installers()
    assert is_own(plugin.prompt())
    (install,) = noted("installs")
    assert install.endswith(f"pip install --no-input . in {plugin.root}")


def test_pip_takes_over_where_uv_fails(plugin):
    have_installer("python3")
    fake_program("uv", "exit 2")
    assert is_own(plugin.start())


def test_a_slow_uv_is_not_waited_out(plugin):
    have_installer("uv")
    hook = plugin.root / "plugin/hook.sh"
    hook.write_text(hook.read_text().replace("WAIT_SECONDS=15", "WAIT_SECONDS=1"))
    plugin.hold_install()
    assert plugin.start() == ""


def test_conversations_that_start_together_share_one_install(plugin):
    have_installer("uv")
    plugin.hold_install()
    starts = [plugin.spawn("SessionStart") for _ in range(4)]
    for start in starts:
        start.stdin.write(payload("claude-session-start").encode())
        start.stdin.close()
    plugin.wait_until_installing()
    plugin.let_install_finish()
    for start in starts:
        assert is_own(start.stdout.read().decode())
        assert start.wait() == 0
    assert len(noted("installs")) == 1


def test_an_interrupted_install_is_begun_again_and_its_remains_go(plugin):
    have_installer("python3")
    plugin.hold_install()
    plugin.start()
    plugin.wait_until_installing()
    (claim,) = folders().installs.glob("*.claim")
    (remains,) = folders().installs.glob("*.build-*")
    os.killpg(os.getpgid(int(claim.readlink().name)), signal.SIGKILL)
    plugin.wait_for_installers()
    make_older(claim, 31)  # In a container, nobody may reap the dead process
    plugin.prompt()
    plugin.wait_until_installing(2)
    assert not remains.exists()
    plugin.let_install_finish()
    plugin.wait_for_installers()
    assert is_own(plugin.prompt())


def test_after_an_update_the_old_install_serves_until_the_new_one_is_ready(plugin):
    have_installer("python3")
    plugin.start()
    plugin.wait_for_installers()
    old = plugin.prompt()
    write(plugin.root / "gstack/source", "updated")
    plugin.hold_install()
    assert plugin.start() == old
    assert plugin.prompt() == old
    plugin.let_install_finish()
    plugin.wait_for_installers()
    assert is_own(plugin.prompt())
    assert plugin.prompt() != old


def test_compiled_files_are_no_update(plugin):
    have_installer("uv")
    first = plugin.start()
    write(plugin.root / "gstack/__pycache__/source.pyc", "compiled")
    assert plugin.start() == first


def test_an_install_that_went_unused_for_a_month_is_removed_by_the_next(plugin):
    have_installer("uv")
    programs = []
    for release in range(3):
        write(plugin.root / "gstack/source", f"release {release}")
        programs.append(plugin.start())
        plugin.wait_for_installers()
        if release == 1:
            make_older(os.path.realpath(programs[0].removesuffix("/bin/gstack")), 32 * 24 * 60)
    assert [os.path.lexists(program.removesuffix("/bin/gstack")) for program in programs] == [
        False,
        True,
        True,
    ]


def test_an_install_whose_python_has_gone_is_made_again(plugin):
    have_installer("uv")
    program = plugin.start()
    plugin.wait_for_installers()
    next(folders().installs.glob("*.build-*/bin/python")).unlink()
    assert plugin.start() == program
    assert len(noted("installs")) == 2


def test_a_failed_install_is_told_once_and_not_tried_at_every_event(plugin, home):
    have_installer("uv")
    (home / "offline").touch()
    message = json.loads(plugin.start())["systemMessage"]
    (log,) = folders().installs.glob("*.log")
    assert str(log) in message
    assert "No route to the index" in log.read_text()
    assert plugin.prompt() == ""
    assert plugin.start() == ""
    plugin.wait_for_installers()
    assert len(noted("installs")) == 1


def test_a_failed_install_is_tried_again_when_a_later_conversation_starts(plugin, home):
    have_installer("uv")
    (home / "offline").touch()
    plugin.start()
    (home / "offline").unlink()
    make_older(next(folders().installs.glob("*.failed")), 11)
    plugin.prompt()
    plugin.wait_for_installers()
    assert len(noted("installs")) == 1
    plugin.start()
    plugin.wait_for_installers()
    assert is_own(plugin.prompt())


@pytest.mark.parametrize("python", ["missing", "too old"])
def test_without_python_it_says_what_is_needed(plugin, python):
    if python == "too old":
        fake_program("python3", "exit 1")
    said = plugin.start()
    plugin.wait_for_installers()
    assert "Python 3.11" in json.loads(said or plugin.prompt())["systemMessage"]


@pytest.mark.parametrize("has_program", [True, False])
@pytest.mark.parametrize(
    "data", [b"", b"{", b"\xff\0\n", b'{"prompt":"$(: >ran)`: >ran`"}', b"x" * 3_000_000], ids=len
)
def test_bad_input_stops_nothing(plugin, home, data, has_program):
    if has_program:
        have_gstack()
    for event_name in ("SessionStart", "UserPromptSubmit"):
        plugin.send(event_name, data)
    assert not (home / "project/ran").exists()


def test_nowhere_to_write_stops_nothing(plugin, home):
    have_installer("uv")
    write(home / ".gstack", "a file")
    write(plugin.data, "a file")
    assert plugin.start() == ""
    assert plugin.prompt() == ""
    assert plugin.fire("claude-stop") == ""


def test_a_plugin_whose_files_have_gone_stops_nothing(plugin):
    (plugin.root / "plugin/common.sh").unlink()
    assert plugin.prompt() == ""


@pytest.mark.parametrize("variable", [None, "XDG_CACHE_HOME"])
def test_the_data_folder_holds_nothing_that_would_be_missed(plugin, home, monkeypatch, variable):
    monkeypatch.delenv("GSTACK_HOME")
    if variable:
        monkeypatch.setenv(variable, str(home / "elsewhere"))
    have_installer("uv")
    assert is_own(plugin.start())
    assert [path.name for path in plugin.data.iterdir()] == ["program"]
    plugin.wait_for_installers()
    shutil.rmtree(plugin.data)
    assert is_own(plugin.prompt())
