#!/bin/sh
# Installs gstack from the plugin's own files, and makes the link $1 lead to it.
# Each attempt builds in a folder of its own, and the link comes last, so a half-made install is never used.

root=$(cd "${0%/*}/.." && pwd) || exit 1
# shellcheck source=plugin/common.sh
. "$root/plugin/common.sh"
own=$1
build=$own.build-$$

claim() {
    is_installing && return 1
    if [ -n "$installer" ]; then # That one was interrupted
        rm -rf "$own.claim"
        [ "$(readlink "$own")" = "$own.build-$installer" ] || rm -rf "$own.build-$installer"
    fi
    ln -s $$ "$own.claim"
}

# Both installers are given the folder, never a name: `gstack` on PyPI is somebody else's package.
install_with_uv() {
    has uv &&
        uv venv --no-project --python '>=3.11' "$build" &&
        uv pip install --python "$build/bin/python" --reinstall-package gstack-planning .
}

install_with_pip() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if has "$python" && "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            "$python" -I -m venv --clear "$build" || continue
            "$build/bin/python" -I -m pip install --no-input .
            return
        fi
    done
    echo "gstack needs uv, or Python 3.11 or later with its venv module."
    return 1
}

remove_unused_installs() {
    find "$installs" -mindepth 1 -maxdepth 1 ! -type l -mtime +30 -exec rm -rf {} +
    find -L "$installs" -mindepth 1 -maxdepth 1 -type l ! -name '*.claim' -exec rm -f {} +
}

umask 077
mkdir -p "$installs" && claim || exit 1
if find_own_program; then # Another attempt has just finished
    rm -f "$own.claim"
    exit 0
fi

# The user's repository is a stranger's input, and its uv.toml or .python-version must have no say.
cd "$root" || exit 1
unset PYTHONPATH PYTHONHOME
exec >"$own.log" 2>&1
if { install_with_uv || install_with_pip; } && "$build/bin/gstack" --version; then
    rm -f "$own" "$own.failed"
    ln -sn "$build" "$own"
    rm -f "$own.claim"
    sh "$root/plugin/hook.sh" replay
    remove_unused_installs
    # In a sandbox, Python could not store what it compiles.
    nice "$build/bin/python" -I -m compileall -q "$build/lib"
    exit 0
fi
rm -rf "$build"
touch "$own.failed" "$own.untold"
rm -f "$own.claim"
exit 1
