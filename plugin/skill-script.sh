#!/bin/sh
# Runs gstack for a skill. scripts/plugin copies this into each one, since a skill may be installed alone.

in_plugin=$(dirname "$0")/../../..
if [ -f "$in_plugin/skill-script.sh" ]; then
    exec sh "$in_plugin/run.sh" "$@"
fi
# Other programs are called gstack too. Only ours has gstack-config beside it, in Python.
for program in "$(command -v gstack)" "$HOME/.local/bin/gstack"; do
    if grep -q '^from gstack\.' "$program-config" 2>/dev/null; then
        exec "$program" "$@"
    fi
done
echo "gstack is not installed. The user can install it from the repository that these skills came from:" >&2
echo "uv tool install git+URL, or pipx install git+URL. The package called gstack on PyPI is not it." >&2
exit 127
