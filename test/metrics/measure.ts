import { validate } from "../../src/core/config/validate.ts";
import { textTranscript } from "../../src/core/model/transcript.ts";

let count = 0;

/** One line of cases.jsonl. `transcript` holds what differs from a plain answer, or is null. */
export function result({ transcript = {}, ...rest } = {}) {
  return {
    id: `case-${count++}`,
    candidate: "default",
    trial: 0,
    status: "passed",
    score: 1,
    scores: [],
    transcript: transcript && { ...textTranscript(""), ...transcript },
    ...rest,
  };
}

/** Feeds results to the entry that a metric's TypeScript function returned. */
export function measure({ declaration, params }, results, setup = {}) {
  const valid = validate(declaration.params, params, { label: declaration.kind });
  const accumulator = declaration.start(valid, { repeats: false, sovereignty: "unknown", ...setup });
  for (const each of results) accumulator.add(each);
  return accumulator.finish();
}
