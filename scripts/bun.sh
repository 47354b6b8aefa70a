#!/bin/sh
# Runs Bun with the given arguments. First it installs Bun (from npm, into .tools/) and the dependencies if they are
# missing. Installing also builds the package.
set -eu
cd "$(dirname "$0")/.."
if ! command -v bun >/dev/null 2>&1; then
  PATH="$PWD/.tools/node_modules/.bin:$PATH"
  command -v bun >/dev/null 2>&1 || npm install --prefix .tools --no-audit --no-fund --loglevel error bun@1.5.0 >&2
fi
# Bun reads package-lock.json, and installs much faster than npm.
bun install --frozen-lockfile --silent
exec bun "$@"
