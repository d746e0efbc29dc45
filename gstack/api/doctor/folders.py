"""The state of the settings and the data folder, for `gstack doctor`."""

import os
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path

from gstack import catalog, config, moving, paths, settings_copy
from gstack.diagnostic import Diagnostic
from gstack.errors import GstackError
from gstack.text import plural


def check_settings() -> Iterator[Diagnostic]:
    """Yield each setting that cannot be understood or followed."""
    yield from _lost_settings()
    for key, value in config.stored().items():
        if meant := config.mistyped(key, value):
            yield Diagnostic("Settings", False, config.mistyped_message(key, meant))
        elif config.setting_for(key):
            try:
                config.get(key)
            except GstackError as error:
                yield Diagnostic("Settings", False, str(error))
    for folder in catalog.missing_folders():
        yield Diagnostic("Settings", False, catalog.missing_message(folder), f"mkdir -p {_quoted(folder)}")


def _lost_settings() -> Iterator[Diagnostic]:
    """Yield what is obeyed from our copy. Policies are only counted, since they name other projects."""
    lost = config.lost()
    names = list(lost.settings)
    if projects := [key for key in lost.policies if not key.startswith("_")]:
        names.append(f"the policy of {plural(len(projects), 'project')}")
    if names:
        detail = (
            f"{paths.settings()} was removed, as the TypeScript gstack's uninstaller does. "
            f"These are still obeyed, from {settings_copy.path()}: {', '.join(names)}."
        )
        fix = f"gstack config set brain {config.get('brain')}    # any `config set` puts them all back"
        yield Diagnostic("Settings", False, detail, fix)


def check_data() -> Iterator[Diagnostic]:
    """Yield whether the data folder can be written, and what an earlier version left in the old one."""
    data, old = paths.data(), paths.settings()
    store = data / paths.STORE
    if not paths.can_write(data):
        fix = f"chmod u+w {_quoted(data)}    # in a sandbox, allow writing there; or set GSTACK_HOME"
        yield Diagnostic("Data", False, f"{data} cannot be written, so nothing can be saved.", fix)
    elif store.exists() and not os.access(store, os.R_OK | os.W_OK):
        detail = f"{store} cannot be written, so nothing can be saved."
        yield Diagnostic("Data", False, detail, f"chmod 600 {_quoted(store)}")
    if data != old:
        yield from (_left_behind(old, name) for name in moving.left_behind(old, data))
        yield from _codex_sandbox(old, data)
    elif not os.environ.get("GSTACK_HOME"):
        detail = (
            f"It is still in {old}, which the TypeScript gstack's uninstaller removes. "
            f"It moves with the first command that can write to {paths.platform_data()}."
        )
        yield Diagnostic("Data", True, detail)


def _left_behind(old: Path, name: str) -> Diagnostic:
    there = f"GSTACK_HOME={_quoted(old)} gstack"
    set_aside = f"mv {_quoted(old / name)} {_quoted(old / name)}.old"
    if name != paths.STORE:
        detail = (
            f"An earlier gstack wrote {old / name} after the move, and it is not in use. Upgrade that gstack."
        )
        if name == paths.INSTALLS:
            return Diagnostic(
                "Data", False, detail, f"gstack setup    # takes up what it installed\n{set_aside}"
            )
        return Diagnostic("Data", False, detail, f"{set_aside}    # it holds the text from before an upgrade")
    detail = (
        f"An earlier gstack keeps a second store, {old / name}, which is not in use. "
        "Upgrade that gstack, and bring its pages over."
    )
    export = _quoted(old / "second-store")
    steps = [
        f"{there} outbox flush",
        f"{there} export {export}",
        f"gstack import {export}",
        f"{there} bets list    # in each project; add them again with `gstack bets add`",
        set_aside,
    ]
    return Diagnostic("Data", False, detail, "\n".join(steps))


def _codex_sandbox(old: Path, data: Path) -> Iterator[Diagnostic]:
    """Yield a finding if Codex may write to the old place, and not to the new one."""
    file = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    try:
        named = tomllib.loads(file.read_text("utf-8"))["sandbox_workspace_write"]["writable_roots"]
        roots = [Path(root).expanduser() for root in named]
    except (OSError, ValueError, LookupError, TypeError):
        return
    if old in roots and not any(data.is_relative_to(root) for root in roots):
        detail = f"Codex may write to {old} but not to {data}, so its saves fail."
        yield Diagnostic("Data", False, detail, f'Add "{data}" to writable_roots in {file}')


def _quoted(path: Path) -> str:
    return shlex.quote(str(path))
