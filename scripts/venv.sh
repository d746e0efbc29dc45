# Sourced by the other scripts. `use_venv NAME REQUIREMENT` puts a ready virtual environment first on PATH.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

use_venv() {
  local venv="$root/$1" python
  # A copy of pyproject.toml marks a finished install, so a changed or interrupted one is repeated.
  if ! cmp -s "$root/pyproject.toml" "$venv/pyproject.toml"; then
    for python in "${PYTHON:-python3}" python3.14 python3.13 python3.12 python3.11 ""; do
      [ -n "$python" ] || { echo "gstack needs Python 3.11 or newer: install it, or set PYTHON." >&2; exit 1; }
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    echo "Setting up $1 (once) ..." >&2
    "$python" -m venv "$venv"
    (cd "$root" && "$venv/bin/python" -m pip install -qq --disable-pip-version-check --editable "$2")
    cp "$root/pyproject.toml" "$venv/pyproject.toml"
  fi
  export PATH="$venv/bin:$PATH"
}
