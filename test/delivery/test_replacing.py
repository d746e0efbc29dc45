"""Which page a save or an import replaces, and what it takes from the one before."""

import contextlib
import time
from pathlib import Path

import pytest

from gstack import config
from gstack.brain.builtin import Builtin as BuiltinBrain
from gstack.brain.protocol import Receipt
from gstack.page import Page
from test.conftest import git
from test.fakes.brains import Builtin
from test.fakes.fixtures import NAMES, PLAN, SLUG

AUTH = "eng-reviews/auth"


@pytest.fixture
def save_file(gstack, project):
    project("shop")

    def run(path, text=None, *flags):
        if text is not None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(text)
        return gstack("save", path, "--skill", "plan-eng-review", "--feature", "Auth", "--json", *flags).json

    return run


def commit():
    git("add", "-A")
    git("commit", "-qm", "Change")


def test_living_files_never_share_a_page(brain, save_file, save):
    folders = ("web", "api", "cli", "app", "ops")
    slugs = [save_file(f"{folder}/auth.md", f"For {folder}.")["slug"] for folder in folders]
    assert save("From a pipe.", feature="Auth")["slug"] not in slugs
    assert save_file("api/auth.md", "For api, revised.")["slug"] == slugs[1]
    texts = [brain.page(slug)["text"] for slug in slugs]
    assert texts == ["For web.", "For api, revised.", "For cli.", "For app.", "For ops."]


def test_a_waiting_save_is_not_superseded_by_another_file(fake, save_file, gstack):
    brain = fake("http")
    brain.fault("*", 2, http=503)
    save_file("web/auth.md", "Web.")
    save_file("api/auth.md", "API.")
    gstack("outbox", "flush")
    assert len(brain.slugs()) == 2


def test_a_file_takes_over_from_a_pipe_and_may_be_piped_itself(save_file, save):
    save("Draft.", feature="Auth")
    assert save_file("auth.md", "Final.")["slug"] == AUTH
    assert save("Final.", feature="Auth")["slug"] == AUTH


def deleted_here():
    commit()
    git("rm", "-q", "old.md")
    commit()


def on_another_branch():
    git("switch", "-qc", "topic")
    commit()
    git("switch", "-q", "-")


def deleted_but_not_committed():
    commit()
    Path("old.md").unlink()


def renamed_by_git():
    commit()
    git("mv", "old.md", "new.md")


@pytest.mark.parametrize(
    ("story", "gone"),
    [
        (deleted_here, True),
        (renamed_by_git, True),
        (lambda: Path("old.md").unlink(), True),
        (on_another_branch, False),
        (deleted_but_not_committed, False),
    ],
)
def test_only_the_page_of_a_file_that_is_gone_is_taken_over(save_file, story, gone):
    save_file("old.md", "The old plan.")
    story()
    assert (save_file("new.md", "The new plan.")["slug"] == AUTH) == gone


def test_worktrees_agree_on_a_file_and_spare_each_others_drafts(save_file, gstack, home, monkeypatch):
    save_file("auth.md", "First.")
    Path("notes").mkdir()
    Path("notes/a.md").write_text("A note.")
    gstack("import", "notes")
    git("worktree", "add", "-q", home / "second")
    monkeypatch.chdir(home / "second")
    assert save_file("auth.md", "Second.")["slug"] == AUTH
    assert save_file("other.md", "Another.")["slug"] != AUTH
    Path("notes").mkdir()
    Path("notes/a.md").write_text("A changed note.")
    assert gstack("import", "notes", "--json").json["pages"][0]["slug"] == "imported/a"


def test_importing_saved_plans_makes_no_twins(save_file, gstack):
    save_file("notes/auth.md", PLAN, *NAMES)
    (page,) = gstack("import", "notes", "--json").json["pages"]
    assert page["status"] == "unchanged"
    Path("notes/auth.md").write_text(f"{PLAN}\nRevised.")
    (page,) = gstack("import", ".", "--prefix", "other", "--json").json["pages"]
    assert page["slug"] == AUTH
    assert "Revised.\n\nRelated: [[entities/renee-example]]" in Builtin().page(AUTH)["text"]


def test_saving_an_imported_file_leaves_one_page_in_sight(save_file, gstack):
    Path("auth.md").write_text("A quota.")
    gstack("import", "auth.md")
    save_file("auth.md")
    assert [page["slug"] for page in gstack("search", "quota", "--json").json["pages"]] == [AUTH]
    assert [page["slug"] for page in gstack("list", "--json").json] == [AUTH]


@pytest.fixture
def teammate(home, monkeypatch):
    """Acts from another store and another clone of the shop."""

    @contextlib.contextmanager
    def acting():
        git("clone", "-q", home / "shop", home / "theirs")
        git("remote", "set-url", "origin", "https://example.com/acme/shop.git", cwd=home / "theirs")
        (home / "laptop").mkdir()
        (home / "laptop/config.yaml").write_bytes(config.path().read_bytes())
        with monkeypatch.context() as there:
            there.setenv("GSTACK_HOME", str(home / "laptop"))
            there.chdir(home / "theirs")
            yield

    return acting


@pytest.mark.parametrize("pulled", [False, True])
def test_a_stale_file_does_not_replace_a_teammates_version(fake, save_file, gstack, teammate, home, pulled):
    brain = fake("http")
    save_file("auth.md", "Passwords.\n\nAnd SMS codes.")
    commit()
    with teammate():
        assert save_file("auth.md", "Passwords.")["status"] == "verified"
        commit()
    if pulled:
        git("pull", "-q", home / "theirs")
    result = save_file("auth.md", Path("auth.md").read_text() + "\n\nAnd passkeys.")
    if pulled:
        assert result["status"] == "verified"
    else:
        assert result["reason"] == "newer"
        assert "+And SMS codes." in gstack("outbox", "show", result["entry"]).out
        assert brain.page(AUTH)["text"] == "Passwords."


def test_an_edit_that_a_put_displaced_is_kept_and_told(save, gstack, monkeypatch):
    put = BuiltinBrain.put

    def racing(brain, page, over):
        put(brain, page, over)
        return Receipt(displaced=[Page(page.slug, "Theirs", body="A last-moment edit.")])

    monkeypatch.setattr(BuiltinBrain, "put", racing)
    assert "Somebody edited" in save()["notes"][0]
    assert "A last-moment edit." in gstack("get", SLUG, "--history").out


def test_an_unchanged_save_adds_no_version(brain, save, gstack):
    first = save(PLAN, *NAMES)
    again = save(PLAN, *NAMES)
    assert again["status"] == "verified"
    assert again["entry"] == first["entry"]
    assert len(gstack("get", SLUG, "--history", "--json").json["history"]) == 1
    assert save(PLAN, "--tag", "new")["replaced"]


def test_a_save_takes_off_its_earlier_tags_and_leaves_other_peoples(save):
    save(f"---\ntags: [draft]\n---\n{PLAN}", "--tag", "q1")
    page = Builtin().page(SLUG)
    header = {"title": page["title"], "tags": [*page["tags"], "theirs"], **page["frontmatter"]}
    Builtin().put(SLUG, Page(SLUG, header=header, body=page["text"]).markdown())
    save(PLAN, "--tag", "q2")
    assert Builtin().page(SLUG)["tags"] == ["eng-review", "rate-limits", "q2", "theirs"]


def test_an_alias_can_be_taken_off(gstack):
    for aliases in ("[Ann, Annie]", "[Ann]", "[]"):
        Path("ann.md").write_text(f"---\ntitle: Ann Example\naliases: {aliases}\n---\nRuns the API.")
        gstack("import", "ann.md")
        assert "Annie" in aliases or "Annie" not in str(Builtin().page("imported/ann"))
    assert "aliases" not in Builtin().page("imported/ann")["frontmatter"]


def test_frontmatter_values_are_searched(save, gstack):
    save(f"---\nsummary: Protects the ledger\nowners: [{{team: payments}}]\n---\n{PLAN}")
    for word in ("ledger", "payments"):
        assert SLUG in gstack("search", word).out


def test_one_save_under_a_wrong_clock_misdates_no_other(brain, save, gstack, monkeypatch):
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda: 4_000_000_000.0)
        save("From the future.")
    assert save("From today.")["status"] == "verified"
    (listed,) = gstack("list", "--json").json
    assert not listed["saved_at"].startswith("2096")
    assert gstack("get", SLUG, "--history", "--json").json["body"] == "From today."
