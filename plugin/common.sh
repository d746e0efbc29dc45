# shellcheck shell=sh disable=SC2034,SC2154
# What the plugin's scripts share: their folders, and how they find a gstack or start to install one.
# The caller sets $root, the plugin's folder. gstack/install/plugin.py knows the same folders.

# Installs are a cache, outside the plugin's data folder, which the model's shell is not told of.
cache=$HOME/.cache
case ${XDG_CACHE_HOME-} in /*) cache=$XDG_CACHE_HOME ;; esac
state=$HOME/.local/state
case ${XDG_STATE_HOME-} in /*) state=$XDG_STATE_HOME ;; esac
installs=$cache/gstack/plugin
spool=$state/gstack/plugin-spool-1
case ${GSTACK_HOME-} in /*)
    installs=$GSTACK_HOME/cache/plugin
    spool=$GSTACK_HOME/plugin-spool-1
    ;;
esac

has() {
    command -v "$1" >/dev/null 2>&1
}

is_older_than() { # A path, and a number of minutes
    [ -n "$(find "$1" -prune -mmin +"$2" 2>/dev/null)" ]
}

# Print the version of gstack-planning that a script belongs to, or nothing.
# Other programs are called gstack too, and one starts a server, so none is run to find out.
version_of() {
    script=$(readlink -f "$1") || script=$1
    grep -q '^from gstack\.' "$script" 2>/dev/null || return 0
    for record in "${script%/*}"/../lib*/python*/*-packages/gstack_planning-*.dist-info; do
        if [ -d "$record" ]; then
            record=${record##*/gstack_planning-}
            echo "${record%.dist-info}"
            return
        fi
    done
}

is_new_enough() {
    found=$(version_of "$1")
    [ -n "$found" ] || return 1
    needed=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/pyproject.toml")
    printf '%s\n' "$needed" "$found" | sort -c -t . -k 1,1n -k 2,2n -k 3,3n 2>/dev/null || return 1
    [ "$1" = "${known_good-}" ] || "$1" hook --host auto --plans </dev/null >/dev/null 2>&1
}

# Set $program to a gstack of ours that the user installed. pipx and uv use ~/.local/bin, which PATH may lack.
find_users_program() {
    folders=$PATH:$HOME/.local/bin:
    while [ -n "$folders" ]; do
        folder=${folders%%:*}
        folders=${folders#*:}
        case $folder in /*) ;; *) continue ;; esac # A relative one would lead into the repository
        if [ -x "$folder/gstack" ] && is_new_enough "$folder/gstack"; then
            program=$folder/gstack
            return 0
        fi
    done
    return 1
}

# Set $own to the place of the plugin's own install. It is named by a checksum, so an update gets a new one.
name_own_install() {
    checksum=$(
        cd "$root" &&
            find pyproject.toml gstack skills resolvers -name __pycache__ -prune -o -type f -exec cksum {} + |
            LC_ALL=C sort | cksum
    )
    own=$installs/${checksum%% *}
}

# Set $program to the plugin's own install, if that is finished and its Python is still there.
find_own_program() {
    [ -x "$own/bin/gstack" ] && [ -x "$own/bin/python" ] || return 1
    program=$own/bin/gstack
    touch -c "$own" 2>/dev/null || true # One that goes unused for a month is removed
}

# Tell whether an install is under way. Its claim is a link whose target is its process id.
is_installing() {
    installer=$(readlink "$own.claim") || return 1
    kill -0 "$installer" 2>/dev/null && ! is_older_than "$own.claim" 30
}

# Start an install that outlives this process and the host, and set $started to its process id.
start_install() {
    detach="nohup"
    has setsid && detach="setsid"
    "$detach" sh "$root/plugin/install.sh" "$own" </dev/null >/dev/null 2>&1 &
    started=$!
}

# Wait until the install has ended, for at most this many seconds.
wait_for_install() {
    deadline=$(($(date +%s) + $1))
    until find_own_program || [ "$(date +%s)" -ge "$deadline" ]; do
        is_installing || kill -0 "${started-}" 2>/dev/null || break
        sleep 0.1
    done
    find_own_program
}
