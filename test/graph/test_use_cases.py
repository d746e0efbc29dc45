"""Each command's work can be called from Python, and gives a typed result."""

from pathlib import Path

import pytest

from gstack.graph import prose, scaffold
from gstack.graph.codes import Code
from gstack.graph.faults import FaultError
from gstack.graph.importing.draft import Note
from gstack.graph.importing.run import import_workflow
from gstack.graph.migrating.run import migrate
from gstack.graph.terms import Release
from gstack.graph.validate import validate
from gstack.graph.workspace import Scope
from test.graph import inputs, sample


def test_a_provider_is_made_filled_migrated_and_validated_without_printing(capsys):
    sample.write(".", inputs.FILES)
    folder = Path("p")
    assert scaffold.init(folder, "Demo").manifest == folder / "provider.yaml"
    assert import_workflow(Path("flow.yaml"), folder).graph == "release-train"
    assert migrate(Scope(folder), Release.V0_3, write=True).written
    verdict = validate(Scope(folder))
    assert verdict.valid
    assert verdict.providers[0].release is Release.V0_3
    assert capsys.readouterr().out == ""


def test_a_refusal_carries_its_faults():
    with pytest.raises(FaultError) as raised:
        validate(Scope(Path("nowhere")))
    assert raised.value.faults[0].code is Code.FILE_MISSING


@pytest.mark.parametrize("note", Note)
def test_every_note_has_its_sentence(note):
    assert f"macro {note}(" in (prose.TEMPLATES / "phrases.j2").read_text()
