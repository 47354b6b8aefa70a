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

const alive = new Set<ProcessGroup>();
let reaper: Subprocess<"pipe", "ignore", "ignore"> | null | undefined;

/** A child that was started detached, with all that it starts. It does not outlive us, even when we are killed. */
export class ProcessGroup {
  constructor(private readonly leader: number) {
    if (alive.size === 0) process.once("exit", killAll);
    alive.add(this);
    tellReaper(`+${leader}`);
  }

  kill(): void {
    if (!alive.delete(this)) return;
    if (alive.size === 0) process.off("exit", killAll);
    try {
      process.kill(-this.leader, "SIGKILL");
    } catch {
      // The whole group has already ended.
    }
    tellReaper(`-${this.leader}`);
  }
}

function killAll(): void {
  for (const group of alive) group.kill();
}

function tellReaper(line: string): void {
  try {
    if (reaper === undefined) {
      reaper = Bun.spawn(["/bin/sh", "-c", REAPER_SCRIPT], { stdio: ["pipe", "ignore", "ignore"], detached: true });
      reaper.unref();
    }
    reaper?.stdin.write(`${line}\n`);
    Promise.resolve(reaper?.stdin.flush()).catch(() => {});
  } catch {
    // Without a shell, only the exit handler is left to end the groups.
    reaper = null;
  }
}
