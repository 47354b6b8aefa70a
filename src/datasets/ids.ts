import { isRecord } from "../core/config/validate.ts";
import { askedText, type Case } from "../core/model/case.ts";
import { xxHash64 } from "../core/util/hash.ts";
import { HashCounter } from "./hash-counter.ts";

/**
 * Gives each case without an id the hash of what it asks. Repeats get `-2`, `-3`… within their model and trial,
 * so that recorded rows pair up. Baselines store these ids: what is hashed, and how, must never change.
 */
export function idAssigner(): (testCase: Case) => void {
  const seen = new HashCounter();
  return (testCase) => {
    if (testCase.id !== "") return;
    const { context, vars, turns, user, files, model, trial } = testCase;
    const asked = [
      askedText(testCase),
      context,
      sorted(vars),
      turns?.map((turn) => turn.input),
      sorted(user),
      files?.map((file) => file.hash),
    ];
    // This runs for every row each time the dataset is read, and `hashOf` would be several times slower.
    const hash = xxHash64(JSON.stringify(asked));
    const repeat = seen.add(model === undefined && trial === undefined ? hash : xxHash64(`${trial} ${model}`, hash));
    const id = hash.toString(16).padStart(16, "0");
    testCase.id = repeat === 1 ? id : `${id}-${repeat}`;
  };
}

/** Sorts keys, so that reordering the columns does not change an id. */
function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value === "bigint") return String(value);
  if (!isRecord(value) || value instanceof Date) return value;
  const keys = Object.keys(value).sort();
  return { entries: keys.map((key) => [key, sorted(value[key])]) };
}
