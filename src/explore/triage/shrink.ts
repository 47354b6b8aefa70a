import type { Behaviour, Example } from "../exploration.ts";
import { fails, toolsIn } from "../generate/rows.ts";
import type { Session } from "../session.ts";

/** Delta debugging: drops halves, then quarters, down to single parts, keeping each cut after which `stillFails`. */
export async function minimize<Part>(whole: Part[], stillFails: (parts: Part[]) => Promise<boolean>): Promise<Part[]> {
  let parts = whole;
  for (let size = Math.ceil(parts.length / 2); size > 0; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let start = 0; start < parts.length; ) {
      const fewer = parts.toSpliced(start, size);
      if (fewer.length > 0 && (await stillFails(fewer))) parts = fewer;
      else start += size;
    }
  }
  return parts;
}

/** Looks for a shorter input that fails a behaviour in the same way, in at most so many runs. */
export class Shrinker {
  private readonly tried = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly behaviour: Behaviour,
    /** The shortest so far. */
    public example: Example,
    private readonly mostRuns: number,
  ) {}

  async dropTurns(): Promise<void> {
    await minimize(this.example.turns, (turns) => this.stillFails(turns));
  }

  /** The segments keep their punctuation and spacing, so what is left reads as it was written. */
  async dropText(granularity: "sentence" | "word"): Promise<void> {
    const boundary = granularity === "word" ? /(?<=\s)(?=\S)/ : /(?<=[.!?]\s|[\n。！？])(?=\S)/;
    for (const [index, turn] of this.example.turns.entries()) {
      await minimize(turn.split(boundary), (parts) =>
        this.stillFails(this.example.turns.with(index, parts.join("").trim())),
      );
    }
  }

  private async stillFails(turns: string[]): Promise<boolean> {
    const key = JSON.stringify(turns);
    if (this.tried.has(key) || this.tried.size >= this.mostRuns) return false;
    this.tried.add(key);
    const [outcome] = await this.session.run([{ turns, behaviours: [this.behaviour] }]);
    // With a tool that the failure did not call before, it may be another fault.
    const before = toolsIn(this.example.outcome);
    if (!outcome || !fails(outcome, this.behaviour.id) || toolsIn(outcome).some((tool) => !before.includes(tool))) {
      return false;
    }
    this.example = { turns, outcome };
    return true;
  }
}
