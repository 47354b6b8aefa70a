// A dataset reads a case as it reads a row of a file: the input becomes text, and a blank `expected` is dropped. The
// functions of an eval file are typed by what was written, so this gives them those values back.
import { isRecord } from "../../core/config/validate.ts";
import type { Case } from "../../core/model/case.ts";
import type { Transcript } from "../../core/model/transcript.ts";
import type { Dataset } from "../../datasets/dataset.ts";
import { isBlank } from "../../datasets/values.ts";
import type { CaseChecks, EvalCase, EvalConfig } from "./config.ts";

export function withWrittenValues(dataset: Dataset, cases: EvalConfig["cases"], mayBeValues: boolean): Dataset {
  if (!cases && !mayBeValues) return dataset;
  const restore = (read: Case, written?: EvalCase): Case => ({
    ...read,
    ...(written && valuesOf(written, read)),
    output: mayBeValues && read.output ? asPossibleValue(read.output) : read.output,
  });
  return {
    ...dataset,
    async *cases() {
      let index = 0;
      for await (const batch of dataset.cases()) yield batch.map((read) => restore(read, cases?.[index++]));
    },
  };
}

/** Marks an answer that was not given as `output`, and so does not say whether it is text or a value's JSON. */
export function asPossibleValue(transcript: Transcript): Transcript {
  return { ...transcript, structuredOutput: transcript.structuredOutput ?? "unknown" };
}

function valuesOf(written: EvalCase, read: Case): Partial<Case> {
  const writtenTurns = written.turns?.filter((turn) => !isBlank(turn)) ?? [];
  return {
    inputValue: inputOf(written, read),
    varsValue: written.vars && { ...read.vars, ...written.vars },
    expectedValue: expectedOf(written),
    // Counted from the end, because the case's own input may have been put before the turns.
    turns: read.turns?.map((turn, index, { length }) => ({
      ...turn,
      expectedValue: expectedOf(writtenTurns[index - length + writtenTurns.length]),
    })),
  };
}

function inputOf({ input }: { input?: unknown }, { messages }: Case): unknown {
  if (typeof input === "string") return undefined;
  // A conversation that ends with the assistant's message gives that as the expected answer, which the agent must not see.
  return messages && Array.isArray(input) && input.at(-1)?.role === "assistant"
    ? input.slice(0, -1)
    : (input ?? undefined);
}

function expectedOf(written: CaseChecks | string | undefined): unknown {
  if (typeof written !== "object") return undefined;
  return written.expected === undefined ? written.expectedOutput : written.expected;
}

/** Only an agent function can return a value, so only beside one may a check expect an output that is not text. */
export function mayExpectValues({ agent }: EvalConfig): boolean {
  return typeof agent === "function" || (isRecord(agent) && "run" in agent);
}
