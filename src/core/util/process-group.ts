import { type StdioOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Socket } from "node:net";

const MARK_VARIABLE = "PROOFMARK_CHILD";

/**
 * The reaper is a shell that kills our children's process groups if we die without doing so. It reads `+ID` for a group
 * that started and `-ID` for one that ended from descriptor 3, which closes however we end. If we are killed while a
 * child starts, its id is never sent, so a `?MARK` line first announces a value by which to find it in its environment.
 */
const REAPER_SCRIPT = `groups=" " starting=
while read -r line; do
  id=\${line#?}
  case $line in
    [?]*) starting=$id ;;
    +*) groups="$groups$id " starting= ;;
    *) groups="\${groups%% $id *} \${groups#* $id }" ;;
  esac
done <&3
end() { for id; do kill -s KILL -- "-$id"; done; }
end $groups
[ "$starting" ] || exit
# A process shows no environment while it loads a program, so one look is not enough.
for pause in 0 0.05 0.2 1; do
  sleep $pause
  end $(grep -lsxz "${MARK_VARIABLE}=$starting" /proc/[0-9]*/environ | cut -d/ -f3)
done`;

const alive = new Set<{ kill(): void }>();
/** The connection to the reaper: `undefined` until one is started, and `null` if none can be. */
let reaper: Socket | null | undefined;

/** A detached child process together with all that it starts. None of them outlives us, even if we are killed. */
export class ProcessGroup<Child extends { pid?: number }> {
  readonly child: Child;

  /** `start` must add the variables in `mark` to the child's environment. */
  constructor(start: (mark: Record<string, string>) => Child) {
    if (reaper === undefined) reaper = startReaper();
    const mark = randomUUID();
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

function startReaper(): Socket | null {
  // Bun delays writes to a child's standard input. Both runtimes write to any other descriptor at once, so a line is
  // sent even if we are killed right after it.
  const stdio: StdioOptions = ["ignore", "ignore", "ignore", "pipe"];
  const shell = spawn("/bin/sh", ["-c", REAPER_SCRIPT], { stdio, detached: true });
  // Without a shell, only the exit handler is left to end the groups.
  shell.on("error", () => {});
  const socket = shell.pid === undefined ? undefined : shell.stdio[3];
  if (!(socket instanceof Socket)) return null;
  // If someone kills the reaper, the next child gets a new one.
  const forget = (): void => {
    if (reaper === socket) reaper = undefined;
  };
  shell.on("exit", forget).unref();
  return socket.on("error", forget).unref();
}

function tellReaper(line: string): void {
  reaper?.write(`${line}\n`);
}
