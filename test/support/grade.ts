import { configSchema } from "../../src/core/config/config.ts";
import { diskFiles } from "../../src/core/config/files.ts";
import { textTranscript } from "../../src/core/model/transcript.ts";
import { prepareCheck } from "../../src/evaluators/check.ts";
import { parseCheckSpec } from "../../src/evaluators/entry.ts";

export const freeCall = () => ({ signal: new AbortController().signal, admit() {}, record() {} });

export function scopeAt(folder = ".", config = {}, trusted = true) {
  const files = diskFiles(folder);
  return { files, trusted, config: { ...configSchema.parse(config), files } };
}

/** Prepares one evaluator entry as the engine does, for tables of cases too long to start a process for each. */
export async function grader(entry, setup = {}) {
  const check = await prepareCheck(parseCheckSpec(entry), { ...scopeAt(), ...setup });
  return async (output, row = {}) => {
    const testCase = { id: "case", input: "", vars: {}, tags: [], ...row };
    const transcript = typeof output === "string" ? textTranscript(output) : { ...textTranscript(""), ...output };
    check.validateCase(testCase);
    const [score] = await check.score({ transcript, testCase, baseline: row.baseline, call: freeCall() }, entry.kind);
    return score;
  };
}

export const grade = async (entry, output, row = {}) => (await grader(entry))(output, row);
