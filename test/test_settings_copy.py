"""The settings outlive the removal of their folder, and a deliberate deletion is still obeyed."""

import json
import shutil

import pytest

from gstack import config, files, settings_copy
from gstack.workspace import policy
from test.conftest import git

SHOP = "github.com/acme/shop"
TRUST = "brain_trust_policy@local"
CHOSEN = {"brain": "off", "private_prefixes": "hr/, legal/", TRUST: "shared", "keep_plans": "off"}
SAVE = ("save", "-", "--skill", "plan-eng-review", "--feature", "Pricing", "--json")


@pytest.fixture
def shared(home, usual_folders, gstack):
    """The settings folder, written by hand and then seen by one command."""
    folder = home / ".gstack"
    folder.mkdir()
    (folder / "config.yaml").write_text(
        f"brain: off\nprivate_prefixes:\n  - hr/\n  - legal/\n{TRUST}: shared\nkeep_plans: off\n"
    )
    (folder / "gbrain-repo-policy.json").write_text(json.dumps({"_schema_version": 2, SHOP: "deny"}))
    git("init", "-q")
    git("remote", "add", "origin", f"https://{SHOP}.git")
    gstack("config", "get", "brain")
    return folder


def reinstall(folder, text="telemetry: off\n"):
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "config.yaml").write_text(text)


def shop_is_denied():
    return not policy.for_project(frozenset({SHOP})).read


def settings_findings(gstack):
    return [line for line in gstack("doctor").out.splitlines() if "was removed" in line]


@pytest.mark.parametrize("lose", [shutil.rmtree, reinstall])
def test_lost_settings_are_obeyed(shared, gstack, lose):
    lose(shared)
    assert gstack(*SAVE, stdin="Charge more.").json["reason"] == "off"
    assert {key: config.get(key) for key in CHOSEN} == CHOSEN
    assert shop_is_denied()


def test_a_removed_folder_is_not_made_again_by_reading(shared):
    shutil.rmtree(shared)
    config.get("brain")
    assert not shared.exists()


def test_a_setting_is_copied_as_it_is_set(home, usual_folders):
    config.put("brain", "off")
    shutil.rmtree(home / ".gstack")
    assert config.get("brain") == "off"


def test_doctor_names_the_loss_and_its_remedy_ends_it(shared, gstack):
    assert settings_findings(gstack) == []
    reinstall(shared)
    (finding,) = settings_findings(gstack)
    assert "private_prefixes" in finding
    assert "the policy of 1 project" in finding
    assert "gstack config set brain off" in gstack("doctor").out

    gstack("config", "set", "brain", "off")
    assert settings_findings(gstack) == []
    settings_copy.path().unlink()
    assert config.stored() == {"telemetry": "off", **CHOSEN}
    assert shop_is_denied()


def test_deleting_from_a_standing_folder_is_obeyed_for_good(shared):
    (shared / "config.yaml").write_text("keep_plans: off\n")
    (shared / "gbrain-repo-policy.json").unlink()
    assert config.get("brain") == "auto"
    assert not shop_is_denied()
    shutil.rmtree(shared)
    assert config.stored() == {"keep_plans": "off"}


def test_the_new_folder_wins_and_can_be_edited(shared, gstack):
    reinstall(shared, "brain: builtin\n")
    assert gstack(*SAVE, stdin="Charge more.").json["reason"] == "policy"
    (shared / "config.yaml").write_text("")
    assert config.get("brain") == "auto"
    assert config.get(TRUST) == "shared"


def test_a_second_removal_loses_nothing(shared):
    reinstall(shared, "plans_dir: plans\n")
    config.get("brain")
    shutil.rmtree(shared)
    assert config.stored() == {"plans_dir": "plans", **CHOSEN}


def test_a_broken_policy_file_does_not_empty_the_copy(shared):
    (shared / "gbrain-repo-policy.json").write_text("{")
    config.get("brain")
    shutil.rmtree(shared)
    assert shop_is_denied()


def test_the_copy_is_obeyed_where_nothing_can_be_written(shared, monkeypatch):
    def refuse(*_):
        raise PermissionError

    reinstall(shared, "plans_dir: plans\n")
    monkeypatch.setattr(files, "write_atomic", refuse)
    assert config.get("brain") == "off"
    assert shop_is_denied()


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}'])
def test_a_copy_that_cannot_be_used_stops_a_save(shared, gstack, text):
    shutil.rmtree(shared)
    settings_copy.path().write_text(text)
    result = gstack(*SAVE, stdin="Charge more.")
    assert result.status == 1
    assert settings_copy.COPY in result.err
    assert settings_copy.path().read_text() == text


@pytest.mark.parametrize("host", ["www.github.com", "ssh.github.com"])
def test_a_policy_holds_under_a_forges_other_host_names(shared, host):
    assert not policy.for_project(frozenset({f"{host}/acme/shop"})).read
