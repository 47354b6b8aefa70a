import type { Subprocess } from "bun";

/** Reads `+ID` and `-ID` lines. Its input closes when we end, however we end, and it then kills the groups left. */
const REAPER_SCRIPT = `groups=" "
while read -r line; do
  id=\${line#?}
  case $line in
    +*) groups="$groups$id " ;;
    *) groups="\${groups%% $id *} \${groups#* $id }" ;;
  esac
done
for id in $groups; do kill -s KILL -- "-$id"; done`;

type Reaper = Subprocess<"pipe", "ignore", "ignore">;

const alive = new Set<{ kill(): void }>();
let reaper: Reaper | null | undefined;

/** A child that is started detached, with all that it starts. It does not outlive us, even when we are killed. */
export class ProcessGroup<Child extends { pid?: number }> {
  readonly child: Child;

  constructor(start: () => Child) {
    // The reaper comes first, so that the child is unknown to it for as short a time as can be.
    if (reaper === undefined) reaper = startReaper();
    this.child = start();
    if (this.child.pid === undefined) return;
    tellReaper(`+${this.child.pid}`);
    if (alive.size === 0) process.once("exit", killAll);
    alive.add(this);
  }

  kill(): void {
    if (!alive.delete(this)) return;
    if (alive.size === 0) process.off("exit", killAll);
    try {
      process.kill(-Number(this.child.pid), "SIGKILL");
    } catch {
      // The whole group has already ended.
    }
    tellReaper(`-${this.child.pid}`);
  }
}

function killAll(): void {
  for (const group of alive) group.kill();
}

function startReaper(): Reaper | null {
  try {
    const started = Bun.spawn(["/bin/sh", "-c", REAPER_SCRIPT], {
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    started.unref();
    return started;
  } catch {
    // Without a shell, only the exit handler is left to end the groups.
    return null;
  }
}

function tellReaper(line: string): void {
  Promise.try(() => Promise.all([reaper?.stdin.write(`${line}\n`), reaper?.stdin.flush()])).catch(() => {
    // Someone has killed it, and the next child gets a new one.
    reaper = undefined;
  });
}
