import type { Behaviour, CheckedConversation } from "../exploration.ts";
import { fails, toolsCalledIn } from "../results.ts";
import type { ExploreSession } from "../session.ts";

/**
 * Delta debugging. It tries to drop halves, then quarters, down to single parts, and keeps each cut that still fails.
 */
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

/** Looks for a shorter input that fails a behaviour in the same way. It runs the subject at most `maxRuns` times. */
export class Shrinker {
  private readonly tried = new Set<string>();

  constructor(
    private readonly session: ExploreSession,
    private readonly behaviour: Behaviour,
    /** The shortest failing conversation so far. */
    public example: CheckedConversation,
    private readonly maxRuns: number,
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
    if (this.tried.has(key) || this.tried.size >= this.maxRuns) return false;
    this.tried.add(key);
    const [outcome] = await this.session.run([{ turns, behaviours: [this.behaviour] }]);
    // If the shorter input calls a tool that the longer one did not, its failure may be a different fault.
    const before = toolsCalledIn(this.example.outcome);
    if (
      !outcome ||
      !fails(outcome, this.behaviour.id) ||
      toolsCalledIn(outcome).some((tool) => !before.includes(tool))
    ) {
      return false;
    }
    this.example = { turns, outcome };
    return true;
  }
}
