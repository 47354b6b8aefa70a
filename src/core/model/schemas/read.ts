import { z } from "zod";
import { messageOf, ProofmarkError } from "../../errors.ts";
import { parseExactly } from "../../util/long-integers.ts";
import { withFormerScoresRead } from "./former-scores.ts";
import { type CaseResult, caseResultSchema } from "./result.ts";
import { type RunRecord, runRecordSchema } from "./run.ts";

/** A run can have a million results, and a compiled schema reads them several times faster. */
let compiledResultSchema: z.ZodType<CaseResult> | undefined;

export function parseRecord(json: string, file?: string): RunRecord {
  return parse(runRecordSchema, "The run", json, file);
}

export function parseResult(json: string, file?: string): CaseResult {
  compiledResultSchema ??= z.compile(caseResultSchema);
  const result = parse(compiledResultSchema, file === undefined ? "A result" : "A line", json, file);
  return withFormerScoresRead(result, json);
}

function parse<Value>(schema: z.ZodType<Value>, what: string, json: string, file?: string): Value {
  const refuse = (reason: string): never => {
    throw new ProofmarkError("run_unreadable", `${what} ${reason}`, { at: file === undefined ? undefined : { file } });
  };
  let value: unknown;
  try {
    value = parseExactly(json);
  } catch (error) {
    refuse(`is not JSON: ${messageOf(error)}`);
  }
  const parsed = schema.safeParse(value);
  return parsed.success
    ? parsed.data
    : refuse(`has no valid ${z.core.toDotPath(parsed.error.issues[0]?.path ?? []) || "content"}`);
}
