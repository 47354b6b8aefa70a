import { isRecord } from "../../../core/config/validate.ts";
import { readJson } from "../../../core/util/json.ts";
import { SOURCE_WORD } from "./sources.ts";

const CITING_KEY = new RegExp(
  `^(?:cited_?|used_?|supporting_?)?${SOURCE_WORD}(?:_?(?:ids?|used|cited|doc(?:ument)?s?|files?|urls?))?$`,
  "i",
);
const ID_KEYS = [/(?:^|_)id$|[a-z]Id$/, /^(?:source|url|file(?:_?name)?|doc(?:ument)?|index|title)$/i];

/** Writes a JSON answer as prose: its strings, and then what stands under keys such as `sources`, as a list of them. */
export function asProse(answer: string): string {
  const json = readJson(answer)?.value;
  // The whole of "[1]" is JSON too.
  if (!isRecord(json) && !(Array.isArray(json) && json.some(isRecord))) return answer;
  const lines: string[] = [];
  const ids: string[] = [];
  // The queue grows as it is read, so that no depth of nesting overflows the stack.
  const queue: [value: unknown, cites: boolean][] = [[json, false]];
  for (const [value, cites] of queue) {
    if (value === null || value === "") continue;
    if (Array.isArray(value)) for (const item of value) queue.push([item, cites]);
    else if (!isRecord(value)) (cites ? ids : lines).push(String(value));
    else if (cites) queue.push([idIn(value), true]);
    else for (const [key, part] of Object.entries(value)) queue.push([part, CITING_KEY.test(key)]);
  }
  return `${lines.join("\n")}\n\nSources:\n${ids.map((id) => `- ${id}`).join("\n")}`;
}

/** An object with no key for an id is a map from ids to something else. */
function idIn(source: Record<string, unknown>): unknown {
  const keys = Object.keys(source);
  const key = ID_KEYS.map((pattern) => keys.find((each) => pattern.test(each))).find(Boolean);
  return key === undefined ? keys : source[key];
}
