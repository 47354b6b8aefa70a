#!/bin/sh
# Builds the wheel, installs it in a fresh virtual environment, and runs pytest there with the given arguments.
# Neither Node.js nor Bun is on the PATH. It needs what test/support/install-python.sh installs.
set -eu
cd "$(dirname "$0")/.."
tools="${XDG_CACHE_HOME:-$HOME/.cache}/proofmark/test-python"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$tools/bin/python" -m hatchling build --target wheel --directory "$work"
"$tools/bin/python" -m venv --without-pip "$work/venv"
python="$work/venv/bin/python"
"$tools/bin/python" -m pip --python "$python" install --quiet --no-index "$work"/*.whl
# pytest and the agent frameworks are lent, since installing them again would take longer than the tests.
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
"$tools/bin/python" -c "$packages" >"$("$python" -c "$packages")/tools.pth"

PATH="$work/venv/bin" KONTINENT_BASE_URL=http://127.0.0.1:9/v1 "$python" -m pytest -p no:cacheprovider "$@"
