import shutil

import pytest

from test.conftest import USER_PATH
from test.plugin.helpers import Plugin

# All that the plugin's scripts may use. There is no Python, uv or gstack among them.
TOOLS = "sh cat cksum date dirname find git grep ln mkdir mv nice nohup readlink rm sed sleep sort tail touch"


@pytest.fixture
def plugin(home, monkeypatch, tmp_path):
    """A copy of the plugin on a machine that has nothing but the usual tools."""
    for name in [*TOOLS.split(), "chmod", "cp"]:  # The last two for the stand-ins
        (home / "bin" / name).symlink_to(shutil.which(name, path=USER_PATH))
    monkeypatch.setenv("PATH", str(home / "bin"))
    plugin = Plugin(tmp_path / "the user's plugins/gstack", tmp_path / "plugin data")
    yield plugin
    plugin.let_install_finish()
    plugin.wait_for_installers()
