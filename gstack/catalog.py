"""The skills and kinds of page that gstack knows: the shipped ones, and those in `skill_dirs`."""

import itertools
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from gstack import config, paths
from gstack.errors import GstackError, UsageError, unknown

TEMPLATE = "SKILL.md.j2"
AUTOPLAN = "autoplan"  # The shipped skill that runs the others


class Skill(NamedTuple):
    name: str
    prefix: str  # Of its pages' slugs
    title: str  # What its pages' titles begin with
    tag: str  # On its pages, and at the end of its documents' names
    weight: float  # The chance that its bets get by default
    folder: Path | None = None  # None for a kind that `save` knows but that has no template here


def shipped() -> dict[str, Skill]:
    """Return every skill that comes with gstack: the reviews by falling weight, and then autoplan."""
    skills = sorted(
        _in_folder(paths.shipped("skills")), key=lambda skill: (skill.name == AUTOPLAN, -skill.weight)
    )
    return {skill.name: skill for skill in skills}


def reviews() -> dict[str, Skill]:
    """Return the five skills that a feature can have had or still lack. autoplan only runs them."""
    return {name: skill for name, skill in shipped().items() if name != AUTOPLAN}


def templates() -> dict[str, Skill]:
    """Return every skill that can be rendered. A user's own replaces a shipped one of the same name."""
    if missing := missing_folders():  # To go on would take its skills for removed
        raise GstackError(missing_message(missing[0]))
    return _templates_at_hand()


def _templates_at_hand() -> dict[str, Skill]:
    skills = shipped()
    for folder in filter(os.path.isdir, _own_folders()):
        skills.update({skill.name: skill for skill in _in_folder(folder)})
    return skills


def _own_folders() -> list[Path]:
    return [Path(name).expanduser() for name in config.get_list("skill_dirs")]


def missing_folders() -> list[Path]:
    """Return what `skill_dirs` names that is no folder, such as one on a disk that is not mounted."""
    return list(itertools.filterfalse(os.path.isdir, _own_folders()))


def missing_message(folder: Path) -> str:
    return f"The setting skill_dirs names {folder}, which is no folder. Make it, or unset it."


def kinds() -> dict[str, Skill]:
    """Return everything that `--skill` accepts. A missing folder of skills does not keep the others from saving."""
    file = paths.shipped("skills") / "kinds.yaml"
    without_template = {name: _skill(name, fields, file) for name, fields in _read(file).items()}
    return without_template | _templates_at_hand()


def find(name: str) -> Skill:
    known = kinds()
    if name in known:
        return known[name]
    error = unknown("skill", name, known)
    if missing := missing_folders():
        raise UsageError(f"{error} {missing_message(missing[0])}")
    raise error


def check_name(name: str) -> None:
    """Raise unless `--skill` accepts this name. A shipped skill is told by its folder, with no YAML to load."""
    if name not in [template.parent.name for template in paths.shipped("skills").glob(f"*/{TEMPLATE}")]:
        find(name)


def _in_folder(parent: Path) -> list[Skill]:
    """Return the skills whose templates lie in the folders of `parent`."""
    skills = []
    for template in sorted(parent.glob(f"*/{TEMPLATE}")):
        file = template.with_name("skill.yaml")
        fields = _read(file) if file.exists() else {}
        skills.append(_skill(template.parent.name, fields, file)._replace(folder=template.parent))
    return skills


def _read(file: Path) -> dict[str, Any]:
    import yaml

    try:
        fields = yaml.load(file.read_bytes(), yaml.CBaseLoader) or {}
    except yaml.YAMLError as error:
        raise GstackError(f"{file} is not valid YAML: {error}. Mend it.") from error
    if not isinstance(fields, dict):
        raise GstackError(f"{file} is not a mapping. Give it the keys prefix, title, tag and weight.")
    return fields


def _skill(name: str, fields: dict[str, Any], file: Path) -> Skill:
    """Return the skill that these fields of `file` describe, with defaults for those left out."""
    values = {"prefix": name, "title": name.replace("-", " ").title(), "tag": name, "weight": "0.5"}
    for key, value in fields.items():
        if key not in values:
            raise GstackError(f"{file}: {unknown('key', key, values)}")
        values[key] = str(value)
    if not re.fullmatch(r"[\w-]+(/[\w-]+)*", values["prefix"]):
        raise GstackError(
            f"{file}: the prefix '{values['prefix']}' is no slug. Use letters, digits, - and /."
        )
    if not re.fullmatch(r"0?\.\d+|0|1(\.0*)?", values["weight"]):
        raise GstackError(f"{file}: the weight '{values['weight']}' is not a number from 0 to 1. Mend it.")
    return Skill(name, values["prefix"].lower(), values["title"], values["tag"], float(values["weight"]))
