"""What a save leaves in the real gbrain and its repository, by each route."""

import json
import subprocess
from dataclasses import replace

import pytest

from gstack import config
from gstack.brain.errors import Conflict
from gstack.brain.gbrain import repo_setting, transport
from gstack.page import Page
from test.conftest import git
from test.fakes import model
from test.fakes.fixtures import NAMES, PLAN, SLUG, VERIFIED, state_of

pytestmark = pytest.mark.periodic

ROUTES = ["pglite", "postgres", "pglite http", "postgres http"]
STUBS = ["entities/acme-freight", "entities/renee-example"]
PRIVATE_SLUG = "eng-reviews/salaries"
PRIVATE = "---\nvisibility: private\n---\nMine."
# gbrain commits each page that it writes to a repository whose hook has this line.
HARDENED = "#!/bin/sh\n# gbrain brain-durability post-commit hook (v0.42.44+)\n"


@pytest.fixture
def repo(home):
    folder = home / "brain-repo"
    git("init", "-q", folder)
    (folder / "eng-reviews").mkdir()
    (folder / "eng-reviews" / "auth.md").write_text("Written by hand, and not yet synced.")
    git("add", ".", cwd=folder)
    git("commit", "-q", "-m", "Start", cwd=folder)
    (folder / ".git" / "hooks").mkdir(exist_ok=True)
    (folder / ".git" / "hooks" / "post-commit").write_text(HARDENED)
    return folder


@pytest.fixture(params=ROUTES)
def attached(request, real, repo, monkeypatch):
    """The real gbrain, with one private page, and with `repo` as its `sync.repo_path`."""
    brain = real(request.param.split()[0])
    brain.put(PRIVATE_SLUG, PRIVATE)
    brain.run("config", "set", "sync.repo_path", str(repo))
    if request.param.endswith("http"):
        brain.serve_http(monkeypatch)
    return brain


def test_a_save_leaves_only_what_was_asked_for(attached, repo, save, project):
    project("shop")
    assert save(feature="auth")["slug"] == "eng-reviews/auth-shop"
    assert save(feature="salaries")["slug"] == "eng-reviews/salaries-shop"
    assert state_of(save(PLAN, *NAMES)) == VERIFIED
    attached.close()

    saved = {"eng-reviews/auth-shop", "eng-reviews/salaries-shop", SLUG, *STUBS}
    pages = attached.call("list_pages", include_deleted=True, limit=100)
    assert {page["slug"] for page in pages} == {*saved, PRIVATE_SLUG}
    assert attached.page(PRIVATE_SLUG)["text"] == "Mine."
    assert attached.call("get_versions", slug=SLUG) == []  # No blank page came first

    edges = [edge for page in pages for edge in attached.call("get_links", slug=page["slug"])]
    linked = {(edge["from_slug"], edge["to_slug"]) for edge in edges}
    assert linked == {(SLUG, stub) for stub in STUBS} | {(stub, SLUG) for stub in STUBS}
    assert {edge["link_type"] for edge in edges} == {"mentions"}

    files = {f"{slug}.md" for slug in saved}
    committed = git("log", "--name-only", "--format=", ":/Start..HEAD", cwd=repo).split()
    assert set(committed) == files
    assert git("status", "--porcelain", "--ignored", cwd=repo) == ""
    assert (repo / "eng-reviews" / "auth.md").read_text() == "Written by hand, and not yet synced."


def test_a_bet_leaves_the_repository_clean(attached, repo, gstack):
    config.put("brain_calibration_writeback", "on")
    flags = ("--json", "--timeout", 120)
    made = gstack("bets", "add", "Ships by June", "--skill", "retro", "--due", "2030-01-01", *flags).json
    assert made["writeback"] == "take"
    assert git("status", "--porcelain", cwd=repo) == ""
    for _ in range(2):
        assert gstack("bets", "resolve", made["id"], "correct", *flags).json["writeback"] == "take"
    assert git("status", "--porcelain", cwd=repo) == ""
    committed = git("show", f"HEAD:{made['slug']}.md", cwd=repo)
    assert "| Ships by June | bet |" in committed
    assert committed.count("The bet was made.") == 1
    assert committed.count("The bet was resolved as correct.") == 1
    attached.close()
    (take,) = attached.call("takes_list", page_slug=made["slug"])
    assert take["resolved_quality"] == "correct"


@pytest.mark.parametrize("attached", ["pglite"], indirect=True)
def test_a_plan_that_turns_private_is_named_nowhere(attached, repo, save, gstack):
    save(PLAN, *NAMES)
    save(f"{PLAN}\nAnd more.", *NAMES)
    save(f"---\nvisibility: private\n---\n{PLAN}", *NAMES)
    assert attached.call("get_links", slug=SLUG) == []
    assert attached.backlinks(SLUG) == []
    for stub in STUBS:
        assert attached.events(stub) == ["Named in a plan"]
        file = (repo / f"{stub}.md").read_text()
        assert file.count("— Named in a plan") == 1
        assert "rate-limits" not in file
        assert "— Named in a plan" not in gstack("get", stub, "--timeout", 120).out


def test_a_lost_edit_a_dropped_tag_and_a_file_that_is_not_written(attached, repo, connected):
    first = Page(SLUG, "Rate limits", ("api", "draft"), "First.", {"aliases": ["Throttling"]})
    with connected() as client:
        assert client.put(first, None).displaced == []
        seen = client.look(SLUG)[0]
    attached.put(SLUG, "---\ntitle: Rate limits\n---\nTheir text.")
    with connected() as client:
        receipt = client.put(Page(SLUG, "Rate limits", ("api",), "Second."), seen)
        assert [page.text for page in receipt.displaced] == ["Their text."]
        assert receipt.notes == []
        seen = client.look(SLUG)[0]
        assert seen.tags == ("api",)
        assert "draft" not in (repo / f"{SLUG}.md").read_text()
        assert client.named("Throttling") == []
        assert client.put(replace(seen, body="Third."), seen).displaced == []

        (repo / "notes").write_text("A file, where the folder should be.")
        (note,) = client.put(Page("notes/a", "A", body="x"), None).notes
    assert "did not write its file" in note


@pytest.mark.parametrize("engine", ["pglite", "postgres"])
def test_a_narrow_server_spares_a_private_page_without_a_write(real, save, project, monkeypatch, engine):
    project("shop")
    brain = real(engine)
    brain.put(PRIVATE_SLUG, PRIVATE)
    brain.serve_http(monkeypatch, surface="starter")
    assert save(feature="salaries")["slug"] == "eng-reviews/salaries-shop"
    brain.close()
    assert brain.page(PRIVATE_SLUG)["text"] == "Mine."
    assert brain.call("get_versions", slug="eng-reviews/salaries-shop") == []


@pytest.mark.parametrize("edit", ["title", "timeline"])
def test_an_edit_since_the_look_stops_the_put(real, repo, connected, edit):
    brain = real("postgres")
    brain.run("config", "set", "sync.repo_path", str(repo))
    brain.put(SLUG, "First.")
    with connected() as client:
        seen = client.look(SLUG)[0]
        if edit == "title":
            brain.put(SLUG, "---\ntitle: Theirs\n---\nFirst.")
        else:
            brain.call("add_timeline_entry", slug=SLUG, date="2026-05-01", summary="Shipped")
        with pytest.raises(Conflict):
            client.put(replace(seen, body="Second."), seen)


def test_an_agents_server_that_starts_beside_ours_waits_for_it(real, connected):
    brain = real()
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": transport.HANDSHAKE}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with connected() as client:
        client.check()
        with subprocess.Popen(["gbrain", "serve"], env=brain.environment(), **pipes) as agents:
            with pytest.raises(subprocess.TimeoutExpired):  # Beside a server's lock it would give up at once
                agents.wait(10)
            client.close()
            print(json.dumps(hello), file=agents.stdin, flush=True)
            assert json.loads(agents.stdout.readline())["result"]["serverInfo"]["name"] == "gbrain"


def test_a_long_repo_path_is_read_from_the_database_files(real, home):
    brain = real()
    folder = home / ("é" * 100)
    folder.mkdir()
    brain.run("config", "set", "sync.repo_path", str(folder))
    assert repo_setting.from_database_files(brain.data) == [str(folder)]


def test_the_stand_in_finds_the_pages_that_gbrain_finds(real, connected):
    pages = [
        Page("notes/buckets", "Buckets", body="Keep one token bucket for running jobs."),
        Page("notes/queue", "Queue", body="A token waits in the queue.", header={"aliases": ["Line Up"]}),
        Page("notes/chinese", "Chinese", body="公共接口的限流"),
        Page("notes/login", "Login", body="Access denied errors name no token."),
    ]
    queries = ["token bucket", "token zebra", "runs", "the", '"bucket token"', '"token bucket"', "line up"]
    queries += ["bucket OR queue", "token -queue", "how do we keep the jobs", "zebra", "?!"]
    queries += ["接口", "限流 公共", "设计限流"]
    real()
    stand_in = model.Model(model.fresh_state("old"), "default", remote=True)
    with connected() as client:
        for page in pages:
            client.put(page, None)
            stand_in.store(page.slug, page.markdown())
        for query in queries:
            found = {match.page.slug for match in client.search(query, 10, wanted=bool)}
            assert {row["slug"] for row in stand_in.op_search(query)} == found, query
