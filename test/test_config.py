import subprocess

import pytest
import yaml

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


LISTS = [
    "shared_projects: a/*, b",
    "shared_projects: [a/*, b]  # ours",
    "shared_projects: [\"a/*\", 'b']",
    'shared_projects: "a/*", "b"',
    'shared_projects: "a/*, b"',
    "shared_projects: “a/*”, ‘b’,",
    "shared_projects:\n  - a/*\n  - b",
    "shared_projects:\r\n- 'a/*'  # work\r\n\r\n# and\r\n- \"b\"",
    "shared_projects:  # ours\n\t-a/*\n\t-b",
    "shared_projects: [\n  a/*,\n  b,\n]",
    "shared_projects:\n  [a/*, b]",
    "shared_projects: a/*,\n  b",
    "shared_projects: |\n  a/*\n  b",
]


@pytest.mark.parametrize("text", LISTS)
def test_a_list_is_read_however_it_is_written(gstack, text):
    write(f"{text}\nbrain: off\n".encode())
    assert config.get_list("shared_projects") == ["a/*", "b"]
    assert config.get("brain") == "off"
    assert "a/*" in gstack("config", "list", "--json").json["shared_projects"]


@pytest.mark.parametrize("text", LISTS)
def test_set_replaces_the_whole_of_a_list(text):
    write(f"{text}\nbrain: off\n".encode())
    config.put("shared_projects", "c")
    assert yaml.load(config.path().read_text(), yaml.BaseLoader) == {"shared_projects": "c", "brain": "off"}


def test_an_item_may_hold_a_comma_or_a_colon():
    write(b"skill_dirs:\n  - 'a, b'\n  - git@example.com:acme/*\n")
    assert config.get_list("skill_dirs") == ["a, b", "git@example.com:acme/*"]


def test_no_project_is_shared_by_default():
    assert config.get_list("shared_projects") == []


@pytest.mark.parametrize("line", ["Brain: off", "BRAIN: Off", "brain = off", '"brain": “off”', "brain:off"])
def test_off_is_obeyed_in_any_spelling_of_its_key(save, line):
    write(line.encode())
    assert save()["status"] == "skipped"


@pytest.mark.parametrize("key", ["private-prefixes", "privatePrefixes", "Private prefixes"])
def test_private_prefixes_are_obeyed_in_any_spelling_of_their_key(key):
    write(f"{key}: hr/".encode())
    assert config.get_list("private_prefixes") == ["hr/"]


@pytest.mark.parametrize("key", ["brian", "brains", "gbrain", "private_prefix", "private_folders"])
def test_a_mistyped_guard_is_refused_with_its_line(gstack, save, key):
    save("Salaries rise.")
    write(f"telemetry: off\n{key}: off\n".encode())
    result = gstack("search", "salaries")
    assert result.status == 1
    assert f"line 2: '{key}' is no setting" in result.err


@pytest.mark.parametrize(
    "key", ["brain_trust_policy", "brain_trust_policy@locl", "brain_trust_policy@abc123"]
)
def test_a_shared_policy_that_names_no_brain_stops_saves(gstack, save, key):
    assert "names no brain" in gstack("config", "set", key, "shared").err
    write(f"telemetry: off\n{key}: shared\n".encode())
    result = save()
    assert result["status"] == "failed"
    assert f"line 2: '{key}' is no setting" in result["stderr"]
    assert f"line 2: '{key}' is no setting" in gstack("doctor").out
    write(f"{key}: unset\nbrain_trust_policy@0123abcd: shared\n".encode())
    assert save()["status"] == "verified"


@pytest.mark.parametrize(
    "address",
    [
        "https://me:{}@example.com/mcp",
        "me:{}@example.com/mcp",
        "https://me:{}/?x@example.com/mcp",
        "https://example.com/mcp?token={}",
        "https://example.com/mcp?token=a@{}",
        "https://example.com/{}/mcp",
    ],
)
def test_no_output_holds_a_password(gstack, address):
    secret = "k7Qz" * 7
    address = address.format(secret)
    for arguments in (
        ("set", "brain_url", address),
        ("get", "brain_url"),
        ("get", "brain_url", "--json"),
        ("list",),
        ("set", "brain", address),
        ("set", "brain_url", "=", address),
        ("get", address),
    ):
        result = gstack("config", *arguments)
        assert secret not in result.out + result.err, arguments
    assert config.get("brain_url") == address


def gstack_config(*arguments):
    return subprocess.run(["gstack-config", *arguments], capture_output=True, text=True)


def test_the_typescript_gstacks_keys_have_its_defaults(gstack, home):
    assert gstack("config", "get", "proactive").out == "true\n"
    assert gstack("config", "get", "workspace_root").out == f"{home}/conductor/workspaces\n"
    assert gstack("config", "has", "proactive").status == 1


@pytest.mark.parametrize("key", ["telemetry", "user_slug_at_0a1b2c3d", "a_later_key"])
def test_the_typescript_gstacks_keys_pass_through(gstack, key):
    assert gstack_config("set", key, "it's mine").returncode == 0
    assert config.path().read_text() == f"{key}: it's mine\n"
    assert gstack("config", "get", key).out == "it's mine\n"
    assert gstack("config", "has", key).status == 0
    assert gstack("config", "list", "--json").json[key] == "it's mine"


@pytest.mark.parametrize(("typed", "meant"), [("brian", "brain"), ("shared_project", "shared_projects")])
def test_a_typo_of_our_key_does_not_pass_through(typed, meant):
    assert f"Did you mean '{meant}'?" in gstack_config("set", typed, "off").stderr
    assert not config.path().exists()
