"""Living beside the TypeScript gstack, whichever was installed first.

Each story runs against an imitation. In the periodic tier it also runs against the real relink, from the
checkout that GSTACK_TYPESCRIPT_CHECKOUT names. The uninstaller is always imitated: the real one also
cleans outside the home.
"""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from gstack import paths
from gstack.install import health, installer, links
from test.conftest import USER_ENVIRONMENT, USER_PATH, git
from test.install.helpers import SKILLS, as_loaded, as_real_folders, edit, names, statuses, tree, write

pytestmark = pytest.mark.usefixtures("usual_folders")

PLANNING = [f"planning-{skill}" for skill in SKILLS]
BANNER = "<!-- AUTO-GENERATED from a template -->"


class Imitation:
    def __init__(self, skills):
        self.skills = skills
        self.checkout = skills / "gstack"

    def download(self):
        write(self.checkout / "bin/gstack-relink", "")
        for skill in [*SKILLS, "ship"]:
            write(self.checkout / skill / "SKILL.md", f"---\nname: {skill}\n---\n{BANNER}\n")

    def relink(self, prefix):
        for source in self.checkout.glob("*/SKILL.md"):
            for name in (source.parent.name, f"gstack-{source.parent.name}"):
                if (self.skills / name).is_symlink():
                    (self.skills / name).unlink()
                elif (self.skills / name / "SKILL.md").is_symlink() and name != prefix + source.parent.name:
                    shutil.rmtree(self.skills / name)
            link = self.skills / (prefix + source.parent.name) / "SKILL.md"
            link.parent.mkdir(exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(source)

    def install(self, prefix=""):
        self.download()
        self.relink(prefix)

    def uninstall(self):
        for link in list(self.skills.glob("*/SKILL.md")):
            if link.is_symlink():
                shutil.rmtree(link.parent)
        shutil.rmtree(self.checkout)
        shutil.rmtree(self.skills / "_gstack-command", ignore_errors=True)
        shutil.rmtree(Path.home() / ".gstack", ignore_errors=True)
        for host in (".codex", ".factory", ".kiro"):
            for folder in (Path.home() / host).glob("skills/gstack*"):
                shutil.rmtree(folder)

    def files(self):
        """Its checkout, and its links into it."""
        links = {path: path.readlink() for path in self.skills.glob("*/*") if path.is_symlink()}
        return tree(self.checkout, skip=()) | links


class Real(Imitation):
    def download(self):
        """Copy what relink reads, since it also edits the checkout that it runs from."""
        source = USER_ENVIRONMENT.get("GSTACK_TYPESCRIPT_CHECKOUT")
        if not source:
            pytest.skip("GSTACK_TYPESCRIPT_CHECKOUT does not name a checkout of the TypeScript gstack")
        shutil.copytree(Path(source, "bin"), self.checkout / "bin")
        for path in [Path(source, "SKILL.md"), *Path(source).glob("*/SKILL.md")]:
            write(self.checkout / path.relative_to(source), path.read_text())

    def relink(self, prefix):
        settings = Path.home() / ".gstack/config.yaml"
        earlier = settings.read_text() if settings.exists() else ""
        write(settings, f"{earlier}skill_prefix: {'true' if prefix else 'false'}\n")
        variables = {"HOME": str(Path.home()), "PATH": USER_PATH, "GSTACK_INSTALL_DIR": str(self.checkout)}
        subprocess.run([self.checkout / "bin/gstack-relink"], env=variables, check=True, capture_output=True)
        assert (self.skills / f"{prefix}office-hours/SKILL.md").is_symlink()


@pytest.fixture
def skills(home):
    return home / ".claude/skills"


@pytest.fixture(params=[Imitation, pytest.param(Real, marks=pytest.mark.periodic)])
def theirs(request, skills):
    return request.param(skills)


def personalise(folder):
    """Save one file by replacing it and one in place, and add a third."""
    write(folder / "draft", (folder / "SKILL.md").read_text()).replace(folder / "SKILL.md")
    edit(folder / "SKILL.md", "# Office Hours", "# Our Hours")
    edit(folder / "references/evidence.md", "# ", "# Our ")
    write(folder / "notes.md", "Mine.\n")


def assert_personal(folder):
    assert "# Our Hours" in (folder / "SKILL.md").read_text()
    assert f"\nname: {folder.name}\n" in (folder / "SKILL.md").read_text()
    assert "# Our " in (folder / "references/evidence.md").read_text()
    assert (folder / "notes.md").read_text() == "Mine.\n"


def stamped(skills):
    return sorted(path.parent.name for path in skills.glob("*/.gstack.json"))


def problems():
    return [finding for finding in health.check(False) if not finding.ok]


@pytest.mark.parametrize("prefix", ["", "gstack-"])
def test_a_default_setup_keeps_clear_of_it_and_leaves_it_whole(gstack, theirs, skills, prefix):
    theirs.install(prefix)
    their_files = theirs.files()
    done = gstack("setup", "--host", "claude", "--json")
    assert statuses(done) == dict.fromkeys(PLANNING, "installed")
    assert theirs.files() == their_files
    personalise(skills / "planning-office-hours")
    ours = {name: tree(skills / name) for name in PLANNING}
    for mode in ("", "gstack-", ""):
        theirs.relink(mode)
    assert problems() == []
    theirs.uninstall()
    assert {name: tree(skills / name) for name in PLANNING} == ours
    gstack("setup")
    assert names(skills) == PLANNING


def test_our_uninstall_leaves_it_whole(gstack, theirs, skills):
    theirs.install()
    before = tree(skills)
    gstack("setup", "--host", "claude")
    gstack("uninstall")
    assert tree(skills) == before


@pytest.mark.parametrize(("our_prefix", "their_prefix"), [("", "gstack-"), ("gstack-", "")])
def test_skills_that_it_has_not_reached_yet_are_renamed(gstack, theirs, skills, our_prefix, their_prefix):
    gstack("setup", "--host", "claude", "--prefix", our_prefix)
    personalise(skills / f"{our_prefix}office-hours")
    theirs.install(their_prefix)
    (problem,) = problems()
    assert problem.fix in installer.refresh(False).problem_rows()[-1].result
    assert gstack(*shlex.split(problem.fix)[1:]).status == 0
    theirs.relink(our_prefix)
    assert stamped(skills) == PLANNING
    assert_personal(skills / "planning-office-hours")
    assert problems() == []


@pytest.mark.parametrize("prefix", ["", "gstack-"])
def test_edits_come_back_after_it_has_taken_our_folders(gstack, theirs, skills, prefix):
    gstack("setup", "--host", "claude", "--prefix", prefix)
    personalise(skills / f"{prefix}office-hours")
    theirs.install(prefix)
    their_files = theirs.files()
    installer.refresh(True)
    done = gstack("setup")
    assert "rm -r" not in done.out
    assert_personal(skills / "planning-office-hours")
    assert list(tree(skills / f"{prefix}office-hours")) == ["SKILL.md"]
    assert stamped(skills) == PLANNING
    assert theirs.files() == their_files


@pytest.mark.parametrize("synced", [".claude", ".claude/skills"])
def test_edits_come_back_in_a_folder_that_was_moved_to_dotfiles(gstack, theirs, skills, home, synced):
    gstack("setup", "--host", "claude")
    (home / synced).symlink_to((home / synced).rename(home / "dotfiles"))
    personalise(skills / "office-hours")
    gstack("setup", "--host", "claude")
    theirs.install("")
    theirs.relink("gstack-")
    assert not (skills / "office-hours").exists()
    assert gstack("setup", "--host", "claude").status == 0
    assert_personal(skills / "planning-office-hours")
    assert not (skills / links.HIDDEN).exists()


def test_edits_outlive_its_coming_and_going(gstack, theirs, skills):
    gstack("setup", "--host", "claude")
    personalise(skills / "office-hours")
    before = as_loaded(skills)
    theirs.install()
    theirs.uninstall()
    assert len(problems()) == len(SKILLS)
    assert statuses(gstack("setup", "--json")) == dict.fromkeys(SKILLS, "installed")
    assert as_loaded(skills) == before


def test_git_has_the_edits_that_its_install_in_the_repository_overwrites(gstack, theirs, home):
    git("init")
    committed = home / "project/.claude/skills"
    gstack("setup", "--project", "--host", "claude")
    personalise(committed / "office-hours")
    git("add", ".")
    type(theirs)(committed).install()
    git("checkout", "--", ".claude/skills")
    gstack("setup", "--project")
    assert_personal(committed / "planning-office-hours")


@pytest.mark.parametrize("layout", ["links", "real folders", "its early links"])
def test_the_advice_clears_the_links_that_deleting_it_by_hand_leaves(gstack, theirs, skills, layout):
    gstack("setup", "--host", "claude")
    write(skills / "office-hours/notes.md", "Mine.\n")
    if layout == "real folders":
        as_real_folders(skills)
    if layout == "its early links":
        (skills / "office-hours").unlink()
        (skills / "office-hours").symlink_to("gstack/office-hours")
    else:
        theirs.install()
    for name in ("gstack", "_gstack-command", "gstack-upgrade"):
        shutil.rmtree(skills / name, ignore_errors=True)
    notes = gstack("setup", "--json").json["notes"]
    (advice,) = [note for note in notes if note.startswith("The TypeScript gstack was deleted")]
    assert "not ours" not in str(notes)
    removal, setup = advice.partition("install ours: ")[2].split(" && ")
    subprocess.run(["/bin/sh", "-c", f"/bin/{removal}"], check=True)
    assert gstack(*shlex.split(setup)[1:]).status == 0
    assert stamped(skills) == SKILLS
    assert (skills / "office-hours/notes.md").read_text() == "Mine.\n"
    assert problems() == []


def test_what_it_left_of_a_real_folder_comes_back(gstack, theirs, skills):
    gstack("setup", "--host", "claude")
    as_real_folders(skills)
    write(skills / "office-hours/notes.md", "Mine.\n")
    theirs.install()
    gstack("setup")
    assert (skills / "planning-office-hours/notes.md").read_text() == "Mine.\n"
    assert list(tree(skills / "office-hours")) == ["SKILL.md"]


def test_uninstall_never_advises_removing_a_folder_that_it_took(gstack, theirs, skills):
    gstack("setup", "--host", "claude")
    personalise(skills / "office-hours")
    theirs.install()
    their_files = theirs.files()
    done = gstack("uninstall")
    assert "rm -r" not in done.out
    assert stamped(skills) == []
    assert theirs.files() == their_files
    (rescued,) = (paths.data() / "rescued").iterdir()
    assert "# Our Hours" in (rescued / "SKILL.md").read_text()


def test_a_copy_whose_edits_cannot_follow_is_moved_to_safety(gstack, skills, home):
    gstack("setup", "--host", "claude")
    personalise(skills / "office-hours")
    (skills / "office-hours/elsewhere").symlink_to(home)
    before = tree(skills / "office-hours", skip=(".gstack.json",))
    Imitation(skills).download()
    assert statuses(gstack("setup", "--json"))["office-hours"] == "rescued"
    (rescued,) = (paths.data() / "rescued").iterdir()
    assert tree(rescued) == before
    assert names(skills) == PLANNING


def test_a_skill_that_it_wrote_over_is_not_taken_for_an_edit(gstack, home):
    skills = home / ".kiro/skills"
    gstack("setup", "--host", "kiro", "--prefix", "gstack")
    (skills / "gstack/bin").mkdir(parents=True)
    their_files = {"SKILL.md": f"---\nname: office-hours\n---\n{BANNER}\n".encode(), "extra.md": b"Theirs."}
    for name, data in their_files.items():
        (skills / "gstack-office-hours" / name).write_bytes(data)
    gstack("setup", "--brain", "builtin")
    assert tree(skills / "gstack-office-hours") == their_files
    assert stamped(skills) == PLANNING


def test_other_hosts_are_renamed_only_where_it_can_reach_or_hide_them(gstack, skills, home):
    gstack("setup", "--host", "opencode", "--host", "hermes")
    gstack("setup", "--host", "kiro", "--prefix", "gstack")
    Imitation(skills).install()
    gstack("setup")
    assert names(home / ".config/opencode/skills") == PLANNING
    assert names(home / ".kiro/skills") == PLANNING
    assert names(home / ".hermes/skills") == SKILLS


def test_it_is_found_in_a_moved_codex_home(gstack, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "codex"))
    (home / "codex/skills/gstack/bin").mkdir(parents=True)
    gstack("setup", "--host", "codex")
    assert names(home / ".agents/skills") == PLANNING


def test_a_teams_names_change_only_when_it_is_in_the_repository(gstack, skills, home):
    git("init")
    committed = home / "project/.claude/skills"
    gstack("setup", "--project", "--host", "claude")
    Imitation(skills).install()
    assert "--prefix planning" in gstack("setup", "--project").out
    assert stamped(committed) == SKILLS
    Imitation(committed).download()
    gstack("setup", "--project")
    assert stamped(committed) == PLANNING


def test_names_that_the_user_insists_on_stay(gstack, skills):
    Imitation(skills).install("gstack-")
    assert "may take or hide" in gstack("setup", "--host", "claude", "--prefix", "").out
    gstack("setup")
    assert stamped(skills) == SKILLS
    assert problems() == []


def test_a_dry_run_renames_nothing(gstack, skills, home):
    gstack("setup", "--host", "claude")
    personalise(skills / "office-hours")
    Imitation(skills).install()
    before = tree(home, skip=())
    assert "planning-office-hours" in gstack("setup", "--dry-run").out
    assert tree(home, skip=()) == before


def test_names_that_no_link_can_protect_come_with_a_warning(gstack):
    assert "your edits with them" in gstack("setup", "--host", "kiro", "--prefix", "gstack").out
    assert "TypeScript" not in gstack("setup", "--host", "claude", "--prefix", "gstack").out
