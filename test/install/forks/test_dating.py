"""A fork without a banner gets the result that --from gives, or the user is asked."""

import shlex

import pytest

from benchmarks import bases
from gstack.install.forks.history import open_history
from gstack.install.forks.repository import open_repository
from test.install.forks.conftest import BREW, BREW_2, WASH, bannered, mine, snapshot, write

STORE = "## Store\n\nKeep the leaves in a tin, away from the light.\n\n"
STEEP = "## Steep\n\nWarm the pot first, and use one spoon for each cup.\n\n"
WITH_STORE = BREW.replace("## Serve", f"{STORE}## Serve")
NEWEST = WITH_STORE.replace("offer milk", "offer lemon")
WASH_2 = WASH.replace("Rinse every cup in hot water", "Soak all the mugs in soapy water")


def without_store(text):
    return text.replace(STORE, "")


def run_command(gstack, command):
    return gstack(*shlex.split(command)[1:])


@pytest.fixture
def section_added(upstream):
    """0.11.0 adds a section to one skill and rewrites the other. 0.12.0 changes another line."""
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE, "skills/wash/SKILL.md": WASH_2}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": NEWEST}, "0.12.0")


@pytest.mark.parametrize(
    "text", [BREW, mine(BREW), BREW.replace("\n", "\r\n")], ids=["bare", "edited", "CRLF"]
)
def test_an_old_copy_and_a_newer_one_less_its_new_section_look_alike_so_it_asks(forks, section_added, text):
    forks.put(text)
    before = snapshot(forks.path)
    result = forks.run("--write")
    assert result.status == 1
    assert "1 waiting for --from" in result.err
    assert "| ## Store" in result.out
    assert snapshot(forks.path) == before
    assert forks.run("--check").status == 1


@pytest.mark.parametrize(("version", "expected"), [("0.10.0", NEWEST), ("0.11.0", without_store(NEWEST))])
def test_each_offered_command_answers_for_good_and_for_that_fork_alone(
    forks, section_added, gstack, version, expected
):
    forks.put(BREW)
    # Siblings that disagree with each other cannot date it.
    forks.put(WASH, "rinse/SKILL.md")
    forks.put(WASH_2, "soak/SKILL.md")
    commands = {choice["from"]: choice["command"] for choice in forks.one()["choices"]}
    assert list(commands) == ["0.10.0", "0.11.0"]
    assert run_command(gstack, commands[version]).status == 0
    assert forks.text() == bannered(expected, "v0.12.0")
    assert forks.text("rinse/SKILL.md") == WASH
    assert forks.one()["status"] == "current"


def test_a_choice_names_the_releases_that_share_its_text(forks, upstream):
    upstream.commit({}, "0.10.5")
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE}, "0.11.0")
    forks.put(BREW)
    shown = forks.run().out
    assert "As a copy of 0.10.0 to 0.10.5," in shown
    assert "As a copy of 0.11.0," in shown


def test_a_section_that_upstream_dropped_later_does_not_hide_what_came_with_that(forks, upstream):
    moved = BREW.replace(STEEP, "").replace("offer milk.\n", "offer milk.\n\nOne spoon makes one cup.\n")
    upstream.commit({"skills/brew/SKILL.md": moved}, "0.11.0")
    forks.put(BREW.replace(STEEP, ""))
    assert forks.one("--write")["status"] == "unsure"


@pytest.mark.parametrize(("sibling", "expected"), [(WASH, NEWEST), (WASH_2, without_store(NEWEST))])
def test_the_skills_beside_it_date_the_copy(forks, section_added, sibling, expected):
    forks.put(BREW)
    forks.put(sibling, "wash/SKILL.md")
    assert forks.one("--write")["found_by"] == "siblings"
    assert forks.text() == bannered(expected, "v0.12.0")


@pytest.mark.parametrize(("sibling", "other"), [(WASH, "v0.11.0"), (WASH_2, "v0.10.0")])
def test_a_note_names_the_base_that_siblings_ruled_out(forks, section_added, sibling, other):
    forks.put(BREW)
    forks.put(sibling, "wash/SKILL.md")
    assert f"could also be a copy of {other}" in forks.one()["notes"][0]


def test_a_sibling_with_a_banner_confirms_the_closest_text_but_never_overrules_it(forks, section_added):
    forks.put(BREW)
    forks.put(bannered(WASH, "v0.10.0"), "wash/SKILL.md")
    assert forks.one()["status"] == "behind"
    forks.put(bannered(WASH_2, "v0.11.0"), "wash/SKILL.md")
    assert forks.one()["status"] == "unsure"


def test_a_clash_can_be_finished_after_the_siblings_that_dated_it_have_moved_on(
    forks, upstream, section_added
):
    upstream.commit({"skills/brew/SKILL.md": NEWEST.replace("fresh", "cold")}, "0.13.0")
    forks.put(BREW.replace("fresh", "rain"))
    forks.put(WASH_2, "wash/SKILL.md")
    assert forks.one("--write")["status"] == "conflict"
    settled = bannered(without_store(NEWEST).replace("fresh", "cold rain"), "v0.13.0")
    forks.put(settled, "brew/SKILL.md.merge")
    assert forks.run("--write").status == 0
    assert forks.text() == settled


def test_its_own_other_files_date_the_copy(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE, "skills/brew/tin.png": b"\0tin"}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": NEWEST}, "0.12.0")
    write(forks.path / "brew", {"SKILL.md": BREW, "tin.png": b"\0tin"})
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(without_store(NEWEST), "v0.12.0")


def test_it_does_not_ask_where_the_bases_agree(forks, upstream):
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE}, "0.11.0")
    upstream.commit({"skills/brew/SKILL.md": BREW_2}, "0.12.0")
    forks.put(mine(BREW))
    assert forks.run("--write").status == 0
    assert forks.text() == bannered(mine(BREW_2), "v0.12.0")


def test_a_few_added_lines_are_brought_in_with_a_note_unless_siblings_say_they_were_deleted(forks, upstream):
    longer = f"{BREW}\nBiscuits go well with it.\n"
    upstream.commit({"skills/brew/SKILL.md": longer, "skills/wash/SKILL.md": WASH_2}, "0.11.0")
    forks.put(BREW)
    fork = forks.one()
    assert fork["status"] == "behind"
    assert "--from v0.11.0" in fork["notes"][0]
    forks.put(WASH_2, "wash/SKILL.md")
    assert forks.one()["status"] == "unsure"


def test_a_run_of_new_sections_is_brought_in_with_a_note(forks, upstream):
    two_more = WITH_STORE.replace("## Serve", "## Lay the table\n\nFetch the saucers.\n\n## Serve")
    upstream.commit({"skills/brew/SKILL.md": two_more}, "0.11.0")
    forks.put(BREW)
    fork = forks.one()
    assert fork["status"] == "behind"
    assert "--from v0.11.0" in fork["notes"][0]


def test_subsections_and_comments_in_code_belong_to_their_section(forks, upstream):
    parts = "### Tins\n\n```sh\n# Open\n# Shut\n```\n\n### Jars\n\nGlass lets the light in.\n\n"
    upstream.commit({"skills/brew/SKILL.md": WITH_STORE.replace(STORE, STORE + parts)}, "0.11.0")
    forks.put(BREW)
    assert forks.one()["status"] == "unsure"


def test_a_line_without_words_tells_revisions_apart(forks, upstream):
    for version, fence in (("0.11.0", "```"), ("0.12.0", "````")):
        upstream.commit({"skills/brew/SKILL.md": f"{BREW}\n{fence}\ntimer\n{fence}\n"}, version)
    forks.put(f"{BREW}\ntimer\n````\n")
    assert forks.one()["from"] == "0.12.0"


def test_a_shared_file_is_asked_about_too(forks, upstream, gstack):
    upstream.commit({"skills/rules.md": BREW}, "0.11.0")
    upstream.commit({"skills/rules.md": WITH_STORE}, "0.12.0")
    write(forks.path, {"wash/SKILL.md": WASH, "rules.md": BREW})
    _, deleted_by_user = forks.one(name="rules.md")["choices"]
    assert run_command(gstack, deleted_by_user["command"]).status == 0
    assert forks.text("rules.md") == BREW
    assert forks.run("--check").status == 0


@pytest.fixture
def section_added_to_tips(forks, upstream):
    upstream.commit({"skills/brew/tips.md": BREW}, "0.11.0")
    upstream.commit({"skills/brew/tips.md": WITH_STORE}, "0.12.0")
    upstream.commit({"skills/brew/tips.md": NEWEST}, "0.13.0")
    write(forks.path / "brew", {"SKILL.md": BREW, "tips.md": BREW})


def test_a_skills_other_file_is_asked_about_too(forks, section_added_to_tips):
    assert forks.one()["status"] == "unsure"
    forks.run("--from", "0.12.0", "--write")
    assert forks.text("brew/tips.md") == without_store(NEWEST)


def test_a_section_deleted_from_another_file_after_an_upgrade_stays_deleted(forks, section_added_to_tips):
    forks.run("--from", "0.11.0", "--to", "0.12.0", "--write")
    assert forks.text("brew/tips.md") == WITH_STORE
    forks.put(BREW, "brew/tips.md")
    forks.run("--write")
    assert forks.text("brew/tips.md") == without_store(NEWEST)


def test_a_banner_means_the_released_text_if_that_fits(forks, upstream):
    moved = BREW.replace(STEEP, "").replace("offer milk.\n", "offer milk.\n\nOne spoon makes one cup.\n")
    upstream.commit({"skills/brew/SKILL.md": moved})
    forks.put(bannered(BREW.replace(STEEP, ""), "v0.10.0"))
    forks.run("--write")
    assert forks.text() == bannered(moved, "v0.10.0")


def test_only_names_a_fork_that_is_there(forks):
    forks.put(BREW)
    result = forks.run("--only", "brwe")
    assert result.status == 2
    assert "Did you mean 'brew'?" in result.err


@pytest.mark.parametrize("edit", bases.EDITS)
def test_no_kind_of_edit_silently_gives_another_result_than_from(upstream, section_added, edit):
    reworded = NEWEST.replace("in a tin", "in a jar")
    upstream.commit({"skills/brew/SKILL.md": reworded}, "0.13.0")
    upstream.commit({"skills/brew/SKILL.md": reworded.replace(STEEP, "") + "\nSip it slowly.\n"}, "0.14.0")
    with open_repository(str(upstream.path)) as repository:
        counts = bases.measure(open_history(repository, None)[0], [edit], releases=4, sample=0)
    for verdicts in counts.values():
        assert verdicts[bases.Verdict.SILENT] == 0
    assert counts[f"{edit}, alone"][bases.Verdict.SAME] > 0
