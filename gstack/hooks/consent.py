"""Whether a turn's end may do more than remind, when its command has no `--plans`.

gstack 0.1.0 installed the same command at the end of a turn alone, and its users agreed to a reminder only.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from gstack.hooks.events import Event

_OUR_COMMAND = r"""gstack['"\\]* hook\b"""


def agreed_to_plans(event: Event) -> bool:
    """Tell whether the host's settings run our hook at other events too, or do not run it at all."""
    installed = {name for file in _hook_files(event) for name in _our_events(file)}
    return installed != {"Stop"}


def _hook_files(event: Event) -> Iterator[Path]:
    from gstack.render import hosts

    host = hosts.find(event.host)
    of_project = [folder / f".{host.name}" for folder in {event.folder, event.root}]
    for folder in (hosts.expand(host.home), *of_project):
        yield from (folder / name for name in ("settings.json", "settings.local.json", "hooks.json"))


def _our_events(file: Path) -> list[str]:
    try:
        text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return []
    if not re.search(_OUR_COMMAND, text):
        return []
    try:
        hooks = json.loads(text)["hooks"].items()
    except (ValueError, LookupError, TypeError, AttributeError):
        return ["Stop"]  # What cannot be read shows no agreement
    return [name for name, groups in hooks if re.search(_OUR_COMMAND, json.dumps(groups))]
