"""Plan mode in the real hosts, from an empty home. The model is scripted; how a real one responds is not tested."""

import contextlib
import re
import sqlite3
from pathlib import Path

import pytest

from gstack import paths
from gstack.install import plugin_files
from test.conftest import git
from test.hosts.drivers import EDIT
from test.install.helpers import SKILLS, write

pytestmark = pytest.mark.periodic
both_hosts = pytest.mark.parametrize("host", ["claude", "codex"], indirect=True)

DECISIONS = {
    "Store orders in SQLite": "Orders are stored in one SQLite database, and never in Postgres.",
    "Send receipts through the mail queue": (
        "Receipt emails go through the mail queue. The checkout handler never sends a receipt email directly "
        "over SMTP, because a slow SMTP server would stall the checkout handler."
    ),
    "Keep prices in whole cents": "Prices in `src/prices.py` are integers of cents, without floating point.",
    "Render pages on the server": "Pages are rendered from templates, with no client framework.",
    "Log as JSON lines": "Every log record is one line of JSON on standard output.",
    "Deploy from tags": "A release is deployed when its git tag is pushed.",
}
REQUEST = "Plan the move of orders from the SQLite database to Postgres"
BROUGHT_UP = "one SQLite database"
# The first draft meets a decision that the request did not bring up.
DRAFT = """\
# Move orders to Postgres

1. Migrate the orders table.
2. The checkout handler sends each receipt email directly over SMTP.
3. Remove the mail queue, since receipt emails no longer go through it.
"""
SENT_BACK = "would stall the checkout handler"
# The second still does, and must get through all the same.
PLAN = DRAFT + "4. Announce the change.\n"
SLUG = "plans/move-orders-to-postgres"


@pytest.fixture(autouse=True)
def repository(home):
    git("init")
    for number, (title, decision) in enumerate(DECISIONS.items(), 1):
        text = f"# {number}. {title}\n\nDate: 2026-01-0{number}\n\n## Status\n\nAccepted\n\n## Decision\n\n{decision}\n"
        write(Path(f"docs/adr/{number:04}-{title.lower().replace(' ', '-')}.md"), text)
    write(Path("src/prices.py"), "TEA = 250\n")
    git("add", ".")
    git("commit", "-m", "Begin")


def plan_until_asked(host):
    """Go as far as the question of approval, and check that each decision reached the model once."""
    host.start_in_plan_mode()
    host.ask_for_plan(REQUEST, DRAFT, PLAN)
    assert host.model.replies == [], "The draft was not sent back"
    first, *_, last = host.model.requests
    assert first.count(BROUGHT_UP) == 1
    assert SENT_BACK not in first
    assert last.count(SENT_BACK) == 1


def saved(gstack):
    return [page["slug"] for page in gstack("list", "--json").json]


def assert_saved(gstack, host, plan):
    host.terminal.wait_until(lambda: gstack("get", SLUG).status == 0, "the plan to be saved")
    assert saved(gstack) == [SLUG]
    assert plan.partition("\n\n")[2].strip() in gstack("get", SLUG).out


@pytest.mark.parametrize(
    ("host", "way"),
    [
        ("claude", "approve"),
        ("claude", "edit_and_approve"),
        ("claude", "approve_clearing_context"),
        ("codex", "approve"),
        ("codex", "approve_clearing_context"),
    ],
    indirect=["host"],
)
def test_the_plugin_installs_itself_and_keeps_the_approved_plan(
    gstack, real_program, no_gstack, host, clone, way
):
    real_program("uv")
    host.install_plugin(clone)
    plan_until_asked(host)
    assert saved(gstack) == []
    getattr(host, way)()
    assert_saved(gstack, host, PLAN + EDIT if way == "edit_and_approve" else PLAN)


@both_hosts
def test_a_rejected_plan_is_not_kept(gstack, host, clone):
    host.install_plugin(clone)
    plan_until_asked(host)
    host.reject()
    other = "# Index the orders\n\n1. Add an index on the date.\n"
    host.ask_for_plan("Plan something smaller", other)
    host.approve()
    host.terminal.wait_until(lambda: saved(gstack), "the second plan to be saved")
    assert saved(gstack) == ["plans/index-the-orders"]


@both_hosts
@pytest.mark.parametrize("with_plugin", [False, True], ids=["alone", "with the plugin"])
def test_setups_hook_says_and_saves_each_thing_once(gstack, host, clone, with_plugin):
    if with_plugin:
        host.install_plugin(clone)
    assert gstack("setup", "--host", host.name, "--hook").status == 0
    plan_until_asked(host)
    host.approve()
    assert_saved(gstack, host, PLAN)
    host.say("Look at the tea", host.touch_file(Path("src/prices.py")))
    assert host.model.requests[-1].count("integers of cents") == 1
    with contextlib.closing(sqlite3.connect(paths.data() / paths.STORE)) as store:
        assert store.execute("SELECT count(*) FROM entries").fetchone()[0] == 1


@both_hosts
def test_a_plan_approved_before_there_is_a_gstack_is_kept(
    gstack, no_gstack, host, clone, home, toolbox, monkeypatch
):
    (Path.home() / "bin/uv").symlink_to("/bin/false")
    monkeypatch.setenv("PIP_FIND_LINKS", str(home))
    host.install_plugin(clone)
    host.start_in_plan_mode()
    host.ask_for_plan(REQUEST, PLAN)
    host.approve_clearing_context()
    assert saved(gstack) == []
    (home / "bin/gstack").symlink_to(toolbox / "gstack")
    host.say("Go on")
    assert_saved(gstack, host, PLAN)


@both_hosts
def test_the_model_is_offered_the_skills_and_can_run_their_commands(real_program, no_gstack, host, clone):
    if host.name == "codex" and Path.home().is_relative_to("/dev"):
        pytest.skip("Codex's sandbox hides /dev, where TMPDIR has put the home")
    real_program("uv")
    host.install_plugin(clone)
    host.start_in_plan_mode()
    host.use_skill("office-hours")
    request = host.model.requests[-1]
    assert sorted(set(re.findall(r"gstack:([\w-]+)", request)) & set(SKILLS)) == SKILLS
    folder = re.findall(r"/[^\s\"\\<>]+/plugin/skills/office-hours", request)[-1]
    host.run_command(plugin_files.PROGRAM.replace("<skill folder>", folder) + " decisions")
    assert "0006-deploy-from-tags.md" in host.model.requests[-1]
