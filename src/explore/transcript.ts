import { textTranscript } from "../core/model/transcript.ts";
import { type Exhibit, historyExhibits } from "../evaluators/judges/evidence.ts";
import type { Example } from "./exploration.ts";

/** What was said and done, in order, each line with its speaker. */
export function linesOf({ turns: [input = ""], outcome }: Example): Exhibit[] {
  const transcript = outcome.transcript ?? textTranscript("");
  const history = historyExhibits(transcript, { id: "", input, vars: {}, tags: [] });
  return [...history, ["assistant", transcript.finalText]];
}
