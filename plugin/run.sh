#!/bin/sh
# Runs a gstack command for one of the plugin's skills, after installing gstack if that has not happened yet.

root=$(cd "${0%/*}/.." && pwd) || exit 127
# shellcheck source=plugin/common.sh
. "$root/plugin/common.sh"

WAIT_SECONDS=100 # A host gives a command two minutes
unset CLAUDE_PLUGIN_DATA # In the model's shell, it could only be another plugin's

find_users_program && exec "$program" "$@"
name_own_install
find_own_program && exec "$program" "$@"

if ! mkdir -p "$installs" 2>/dev/null || ! touch "$installs" 2>/dev/null; then
    echo "gstack has yet to install itself, and cannot write to $installs. Run this once outside the sandbox." >&2
    exit 127
fi
is_installing || start_install
wait_for_install $WAIT_SECONDS && exec "$program" "$@"
if is_installing; then
    echo "gstack is still installing itself. Run this again in a minute." >&2
else
    tail -n 5 "$own.log" >&2
    echo "gstack could not install itself: it needs uv or Python 3.11+, and PyPI. The log is $own.log." >&2
fi
exit 127
