"""What looks like a wish for privacy is obeyed."""

from pathlib import Path

import pytest

from gstack import config, frontmatter, paths
from gstack.page import Page
from gstack.workspace import privacy

LINES = [
    *("visibility: “private”", "visibility: ‘Private’", "\tvisibility: private", "  visibility: private"),
    *("Visibility:PRIVATE", "visibility : private # yes", '"visibility": "private"', "visibility = private"),
    *("visibility: [private]", "visibility:\n  - private", "visibility: >\n  private", "visiblity: privat"),
    *("visibility: private\nvisibility: public", "visibility: confidential", "visibility: private (HR only)"),
    *("private: true", "Private: Yes", "is_private: 1", "confidential: true", "public: false"),
    *("privacy: private", "access: private", "tags: [hr, private]", "tags: #private #hr", "tags:\n- private"),
    *("tags: hr private", "tags: private hr"),
    *(f"visibility: {word}" for word in ("prvate", "pirvate", "secret", "personal", "hidden", "restricted")),
    *(f"visibility: {word}" for word in ("only me", "only-me", "just me", "just-me")),
    "sensitive: true",
]
OPENINGS = [
    "---\ntitle: Pay: why\n{}\n---\n",
    "---\n{}\n\n",
    "{}\n---\n",
    "<!-- draft -->\n\n---\n{}\n---\n",
    "+++\n{}\n+++\n",
    "# Pay\n\n{}\n\n",
]


@pytest.mark.parametrize("line", LINES)
def test_a_wish_is_seen_in_any_opening(line):
    assert [text for text in OPENINGS if not frontmatter.wishes_privacy(text.format(line) + "Text")] == []


@pytest.mark.parametrize("line", ["**Visibility:** private", "<!-- private -->", "| Visibility | Private |"])
def test_a_wish_is_seen_in_markdown(line):
    assert frontmatter.wishes_privacy(f"# Pay\n\n{line}\n\n## Bands\n")


@pytest.mark.parametrize(
    "text",
    [
        "---\nvisibility: public  # not private\nprivate: false\n---\nText",
        "---\n# visibility: private\ntitle: Private beta\ntags: [private beta, private-keys]\n---\nText",
        '---\ntitle: "Visibility: private repositories"\n---\nText',
        "# Packages\n\n```yaml\nprivate: true\n```\n",
        '# Packages\n\nSet `{"name": "a", "private": true}` in each.\n',
        "# Buckets\n\nAccess: private subnets only\n\n## Settings\n\nvisibility: private\n",
    ],
)
def test_talk_of_privacy_is_no_wish(text):
    assert not frontmatter.wishes_privacy(text)


@pytest.mark.parametrize("line", ["visibility: “private”", "\tvisibility: private", "private: true"])
def test_a_plan_with_a_wish_is_saved_and_never_found(save, gstack, line):
    assert save(f"---\ntitle: Pay\n{line}\n---\nWombat bands.")["status"] == "verified"
    assert gstack("search", "wombat", "--json").json["pages"] == []


@pytest.mark.parametrize(
    "page",
    [
        Page("a", header={"visibility": "“private”"}),
        Page("a", header={"private": True}),
        Page("a", header={"plan_frontmatter": {"private": "true"}}),
        Page("a", body="---\ntitle: Pay\n\tvisibility: private\n---\nText"),
    ],
)
def test_a_stored_page_whose_wish_was_missed_is_private(page):
    assert page.private


@pytest.mark.parametrize(
    "value",
    [
        "hr/",
        "hr",
        "/hr/",
        "./hr",
        "HR/*",
        "hr/**",
        "**/hr/**",
        "h?/",
        "[a/, hr/]",
        "\n  - a/\n  - hr/",
        "a/ hr/",
        "a; hr",
    ],
)
def test_a_private_folder_is_protected_however_it_is_written(value):
    (paths.make_settings() / "config.yaml").write_text(f"private_prefixes: {value}\n")
    assert privacy.by_slug("hr/pay")
    assert privacy.by_slug("notes/hr/2026/pay")
    assert not privacy.by_slug("eng-reviews/hr")
    assert not privacy.by_slug("notes/chr/pay")


@pytest.mark.parametrize(
    ("value", "slug"),
    [
        ("My Diary/", "my-diary/x"),
        ("Santé/", "sante/x"),
        ("*-pay", "plans/ceo-pay"),
        ("secret-", "secret-plans/x"),
    ],
)
def test_a_prefix_matches_the_slugs_that_it_means(value, slug):
    config.put("private_prefixes", value)
    assert privacy.by_slug(slug)


def test_the_default_folders_are_protected_at_any_depth():
    assert privacy.by_slug("notes/journal/x")
    assert not privacy.by_slug("eng-reviews/health")


def test_only_the_user_can_read_an_exported_private_page(gstack):
    for name in ("journal/monday", "hr/pay", "reading/queues"):
        Path(f"notes/{name}.md").parent.mkdir(parents=True)
        Path(f"notes/{name}.md").write_text(f"About {name}.")
    gstack("import", "notes", "--prefix", "notes")
    gstack("export", "out")
    assert Path("out/notes/journal/monday.md").stat().st_mode & 0o777 == 0o600
    assert Path("out/notes/hr/pay.md").stat().st_mode == Path("notes/hr/pay.md").stat().st_mode
    config.put("private_prefixes", "hr/")
    gstack("export", "out")
    assert Path("out/notes/hr/pay.md").stat().st_mode & 0o777 == 0o600
