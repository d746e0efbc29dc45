import subprocess

import pytest

from gstack import config, paths


def write(data):
    (paths.make_settings() / "config.yaml").write_bytes(data)


def test_set_keeps_comments_unknown_keys_and_line_ends():
    write(b"# caf\xe9\r\ntelemetry: off\r\nbrain: auto  # mine\r\nproactive: true")
    subprocess.run(["gstack-config", "set", "brain", "off"], check=True, capture_output=True)
    config.put("plans_dir", "my plans")
    kept = b"# caf\xe9\r\ntelemetry: off\r\nbrain: off  # mine\r\nproactive: true\r\nplans_dir: my plans\r\n"
    assert config.path().read_bytes() == kept


@pytest.mark.parametrize(
    "value", ["a # b", 'it\'s "x"', "a: b", "[x]", "C:\\plans\\", " x ", "計画", "", "#"]
)
def test_any_line_comes_back(value):
    config.put("brain_url", value)
    assert config.get("brain_url") == value


@pytest.mark.parametrize(
    "line",
    ["\ufeffbrain: off", "brain: 'off'", "brain : OFF # no", "brain: auto\nbrain: off", "  brain: off"],
)
def test_off_is_off_however_it_is_written(line):
    write(line.encode())
    assert config.get("brain") == "off"


def test_a_setting_that_cannot_be_understood_saves_nothing(save):
    for data in (b"brain: of\n", "brain: off\n".encode("utf-16")):
        write(data)
        assert save()["status"] == "failed"


def test_mistakes_suggest_the_nearest(gstack):
    assert "Did you mean 'plans_dir'?" in gstack("config", "set", "plan_dir", "x").err
    assert "Did you mean 'builtin'?" in gstack("config", "set", "brain", "built-in").err
    assert gstack("config", "set", "plans_dir", "a\nbrain: off").status == 2
    assert not config.path().exists()
