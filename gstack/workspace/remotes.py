"""The names of a repository's remote, as `host/owner/repo`."""

import re
import subprocess
from pathlib import Path

from gstack import git
from gstack.text import one_line

_URL = re.compile(r"[a-z+]+://(?:.*@)?([^/:@]+)(?::\d*)?/([^?#]+).*", re.I)
_SCP_STYLE = re.compile(r"(?:[^/]*@)?([^/:@]+):(?!//)(.+)")
_NO_SUCH_KEY = 1  # The exit status of `git config --get-regexp` when nothing matches


def remote_name(url: str) -> str:
    """Return `host/owner/repo`, without scheme, credentials or port. A local path has no such name."""
    match = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not match:
        return ""
    return one_line(f"{match[1]}/{match[2].strip('/')}").lower().removesuffix(".git")


def names(root: Path) -> list[str]:
    """Return every spelling of the main remote, the truest first. There is none without a remote.

    `insteadOf` and SSH aliases give one remote several names, and a policy may be set under any of them.
    """
    settings = _settings(root)
    has_rewrites = any(key.startswith("url.") for key, _ in settings)
    remotes = [(key, url) for key, url in settings if key.startswith("remote.")]
    remotes.sort(key=lambda remote: remote[0] != "remote.origin.url")
    for key, configured in remotes:
        url = configured
        if has_rewrites:
            remote = key.removeprefix("remote.").removesuffix(".url")
            url = git.run(root, "remote", "get-url", "--", remote).strip()
        spellings = [_behind_ssh_alias(url), remote_name(url), remote_name(configured)]
        if any(spellings):
            return [name for name in dict.fromkeys(spellings) if name]
    return []


def _settings(root: Path) -> list[tuple[str, str]]:
    """Return the remotes' URLs and the rules that rewrite URLs, as keys and values."""
    done = git.call(root, "config", "--null", "--get-regexp", r"^(remote\..*\.url|url\..*\.insteadof)$")
    if done.returncode not in (0, _NO_SUCH_KEY):
        raise git.GitError(root, git.complaint(done))
    items = (item.partition("\n") for item in done.stdout.decode(errors="replace").split("\0") if item)
    return [(key, value) for key, _, value in items]


def _behind_ssh_alias(url: str) -> str:
    """Return the remote's name with the host that the user's SSH settings put for its alias, if they do."""
    host, _, repository = remote_name(url).partition("/")
    over_ssh = "ssh" in url.partition("://")[0] or "://" not in url
    ssh_settings = Path.home() / ".ssh" / "config"
    if not host or not over_ssh or not ssh_settings.is_file():
        return ""
    as_typed = re.search(re.escape(host), url, re.I)
    try:
        # With -G, ssh prints its settings for the host and connects to nothing.
        command = ["ssh", "-G", "-F", str(ssh_settings), "--", as_typed[0] if as_typed else host]
        printed = subprocess.run(command, input=b"", capture_output=True, timeout=5, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""  # Then git cannot reach the alias either
    found = re.search(r"(?m)^hostname (\S*[a-z])$", printed.decode(errors="replace").lower())
    if not found:
        return ""
    # Forges offer SSH on port 443 under a second host name, which teammates do not use.
    real_host = found[1].removeprefix("ssh.").removeprefix("altssh.")
    return f"{real_host}/{repository}"
