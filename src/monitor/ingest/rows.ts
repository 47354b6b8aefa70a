import { uploadedFiles } from "../../core/config/files.ts";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { iso } from "../../core/model/alert.ts";
import { askedText, asText, type Case } from "../../core/model/case.ts";
import { textTranscript } from "../../core/model/transcript.ts";
import { errorText } from "../../core/replies/chat-log.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { quote } from "../../core/util/text.ts";
import { Attachments } from "../../datasets/attachments.ts";
import { ColumnMapper, normalizeColumnName } from "../../datasets/columns.ts";
import type { DatasetRow } from "../../datasets/dataset.ts";
import { toCase } from "../../datasets/row.ts";
import { invalidValueError, isBlank, parseCell, toName } from "../../datasets/values.ts";
import { duplicateKeyOf, type IncomingSample, type TrafficSample } from "./sample.ts";

/** These columns are ignored, because permission to send traffic must not include choosing the checks. */
const IGNORED_COLUMNS = new Set(["evaluators", "mustpass", "files", "turns", "assert", "asserts"]);
/** The columns that traffic has and dataset rows do not, spelt as `normalizeColumnName` returns them. */
const TRAFFIC_COLUMNS = new Set(["time", "version", "session", "scores", "latencyms", "costeur", "error"]);
const MAX_SCORES = 20;
/** An epoch time under this is read as seconds. Read as milliseconds, it would be before 1974. */
const SECONDS_BELOW = 1e11;
const LATEST_TIME = Date.UTC(9999, 0);

/** The id and the time for a row that has none. */
interface RowDefaults {
  id(): string;
  time: number;
}

/**
 * Makes a reader of traffic rows, which are recorded dataset rows that may add `time`, `version`, `session` and
 * `scores`. Set `cells` for rows from a table such as CSV, where every value is text.
 */
export function rowReader(cells = false): (row: DatasetRow, defaults: RowDefaults) => IncomingSample {
  const setup = { columns: new ColumnMapper(), attachments: new Attachments(uploadedFiles(new Map())), cells };
  const folded = new Map<string, string>();

  return ({ value, at }, defaults) => {
    try {
      if (!isRecord(value)) {
        throw invalidValueError("A row", value, 'Write a mapping, such as { "input": "Hi", "output": "Hello" }.');
      }
      const traffic: Record<string, unknown> = {};
      const rest: Record<string, unknown> = {};
      for (const key in value) {
        if (folded.size > 1000) folded.clear();
        const name = getOrCreate(folded, key, normalizeColumnName);
        if (TRAFFIC_COLUMNS.has(name)) traffic[name] = isBlank(value[key]) ? undefined : value[key];
        else if (name === "user" && isRecord(value[key])) rest.user = toJson(value[key]);
        else if (!IGNORED_COLUMNS.has(name) && key !== "__proto__") rest[key] = value[key];
      }
      // `toCase` is asynchronous only for a row with files, and that column is ignored here.
      const testCase = toCase({ value: rest, at }, setup) as Case;
      const sample = toSample(testCase, traffic, defaults);
      return { sample, key: testCase.id ? duplicateKeyOf(sample) : null };
    } catch (error) {
      throw error instanceof ProofmarkError ? error.locatedAt(at) : error;
    }
  };
}

function toSample(testCase: Case, traffic: Record<string, unknown>, defaults: RowDefaults): TrafficSample {
  const { id, messages = [], expected, context, vars, tags, model, trial } = testCase;
  // A sample has one input, so a conversation goes into it whole, where checks and masking see all of it.
  const input = messages.length > 1 ? askedText(testCase) : testCase.input;
  const error = errorText(traffic.error);
  const output =
    error === undefined ? testCase.output : { ...(testCase.output ?? textTranscript("")), completed: false, error };
  if (!output) {
    throw new ProofmarkError("output_missing", "The row has no output", {
      hint: "Send the app's answer as output, or its failure as error.",
    });
  }
  output.latencyMs ??= toAmount("latency_ms", traffic.latencyms);
  output.costEur ??= toAmount("cost_eur", traffic.costeur);
  return {
    id: id || defaults.id(),
    input: input || (output.messages?.find(({ role }) => role === "user")?.content ?? ""),
    expected,
    context,
    vars,
    tags,
    model,
    trial,
    output,
    time: traffic.time === undefined ? defaults.time : toTime(traffic.time),
    version: traffic.version === undefined ? undefined : toName("version", traffic.version),
    session: traffic.session === undefined ? undefined : toName("session", traffic.session),
    scores: traffic.scores === undefined ? undefined : toScores(parseCell(traffic.scores)),
  };
}

function toAmount(name: string, written: unknown): number | undefined {
  if (written === undefined) return undefined;
  const amount = typeof written === "object" ? Number.NaN : Number(written);
  if (amount >= 0 && amount < Infinity) return amount;
  throw invalidValueError(name, written, "Write a number that is not negative.");
}

/** A time without a zone is read as UTC, whatever the server's own zone is. */
function toTime(written: unknown): number {
  const text = asText(written).trim();
  const [, day, clock = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(Z|[+-][\d:]+)?)?$/i.exec(text) ?? [];
  const epoch = Number(text) < SECONDS_BELOW ? Number(text) * 1000 : Number(text);
  const time = day ? Date.parse(`${day}T${clock}${zone.length === 3 ? `${zone}:00` : zone}`) : Math.round(epoch);
  // Date.parse takes 30 February for a day in March.
  if (time >= 0 && time < LATEST_TIME && (!day || iso(Date.parse(day)).startsWith(day))) return time;
  throw invalidValueError(
    "time",
    written,
    "Write it like 2026-03-01T06:00:00Z, or as seconds or milliseconds since 1970.",
  );
}

/** Reads the app's own scores, written as `{ name: value }` or as a list of `{ name, value }`. */
function toScores(written: unknown): Record<string, number> {
  const hint = 'Write names with true, false or a number in 0..1, such as { "thumbs_down": true }.';
  if (typeof written !== "object" || written === null) throw invalidValueError("scores", written, hint);
  const entries = Array.isArray(written)
    ? written.map((score) => [score?.name, score?.value])
    : Object.entries(written);
  if (entries.length > MAX_SCORES) {
    throw new ProofmarkError("invalid_row", `The row has over ${MAX_SCORES} scores`, { hint: "" });
  }
  return Object.fromEntries(
    entries
      .filter(([, value]) => value !== null)
      .map(([name, value]) => {
        if (typeof name !== "string" || !/^\P{Cc}{1,100}$/u.test(name))
          throw invalidValueError("A score's name", name, hint);
        if (typeof value === "boolean" || (typeof value === "number" && value >= 0 && value <= 1)) {
          return [name, Number(value)];
        }
        throw invalidValueError(`The score ${quote(name)}`, value, hint);
      }),
  );
}
