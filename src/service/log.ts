import pino from "pino";
import { ProofmarkError } from "../core/errors.ts";
import { redact } from "../core/util/redact.ts";
import { isDatabaseOutage } from "../storage/sql/drivers/outage.ts";

export type Log = pino.Logger;

/** Writes JSON lines, by default to standard error. Log a failure as `{ error }`. */
export function createLog(level: string, write = (line: string): unknown => process.stderr.write(line)): Log {
  const options: pino.LoggerOptions = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    serializers: { error: describeError },
  };
  return pino(options, { write: (line) => void write(redact(line)) });
}

/** An error's message can quote a row or an answer, so only its code and its stack are logged. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return {};
  const { name, message, stack = "" } = error;
  const code = "code" in error ? error.code : undefined;
  if (error instanceof ProofmarkError) return { code };
  if (isDatabaseOutage(error)) return { code, message };
  const frames = stack.replace(message, "").split("\n");
  return { name, code, stack: frames.filter((line) => /^\s+at /.test(line)).map((line) => line.trim()) };
}
