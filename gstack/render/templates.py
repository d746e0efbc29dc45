"""Turns a skill's folder into the files that a host loads."""

import functools
import re
import stat
import traceback
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from gstack import catalog, config, files, paths
from gstack.catalog import Skill
from gstack.errors import GstackError, unknown
from gstack.render import header, hosts
from gstack.render.hosts import Host

MAIN = "SKILL.md"
_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, optimized=False)  # Compiling is the cost
_NOTHING = "\0"  # Stands for a resolver that has no text, until its line is taken out
_LINE_OF_NOTHING = rf"[ \t]*{_NOTHING}[ \t{_NOTHING}]*\n"
# Between two blank lines, one of those goes too. A single blank line stays, as it parts two paragraphs.
_WHERE_NOTHING = re.compile(rf"(?<=\n\n)(?:{_LINE_OF_NOTHING})+\n|^{_LINE_OF_NOTHING}|{_NOTHING}", re.M)


class Target(NamedTuple):
    """Everything, besides the templates and settings, that the rendered text depends on."""

    host: Host
    blocks: bool
    program: str = "gstack"  # As a shell needs it
    names: Mapping[str, str] = {}  # Skills that are installed under another name
    portable: bool = False  # Whether the text may go to other machines

    def name_of(self, skill: str) -> str:
        return self.names.get(skill, skill)


class File(NamedTuple):
    data: bytes
    executable: bool = False


def choose(names: Sequence[str]) -> list[Skill]:
    """Return the named skills, or all of them."""
    known = catalog.templates()
    for name in names:
        if name not in known:
            raise unknown("skill", name, known)
    return [skill for skill in known.values() if not names or skill.name in names]


def render_folder(skill: Skill, target: Target) -> dict[str, File]:
    """Return every file of the skill by relative path, in the order to write them in: SKILL.md comes last."""
    folder = _folder(skill)
    others = {}
    for path in _visible_files(folder):
        name = path.relative_to(folder).as_posix()
        if name not in (catalog.TEMPLATE, "skill.yaml", MAIN):
            with path.open("rb") as stream:
                others[name] = File(
                    files.read_bytes(stream, str(path)), bool(path.stat().st_mode & stat.S_IXUSR)
                )
    return others | {MAIN: File(render_text(skill, target).encode())}


def _visible_files(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files that are not hidden. Follow links, by which templates share references, but no circle."""
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__pycache__")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from _visible_files(path, above)


def render_text(skill: Skill, target: Target) -> str:
    """Return the skill's SKILL.md."""
    source = _folder(skill) / catalog.TEMPLATE
    values = _values(skill, target)
    for path, resolver in _resolvers().items():  # A resolver can use those whose names sort before its own
        values[path.name.removesuffix(".md.j2")] = _fill(resolver, path, values).strip() or _NOTHING
    text = _fill(_read_template(source), source, values)
    text = _WHERE_NOTHING.sub("", text).rstrip() + "\n"
    name = target.name_of(skill.name)
    text = header.rewrite(text, folder=skill.name, name=name, host=target.host, where=str(source))
    _check_substitution(text, target.host, source)
    return text


def _read_template(source: Path) -> str:
    if source.is_relative_to(paths.shipped("skills")):
        return source.read_text(encoding="utf-8")  # Detecting the encoding is slow, and we know ours
    return files.read_text(source)


def _folder(skill: Skill) -> Path:
    if skill.folder is None:
        raise unknown("skill", skill.name, catalog.templates())
    return skill.folder


def _values(skill: Skill, target: Target) -> dict[str, Any]:
    """Return what a template can use, apart from the resolvers."""
    return {
        "skill": skill,
        "host": target.host,
        "blocks": target.blocks,
        "program": target.program,
        "plans_dir": _plans_dir(target),
        "use": lambda name: f"`{target.host.invoke.format(target.name_of(name))}`",
        "link": lambda name: f"[{target.name_of(name)}](../{target.name_of(name)}/{MAIN})",
    }


def _plans_dir(target: Target) -> str:
    """Return the user's folder for plans, or nothing where it would carry a path of this machine to another.

    A repository can choose another, so the shipped skills ask gstack and keep this only as a fallback.
    """
    folder = config.get("plans_dir")
    if target.portable and folder.startswith(("/", "~")):
        return ""
    return folder.rstrip("/")


@functools.cache
def _resolvers() -> dict[Path, str]:
    return {
        path: path.read_text(encoding="utf-8") for path in sorted(paths.shipped("resolvers").glob("*.md.j2"))
    }


def _fill(text: str, source: Path, values: dict[str, Any]) -> str:
    """Render a template. An error names its file and line."""
    try:
        return _compile(text).render(values)
    except jinja2.TemplateSyntaxError as error:
        reason = str(error.message).removesuffix(".")
        advice = "Mend it, or put literal braces between {% raw %} and {% endraw %}."
        raise GstackError(f"{source}, line {error.lineno}: {reason}. {advice}") from error
    except Exception as error:  # A template is a program, and can raise anything
        raise GstackError(f"{source}, line {_failing_line(error)}: {_reason(error, values)}") from error


def _failing_line(error: Exception) -> int:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == "<template>":
            return frame.lineno or 1
    return 1


def _reason(error: Exception, values: dict[str, Any]) -> str:
    undefined = re.fullmatch(r"'(\w+)' is undefined", str(error))
    if undefined:
        return str(unknown("placeholder", undefined[1], values))
    return f"{error}. Mend the template."


@functools.cache
def _compile(text: str) -> jinja2.Template:
    return _JINJA.from_string(text)


def _check_substitution(text: str, host: Host, source: Path) -> None:
    """Refuse text that the host, or another that reads its folder, would replace or run."""
    for reader in hosts.readers(host):
        found = re.search(reader.substitutes, text) if reader.substitutes else None
        if found:
            line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
            via = "" if reader is host else ", which loads skills from the same folder,"
            raise GstackError(
                f'{source}: {reader.label}{via} would substitute {found[0]} in "{line.strip()[:120]}". '
                "Reword it: 5 USD for a price, ${1} in a shell script."
            )
