"""One project's pages stay out of another's sight."""

import random
from pathlib import Path

import pytest

from gstack import config
from test.conftest import git
from test.fakes.brains import Builtin
from test.fakes.fixtures import NAMES, PLAN, SLUG

PERSON = "entities/renee-example"


@pytest.fixture
def two_projects(project, save):
    """The shop has a plan, and we are in the blog."""
    project("shop")
    save(PLAN, *NAMES)
    project("blog")


READERS = [("context", "bucket"), ("search", "bucket"), ("get", SLUG), ("get", SLUG, "--history"), ("list",)]


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_another_projects_page_is_seen_only_on_request(brain, two_projects, gstack, command):
    assert "rate limits" not in gstack(*command, "--json").out.lower()
    assert "Rate limits" in gstack(*command, "--json", "--all-projects", "--timeout", 120).out


@pytest.mark.parametrize(("pattern", "seen"), [("example.com/acme/*", True), ("example.com/acme/s*", False)])
def test_projects_that_match_one_shared_pattern_see_each_other(two_projects, gstack, pattern, seen):
    config.put("shared_projects", f"{pattern}, example.com/acme/b*")
    assert ("token bucket" in gstack("context", "bucket").out) == seen


def test_forget_reaches_another_project_only_on_request(two_projects, gstack):
    assert gstack("forget", SLUG, "--yes").status == 1
    assert Builtin().page(SLUG)
    assert gstack("forget", SLUG, "--yes", "--all-projects").status == 0
    assert Builtin().page(SLUG) is None


def test_a_person_whom_another_project_names_is_wiped_only_on_request(two_projects, project, gstack):
    assert "other projects link to" in gstack("forget", PERSON, "--yes").err
    assert Builtin().page(PERSON)
    assert gstack("forget", PERSON, "--yes", "--all-projects").status == 0
    assert Builtin().page(PERSON) is None


def test_a_person_whom_only_this_project_names_can_be_wiped(two_projects, project, gstack):
    project("shop")
    assert gstack("forget", PERSON, "--yes").status == 0


def test_a_person_is_shared_but_not_who_named_them(two_projects, save, gstack):
    save("Renée Example writes the posts.", "--person", "Renée Example", feature="Posts")
    person = gstack("get", PERSON, "--json")
    assert person.json["backlinks"] == ["eng-reviews/posts"]
    assert [event["summary"] for event in person.json["timeline"]] == ["Named in [[eng-reviews/posts]]"]
    assert "shop" not in person.out


def test_a_timeline_in_gbrains_text_names_only_pages_in_scope(fake, project, save, gstack):
    brain = fake("http")
    project("shop")
    save()
    project("blog")
    brain.put(
        "people/ann",
        f"Runs the API.\n\n<!-- timeline -->\n\n- 2026-01-02 Named in [[{SLUG}]]\n- 2026-01-03 Met\n"
        "- **2026-01-04** | manual — Named in a plan",
    )
    for command in (("get", "people/ann"), ("context", "API")):
        printed = gstack(*command).out
        assert "Met" in printed
        assert "2026-01-04" not in printed
        assert SLUG not in printed


def test_a_private_plan_is_in_nobodys_backlinks(brain, save, gstack):
    if brain.route == "http":
        pytest.skip("a private plan cannot be saved over HTTP")
    save(PLAN, *NAMES)
    save("---\nvisibility: private\n---\nRenée Example leaves.", *NAMES, "--related", SLUG, feature="Layoffs")
    assert "eng-reviews/layoffs" not in brain.backlinks(PERSON) + brain.backlinks(SLUG)


def test_a_plan_that_turns_private_leaves_the_timeline(save, gstack):
    save(PLAN, *NAMES)
    save(f"---\nvisibility: private\n---\n{PLAN}", *NAMES)
    assert SLUG not in gstack("get", PERSON, "--json").out


def test_links_do_not_cross(project, gstack, save):
    project("shop")
    Path("acme.md").write_text("# Acme Freight\n\nOur terms with them.")
    gstack("import", "acme.md")
    project("blog")
    result = save(PLAN, "--org", "Acme Freight", "--related", "imported/acme")
    assert result["links"]["to"] == ["entities/acme-freight"]


def test_imports_outside_a_repository_or_with_global_are_seen_everywhere(project, gstack):
    Path("outside.md").write_text("A quota, noted outside.")
    gstack("import", "outside.md")
    project("shop")
    for name in ("local", "shared"):
        Path(f"{name}.md").write_text(f"A {name} quota.")
    gstack("import", ".")
    assert gstack("import", "shared.md", "--global", "--json").json["pages"][0]["slug"] == "imported/shared"
    project("blog")
    found = {page["slug"] for page in gstack("search", "quota", "--json").json["pages"]}
    assert found == {"imported/outside", "imported/shared"}
    assert {plan["slug"] for plan in gstack("list", "--json").json} == found
    assert "import --global" in gstack("doctor").out


def test_other_projects_entries_are_counted_and_flushed_but_not_named(fake, project, save, gstack):
    brain = fake("http")
    project("shop")
    brain.fault("*", 1, http=503)
    entry = save()["entry"]
    project("blog")
    for command in (("outbox", "list"), ("doctor",)):
        printed = gstack(*command).out
        assert "1 entry of other projects" in printed
        assert "rate-limits" not in printed
    for verb in ("show", "approve", "drop"):
        assert "another project's" in gstack("outbox", verb, entry).err
    assert gstack("outbox", "flush").out == "Other projects: 1 verified.\n"
    assert brain.page(SLUG)


PROJECTS = ("shop", "blog", "bank")
FEATURES = ("auth", "billing")


def random_command(chance, slugs, entries):
    slug, entry = chance.choice(slugs), chance.choice(entries)
    command = chance.choice(
        [
            ("context", "plan quota"),
            ("context", "quota", "--feature", chance.choice(FEATURES)),
            ("search", "Renée quota"),
            ("get", slug),
            ("get", slug, "--history"),
            ("get", f"{slug}x"),
            ("get", PERSON),
            ("forget", slug, "--yes"),
            ("list",),
            ("summary", "--all"),
            ("doctor",),
            ("outbox", "list"),
            ("outbox", "flush"),
            ("outbox", "show", entry),
            ("outbox", "drop", entry),
            ("outbox", "approve", "--all"),
        ]
    )
    return [*command, *chance.choice([[], ["--json"]])]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("backend", ["builtin", "stdio", "http"])
def test_nothing_out_of_scope_is_ever_printed_or_wiped(fake, project, save, gstack, backend, seed):
    """Each plan bears its project's mark in its text, and half of them in their title and slug too."""
    if backend == "stdio" and seed:
        pytest.skip("each command starts a server, so one seed is enough")
    brain = Builtin() if backend == "builtin" else fake(backend)
    chance = random.Random(seed)
    shared = {"shop", "blog"} if seed % 2 else set()
    config.put("shared_projects", "example.com/acme/[sb][hl]o[pg]" if shared else "")
    slugs, entries, kept = [PERSON], ["0"], {}

    for step in range(30 if backend == "stdio" else 70):
        here = chance.choice(PROJECTS)
        project(here)
        visible = shared if here in shared else {here}
        if chance.random() < 0.35:
            private = chance.random() < 0.3
            mark = f"{'secret' if private else 'open'}{here}"
            feature = f"{chance.choice(FEATURES)} {mark}" if private or step % 2 else chance.choice(FEATURES)
            if backend == "http" and chance.random() < 0.3:
                brain.fault("*", 1, http=503)
            header = "---\nvisibility: private\n---\n" if private else ""
            result = save(f"{header}A quota plan, {mark} {step}. Renée Example", *NAMES[:2], feature=feature)
            printed = str(result)
            slugs.append(result["slug"])
            entries.append(result["entry"])
            kept[here, feature] = result["entry"]
        else:
            command = random_command(chance, slugs, entries)
            result = gstack(*command)
            printed = result.out + result.err
            for word in command[1:2]:
                printed = printed.replace(word, "")  # An error may repeat what was typed
            if command[0] == "forget" or command[:2] == ["outbox", "drop"]:
                kept = {key: entry for key, entry in kept.items() if not may_touch(key, here, visible)}
        for other in PROJECTS:
            assert other == here or f"secret{other}" not in printed
            assert other in visible or f"open{other}" not in printed
            assert other in visible or f"acme/{other}" not in printed

    for (name, _), entry in kept.items():
        project(name)
        assert entry in [plan["entry"] for plan in gstack("list", "--json").json]


def may_touch(key, here, visible):
    name, feature = key
    return name == here or (name in visible and "secret" not in feature)


def test_a_subfolder_and_a_worktree_are_the_same_project(project, save, gstack, home, monkeypatch):
    project("shop")
    save()
    git("worktree", "add", "-q", home / "second")
    (home / "second/src").mkdir()
    monkeypatch.chdir(home / "second/src")
    assert "token bucket" in gstack("context", "bucket").out
