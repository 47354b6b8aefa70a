#!/bin/sh
# A Python agent under Proofmark, a bare asyncio loop and other tools. Needs what ../peers/run.sh does.
# --tools takes a pattern, to measure only some, and --runs the number of timed runs.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
installed=${XDG_CACHE_HOME:-$HOME/.cache}/proofmark/bench
sh "$here/../peers/install.sh" "$installed" >&2
(cd "$here/../.." && bun scripts/bundle.js)

# Some tools send telemetry even when told not to, so all of them run where there is no network but loopback.
unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh bun "$here/measure.ts" "$installed" "$@"
