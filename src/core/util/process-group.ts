import type { Subprocess } from "bun";

const MARK_VARIABLE = "PROOFMARK_CHILD";

/**
 * Reads `+ID` and `-ID` lines. Its input closes when we end, however we end, and it then kills the groups left. If we
 * are killed while a child starts, its id is never sent, so it is found by the mark that a `?MARK` line announced.
 */
const REAPER_SCRIPT = `groups=" " starting=
while read -r line; do
  id=\${line#?}
  case $line in
    [?]*) starting=$id ;;
    +*) groups="$groups$id " starting= ;;
    *) groups="\${groups%% $id *} \${groups#* $id }" ;;
  esac
done
end() { for id; do kill -s KILL -- "-$id"; done; }
end $groups
[ "$starting" ] || exit
# A process shows no environment while it loads a program, so one look is not enough.
for pause in 0 0.05 0.2 1; do
  sleep $pause
  end $(grep -lsxz "${MARK_VARIABLE}=$starting" /proc/[0-9]*/environ | cut -d/ -f3)
done`;

type Reaper = Subprocess<"pipe", "ignore", "ignore">;

const alive = new Set<{ kill(): void }>();
let reaper: Reaper | null | undefined;

/** A child that is started detached, with all that it starts. It does not outlive us, even when we are killed. */
export class ProcessGroup<Child extends { pid?: number }> {
  readonly child: Child;

  /** `start` must add the variables in `mark` to the child's environment. */
  constructor(start: (mark: Record<string, string>) => Child) {
    if (reaper === undefined) reaper = startReaper();
    const mark = crypto.randomUUID();
    tellReaper(`?${mark}`);
    this.child = start({ [MARK_VARIABLE]: mark });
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
