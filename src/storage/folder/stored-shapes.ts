// What readers rely on in a run folder. Unknown keys are kept, and what the format does not promise has a default,
// so that the runs of other releases open whole.
import { z } from "zod";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { EXIT_CODES, type RunRecord } from "../../core/model/run.ts";
import { noSpend } from "../../core/model/spend.ts";
import { parseExactly } from "../../core/util/long-integers.ts";

const object = z.looseObject;
const list = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const text = z.string();
const texts = z.array(text);
const hashes = z.record(text, text);
const count = z.number();
const share = count.min(0).max(1);
/** JSON writes NaN and Infinity as null. */
const figure = count.nullable().default(null);
const interval = z.tuple([figure, figure]);
const classification = z.enum(Object.keys(EXIT_CODES));
const error = object({ code: text, message: text, candidate: text.optional() });
const spend = object({ calls: count, cachedCalls: count, inputTokens: count, outputTokens: count, eur: figure });
const spent = spend.default({ ...noSpend() });
const cases = object({ count, ids: texts });

const score = object({
  name: text,
  value: z.union([count, text, z.null()]),
  comment: text.default(""),
  interval: interval.optional(),
  evaluator: text.optional(),
  weight: count.nonnegative().optional(),
});

const comparison = object({
  baseline: text,
  paired: count,
  before: figure,
  after: figure,
  difference: figure,
  interval,
  pValue: figure,
  adjustedPValue: figure,
  broke: cases,
  fixed: cases,
  leftOut: object({ added: cases, removed: cases, edited: cases, errored: cases, evaluators: texts }),
});

const summary = object({
  sovereignty: text.default("unknown"),
  judge: figure,
  latencyP50Ms: figure,
  eurPerCase: figure,
});

const candidate = object({
  name: text,
  model: text.nullable().default(null),
  classification,
  cases: object({ total: count, passed: count, failed: count, errored: count }),
  scores: list(score),
  gates: list(
    object({
      name: text,
      min: count.optional(),
      max: count.optional(),
      outcome: z.enum(["met", "missed", "set_aside"]),
    }),
  ),
  summary: summary.prefault({}),
  spend: object({ subject: spent, judge: spent, simulator: spent }).prefault({}),
  tags: list(object({ tag: text, cases: count, overallScore: figure, passRate: figure })),
  comparison: comparison.optional(),
  stability: object({ flaky: cases, steadyFailures: cases }).optional(),
});

const provenance = object({
  gitCommit: text,
  judgeModel: text,
  judgedBy: z.record(text, object({ models: texts, checks: texts })),
  subjectSettings: hashes,
  subjectVersion: text,
  baselineRef: text,
  evaluatorHashes: hashes,
  subjectHashes: hashes,
  overrides: object({}),
  workspace: object({ commit: text.optional(), modified: hashes, untracked: hashes, outputs: texts }),
  extent: object({ results: z.record(text, count), leftOut: texts }),
  failedIn: texts,
  rescored: text,
  answeredAt: text,
}).partial();

const run = object({
  format: z.literal(1),
  id: text,
  suite: text,
  verdict: z.enum(["pass", "fail"]),
  classification,
  reasons: list(error),
  candidates: z.array(candidate),
  baseline: text.optional(),
  winner: text.optional(),
  notes: list(text),
  narrowed: object({ candidates: texts, cases: texts, tags: texts, failed: text }).partial().optional(),
  file: text.optional(),
  startedAt: z.iso.datetime({ offset: true }).default(new Date(0).toISOString()),
  durationMs: count.default(0),
  provenance: provenance.prefault({}),
});

const transcript = object({
  finalText: text,
  toolCalls: list(object({ name: text, error: text.optional() })),
  messages: z.array(object({ role: text, content: text, turn: count, name: text.optional() })).optional(),
  context: z.array(object({ id: text.optional(), text })).optional(),
  usage: object({ inputTokens: count, outputTokens: count }).optional(),
  costEur: count.nullish(),
  latencyMs: count.nullish(),
  error: text.nullable().default(null),
});

const line = object({
  id: text,
  candidate: text,
  trial: count,
  status: z.enum(["passed", "failed", "errored"]),
  score: share.nullable(),
  input: text.default(""),
  tags: texts.optional(),
  rowHash: text.default(""),
  transcript: transcript.nullable().default(null),
  scores: list(score.extend({ value: share })),
  judges: hashes.optional(),
  spend: object({ subject: spend, judge: spend, simulator: spend }).partial().optional(),
  error: error.optional(),
  masked: object({ salt: text, secrets: z.array(text.nullable()) }).optional(),
});

const result = z.compile(line);

function parse(shape: z.ZodType, what: string, json: string, file: string): unknown {
  const refuse = (reason: string): never => {
    throw new ProofmarkError("run_unreadable", `${what} ${reason}`, { at: { file } });
  };
  let value: unknown;
  try {
    value = parseExactly(json);
  } catch (error) {
    refuse(`is not JSON: ${messageOf(error)}`);
  }
  const parsed = shape.safeParse(value);
  return parsed.data ?? refuse(`has no valid ${z.core.toDotPath(parsed.error?.issues[0]?.path ?? []) || "content"}`);
}

export function parseRecord(json: string, file: string): RunRecord {
  return parse(run, "The run", json, file) as RunRecord;
}

export function parseResult(json: string, file: string): CaseResult {
  return parse(result, "A line", json, file) as CaseResult;
}
