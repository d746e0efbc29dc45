"""Adding and removing the hook changes no byte of the user's."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gstack.install import events, hooks
from gstack.install.sites import HookSite, Scope
from test.install.helpers import write

FILES = [
    b"",
    b"\n",
    b"{}",
    b"{ }\n",
    b"{\n}\n\n",
    b'{"hooks":{}}',
    b'{ "hooks" : { "Stop" : [ ], "stop": [\n] } }',
    b'{\n\t"allow": ["a", "b"],\n\n\t"n": 1.10, "big": 1e400,\n\t"s": "caf\\u00e9 \\/ ]}"\n}',
    b'{"hooks": 1, "hooks": {"enabled": true, "Stop": [{"hooks": []}]}}',
    b'\xef\xbb\xbf{\r\n    "a": "caf\xc3\xa9"\r\n}\r\n',
    b'{"a": "caf\xe9"}',
    '\ufeff{\n  "a": 1\n}\n'.encode("utf-16-le"),
    '\ufeff{\n  "a": 1\n}\n'.encode("utf-16-be"),
]


def is_subsequence(part, whole):
    remaining = iter(whole)
    return all(byte in remaining for byte in part)


@pytest.mark.parametrize("data", FILES)
@pytest.mark.parametrize(
    ("host", "name"), [("claude", ".claude/settings.json"), ("cursor", ".cursor/hooks.json")]
)
def test_the_file_only_gains_our_entry_and_comes_back_as_it_was(gstack, home, host, name, data):
    file = write(home / name, "")
    file.write_bytes(data)
    assert gstack("setup", "--host", host, "--skill", "office-hours", "--hook").status == 0
    added = file.read_bytes()
    assert f"gstack hook --host {host}" in str(json.loads(added.replace(b'\xe9"', b'"'))["hooks"])
    assert is_subsequence(data, added)
    gstack("uninstall")
    assert file.read_bytes() == data


VALUES = st.recursive(
    st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)
GROUPS = st.lists(st.just({"hooks": [{"command": "say done"}]}), max_size=2)
HOOKS = st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "Other"]), GROUPS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    document=st.fixed_dictionaries({}, optional={"before": VALUES, "hooks": HOOKS, "after": VALUES}),
    indent=st.sampled_from([None, 0, 2, "\t"]),
    comma=st.sampled_from([",", " , ", "\n,"]),
)
def test_any_layout_comes_back_as_it_was(home, document, indent, comma):
    text = json.dumps(document, indent=indent, separators=(comma, ": "))
    file = write(home / "settings.json", text)
    added = hooks.add(HookSite(file, "claude", Scope.USER, None), "gstack")
    hooks.apply(added)
    assert sorted(command.event for command in hooks.commands(added.site)) == sorted(
        events.PLAN_MODE["claude"]
    )
    hooks.apply(hooks.remove(added.site))
    assert file.read_text() == text


def test_our_entry_is_laid_out_like_the_rest(gstack, home):
    file = write(home / ".claude/settings.json", json.dumps({"model": "x"}, indent=4))
    gstack("setup", "--host", "claude", "--hook")
    assert file.read_text() == json.dumps(json.loads(file.read_text()), indent=4)
