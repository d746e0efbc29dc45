"""What `gstack check` prints is worth reading: the right decisions first, their own words, and no echo."""

import pytest

from gstack.store import db
from test.api.check.shop import PLAN, SESSIONS, TEXT, entry, shown
from test.api.test_records import adr, write

MAIL = "docs/adr/0006-mail.md"
ENG = "docs/plans/baskets-eng-review.md"
CEO = "docs/plans/baskets-ceo-plan.md"
BREAKS_FOUR = TEXT + "Product images are resized on every request.\nEvery price is a float, not cents.\n"


def review(title, words, more="", reviewed=PLAN):
    return (
        f"# {title}: Baskets\n\n- Feature: Baskets\n- Verdict: ready · Reviewed: {reviewed}\n{more}\n"
        f"## Summary\n\n{words}\n"
    )


@pytest.fixture
def reviewed():
    write(PLAN, TEXT)
    write(CEO, review("CEO Plan", "Two people can fill one shared basket, and either may leave the basket."))
    write(ENG, review("Eng Review", "A shared basket for two people moves sessions out of Redis."))


def test_a_review_is_not_checked_against_its_plan_or_the_other_reviews(gstack, reviewed):
    document = gstack("check", ENG, "--json").json
    assert shown(document) == [SESSIONS]
    assert document["notes"] == [
        "Not searched: 2 documents of this same feature. `gstack status` lists them."
    ]


def test_a_piped_review_knows_its_feature_too(check, reviewed):
    draft = review("Design Review", "Two people see one shared basket, whose sessions leave Redis.")
    assert shown(check(draft)) == [SESSIONS]


def test_a_plan_is_not_checked_against_its_own_reviews(gstack, reviewed):
    assert CEO not in shown(gstack("check", PLAN, "--json").json)


def test_a_plan_is_checked_against_the_review_of_an_earlier_one(gstack, reviewed):
    write(CEO, review("CEO Plan", "Two people can never fill one shared basket.", reviewed="an idea"))
    assert CEO in shown(gstack("check", PLAN, "--json").json)


def test_a_review_of_the_same_feature_can_be_asked_for(gstack, reviewed):
    assert shown(gstack("check", ENG, "--in", CEO, "--json").json) == [CEO]


def test_a_review_of_the_same_feature_still_precedes_what_it_replaces(gstack, reviewed):
    write(CEO, review("CEO Plan", "No state.", more=f"- Replaces: {SESSIONS}\n"))
    assert shown(gstack("check", ENG, "--json").json) == [CEO, SESSIONS]


def test_the_line_that_chooses_is_named_and_not_the_introduction(check):
    plan = "# Baskets\n\nToday sessions live in Redis for a day.\n\n## Approach\n\nSessions leave Redis.\n"
    assert entry(check(plan), SESSIONS)["plan_line"] == 7


def test_an_introduction_is_named_if_nothing_else_touches_the_decision(check):
    plan = "# Baskets\n\nSessions leave Redis.\n\n## Approach\n\nWe start in May.\n"
    assert entry(check(plan), SESSIONS)["plan_line"] == 3


def with_consequences(words):
    write(
        MAIL, adr("Mail by Postmark", "Accepted", f"We send mail by Postmark.\n\n## Consequences\n\n{words}")
    )


@pytest.mark.parametrize(
    "past",
    ["Previously each worker opened a socket.", "This approach has meant that each worker had a socket."],
)
def test_how_things_were_is_not_quoted_as_the_decision(check, past):
    with_consequences(past)
    assert entry(check("Each worker sends mail on a socket."), MAIL)["text"] == "We send mail by Postmark."


def test_a_consequence_is_labelled(check):
    with_consequences("No worker opens a socket.")
    quoted = entry(check("Each worker sends mail on a socket."), MAIL)["text"]
    assert quoted == "We send mail by Postmark. (Reasoning) No worker opens a socket."


def test_a_picked_record_is_quoted_as_fully_as_the_budget_allows(check):
    reasons = " ".join(f"Its dashboard number {number} is one that support can read." for number in range(12))
    write(MAIL, adr("Mail", "Accepted", f"We will use Postmark. {reasons} We will deliver asynchronously."))
    assert "deliver asynchronously" in entry(check("Mail goes out inline.", "--in", MAIL), MAIL)["text"]


def test_one_picked_record_does_not_crowd_out_another(check):
    design = "docs/plans/2025-01-01-sessions-design.md"
    sections = "".join(f"## Redis sessions {n}\n\nSessions must use Redis shard {n}.\n\n" for n in range(20))
    write(design, f"# Sessions\n\n{sections}")
    prices = "docs/adr/0005-prices.md"
    assert prices in shown(check("Sessions leave Redis.", "--in", design, "--in", prices, "--budget", "400"))


def test_a_match_beside_the_point_is_marked_and_comes_last(check):
    with_consequences("Nobody needs a webhook.")
    *others, last = check(f"{BREAKS_FOUR}\nA webhook tells the warehouse.\n")["decisions"]
    assert last["path"] == MAIL
    assert last["weak"]
    assert not any("weak" in each for each in others)


def test_a_weak_section_does_not_follow_its_files_best_ahead_of_other_records(gstack):
    design = "# Storage\n\n## Sessions\n\nSessions move out of Redis into the browser.\n\n## Backups\n\n"
    write("docs/plans/2025-01-01-storage-design.md", f"{design}We keep ten. None needs a webhook.\n")
    printed = gstack("check", "-", stdin=f"{BREAKS_FOUR}\nA webhook tells the warehouse.\n").out
    assert printed.index("Backups: We keep ten.") > printed.index("integer number of cents")


def test_a_record_that_only_repeats_a_better_matchs_word_is_named_and_not_quoted(check):
    with_consequences("Nobody needs Redis.")
    document = check(BREAKS_FOUR)
    assert MAIL not in shown(document)
    assert MAIL in [each["path"] for each in document["more"]]


def test_a_successor_that_is_itself_superseded_still_comes_first(check):
    second, third = "docs/adr/0007-postgres.md", "docs/adr/0008-cookies.md"
    write(
        second, adr("7. Sessions in Postgres", "Accepted\n\nSupersedes ADR-1", "Sessions live in Postgres.")
    )
    write(third, adr("8. Cookies", "Accepted\n\nSupersedes ADR-7", "No state."))
    assert shown(check("Sessions live in Redis for a week.")) == [third, second, SESSIONS]


@pytest.fixture
def damaged_store(gstack):
    gstack("save", "-", "--skill", "plan-ceo-review", stdin="# Gift cards\n\nThey never expire.\n")
    db.path().write_bytes(b"not a database" * 100)


def test_a_damaged_store_is_only_a_note(check, damaged_store):
    document = check()
    assert SESSIONS in shown(document)
    assert "The brain's pages were not searched." in document["notes"][0]


@pytest.mark.parametrize("command", [("check", "--diff", "HEAD"), ("why", SESSIONS), ("status",)])
def test_a_damaged_store_stops_no_other_reading_of_records(gstack, damaged_store, command):
    assert gstack(*command).status == 0


@pytest.mark.parametrize(("layout", "note"), [("markdown", "no git repository"), ("text", "top folder")])
def test_an_empty_answer_outside_a_repository_says_why(gstack, tmp_path, monkeypatch, layout, note):
    (tmp_path / "loose").mkdir()
    monkeypatch.chdir(tmp_path / "loose")
    assert note in gstack("check", "-", "--format", layout, stdin=TEXT).out
