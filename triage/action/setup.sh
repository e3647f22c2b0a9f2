#!/usr/bin/env bash
# Installs the named hash-locked groups into a private environment, and sets the step output `python`.
# It adds the sentence encoder's libraries when the configuration in CONFIG_DIR names one, as `auto` does.
# It changes neither PATH nor the caller's Python, and writes only under RUNNER_TEMP.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
environment="$RUNNER_TEMP/issue-triage-venv"
workspace=$PWD
cd "$RUNNER_TEMP" # away from the workspace, whose files could shadow a module or pin another Python

fail() {
  echo "::error title=Issue triage::$1"
  echo "**Issue triage failed.** $1" >>"${GITHUB_STEP_SUMMARY:-/dev/null}"
  exit 1
}

find_python() {
  for candidate in python3 python python3.1{4,3,2,1} "${RUNNER_TOOL_CACHE:-}"/Python/3.1[1-4].*/*/bin/python; do
    if "$candidate" -I -c 'import sys; assert (3, 11) <= sys.version_info[:2] <= (3, 14); print(sys.executable)' 2>/dev/null; then
      return
    fi
  done
  return 1
}

locked=(--quiet --require-hashes --no-deps --only-binary :all:)

install_with_pip() {
  "${pip[@]}" install "${locked[@]}" --disable-pip-version-check --no-input --no-compile "$@"
}

# uv is several times faster than pip, even counting its own installation. It does not read pip's settings, so pip
# takes over when uv fails.
install_with_uv() {
  [ -z "${PIP_NO_INDEX:-}" ] && install_with_pip -r "$root/requirements/installer.txt" &&
    UV_HTTP_RETRIES=1 "$private" -I -m uv pip install "${locked[@]}" --no-config --no-cache --python "$private" \
      ${PIP_INDEX_URL:+--default-index "$PIP_INDEX_URL"} "$@"
}

install() {
  install_with_uv "$@" || install_with_pip "$@"
}

names_an_encoder() {
  [ "${IS_AUTO:-}" != true ] || return 0
  [ -n "${CONFIG_DIR:-}" ] && "$private" -I -B -c '
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from triage.config.folder import names_an_encoder
sys.exit(not names_an_encoder(pathlib.Path(sys.argv[2], sys.argv[3].strip())))' "$root" "$workspace" "$CONFIG_DIR"
}

python=$(find_python) || fail "No Python 3.11 to 3.14 was found on this runner. Add actions/setup-python before this step."
python=${python%$'\r'}

private="$environment/bin/python"
[ "${RUNNER_OS:-}" != Windows ] || private="$environment/Scripts/python.exe"

locks=()
for group in "$@"; do locks+=("$root/requirements/$group.txt"); done
wanted=$({ echo "$python"; cat "${locks[@]}"; } | cksum)

# Borrowing the runner's pip saves the seconds that installing one takes.
if "$python" -I -c 'import pip; assert int(pip.__version__.split(".")[0]) >= 23' 2>/dev/null; then
  venv=(--without-pip) pip=("$python" -I -m pip --python "$private")
else
  venv=() pip=("$private" -I -m pip)
fi

if [ "$(cat "$environment/installed" 2>/dev/null)" != "$wanted" ]; then
  "$python" -I -m venv --clear ${venv[@]+"${venv[@]}"} "$environment" ||
    fail "$python cannot make a virtual environment. Add actions/setup-python before this step."
  install "${locks[@]/#/-r}" || fail "The dependencies could not be installed. The log above has pip's reason."
  echo "$wanted" >"$environment/installed"
fi

if [ ! -e "$environment/has-encoder" ] && names_an_encoder; then
  if install -r "$root/requirements/encoder.txt"; then
    touch "$environment/has-encoder"
  else
    echo "::warning title=Issue triage::The sentence encoder's libraries could not be installed, so this run compares issues by their words."
  fi
fi
echo "python=$private" >>"$GITHUB_OUTPUT"
