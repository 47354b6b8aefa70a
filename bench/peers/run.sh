#!/bin/sh
# Proofmark, a bare loop and other tools, side by side. Needs Linux, GNU time, micromamba and Python 3.
# --tools and --work take a pattern, to measure only some.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
installed=${XDG_CACHE_HOME:-$HOME/.cache}/proofmark/bench
sh "$here/install.sh" "$installed" >&2
(cd "$here/../.." && bun scripts/bundle.js)

# Some tools send telemetry even when told not to, so all of them run where there is no network but loopback.
unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh bun "$here/measure.ts" "$installed" "$@"

rm -rf "$installed/proofmark"
mkdir "$installed/proofmark"
(cd "$here/../.." && bun pm pack --quiet --filename "$installed/proofmark/package.tgz" >/dev/null)
(cd "$installed/proofmark" && echo '{}' >package.json && bun add --silent ./package.tgz && rm package.tgz)
printf '\nInstalled size in MB, without the runtime:\n'
(cd "$installed" && du -sm proofmark vitest-evals evalite promptfoo inspect)
