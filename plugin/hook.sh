#!/bin/sh
# Hands a host's event to `gstack hook`. Usage: hook.sh [start | replay]
# hooks.json makes the exit status 0 whatever happens here, since a host takes 2 as "block this prompt".

root=${0%/plugin/hook.sh}
# shellcheck source=plugin/common.sh
. "$root/plugin/common.sh"
# shellcheck source=plugin/spool.sh
. "$root/plugin/spool.sh"

WAIT_SECONDS=15  # For an install with uv, at the start of a conversation
RETRY_MINUTES=10 # After a failed install
choice=${CLAUDE_PLUGIN_DATA:-$installs}/program # Holds the path of the gstack that last answered

# gstack keeps the edits in a folder that an update replaces. A clone that is used in place has git for that.
unset GSTACK_PLUGIN_ROOT
case $root in */plugins/cache/*) export GSTACK_PLUGIN_ROOT="$root" ;; esac

hand_over() {
    [ -x "$program" ] || return 1
    replay_spool
    answer=$(printf '%s\n' "$event" | "$program" hook --host auto --plans) || return
    [ -n "$answer" ] || take_warning
    [ -z "$answer" ] || printf '%s\n' "$answer"
}

remember_program() {
    [ "$program" = "$known_good" ] && return
    mkdir -p "${choice%/*}" && printf '%s\n' "$program" >"$choice.$$" && mv -f "$choice.$$" "$choice"
}

# A failed install is tried again only at the start of a later conversation, and nobody waits for it.
install() {
    if [ -e "$own.failed" ]; then
        if [ "$moment" = start ] && is_older_than "$own.failed" $RETRY_MINUTES; then
            start_install
        fi
        return 1
    fi
    is_installing || start_install
    [ "$moment" = start ] && has uv && wait_for_install $WAIT_SECONDS
}

choose_program() {
    find_users_program && return
    name_own_install
    find_own_program || install
}

tell_of_failure_once() {
    [ -e "$own.untold" ] && rm "$own.untold" 2>/dev/null || return 0
    printf '{"systemMessage": "%s %s.log. %s"}\n' \
        "The gstack plugin could not install its program, which needs uv or Python 3.11+, and PyPI. See" \
        "$(json_text "$own")" \
        "It will try again in a later conversation, and keeps the plans that you approve until then."
}

moment=${1-}
program=
[ -r "$choice" ] && IFS= read -r program <"$choice"
known_good=$program
if [ "$moment" = replay ]; then
    choose_program && remember_program && replay_spool
    exit 0
fi

event=$(cat)
if [ "$moment" != start ]; then
    hand_over && exit 0 # The usual way, which starts nothing but cat and gstack
    known_good=
fi
if choose_program; then
    remember_program
    hand_over && exit 0
elif [ "$moment" = start ] && hand_over; then
    exit 0 # The install from before an update serves until the new one is ready
fi
if spool_if_approval; then
    tell_of_failure_once
else
    tell_of_lost_plan
fi
exit 0
