import pino from "pino";
import { messageOf, ProofmarkError } from "../core/errors.ts";
import { redact } from "../core/util/redact.ts";
import { isOutage } from "../storage/sql/drivers/outage.ts";

export type Log = pino.Logger;

/** JSON lines on standard error. Log a failure as `{ error }`. */
export function createLog(level: string): Log {
  const options: pino.LoggerOptions = {
    level,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    serializers: { error: describe },
  };
  return pino(options, { write: (line) => void process.stderr.write(redact(line)) });
}

/** A message can quote a row or an answer, so only the code and the place are logged. */
function describe(error: unknown): object {
  const { name, code, stack = "" } = Object(error);
  if (error instanceof ProofmarkError) return { code };
  if (isOutage(error)) return { code, message: messageOf(error) };
  const frames = String(stack).replace(messageOf(error), "").split("\n");
  return { name, code, stack: frames.filter((line) => /^\s+at /.test(line)).map((line) => line.trim()) };
}
