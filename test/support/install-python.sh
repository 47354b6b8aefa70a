#!/bin/sh
# Installs the Python packages that the tests and CI need into a virtual environment, once for each machine.
set -eu
folder="${XDG_CACHE_HOME:-$HOME/.cache}/proofmark/test-python"
wanted="$(dirname "$0")/python-requirements.txt"
cmp -s "$wanted" "$folder/installed.txt" && exit
[ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted"
cp "$wanted" "$folder/installed.txt"
