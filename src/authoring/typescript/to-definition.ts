import { z } from "zod";
import { isRecord, validate } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { asWritten } from "../../core/model/declaration.ts";
import { rubric } from "../../evaluators/index.ts";
import { assertions } from "./assertions.ts";
import type { Checks, EvalCase, EvalConfig } from "./config.ts";

/** Bun runs files without checking their types, so a misspelt key must be refused here too. */
const onlyKeys = <T>(...keys: (keyof T & string)[]): z.ZodType =>
  z.strictObject(Object.fromEntries(keys.map((key) => [key, z.unknown().optional()])));

const CHECK_KEYS = ["assert", "expectedOutput", "evaluators", "judge", "input"] as const;
const turnKeys = onlyKeys<EvalCase>(...CHECK_KEYS);
const caseKeys = onlyKeys<EvalCase>(
  ...CHECK_KEYS,
  "id",
  "context",
  "vars",
  "tags",
  "mustPass",
  "turns",
  "user",
  "files",
  "toolResults",
  "output",
  "model",
  "trial",
);
const configKeys = onlyKeys<EvalConfig>(
  "name",
  "agent",
  "subject",
  "candidates",
  "baseline",
  "judgeModel",
  "authoredBy",
  "description",
  "trials",
  "concurrency",
  "evaluators",
  "runEvaluators",
  "thresholds",
  "cases",
  "dataset",
);

/** The Definition that says the same as a `defineEval` call, so that both are validated and run by the same code. */
export function toDefinition(config: EvalConfig, at: Location): unknown {
  validate(configKeys, config, { label: "defineEval", at });
  const { name, description, authoredBy, agent, subject, cases, dataset, runEvaluators, thresholds, ...rest } = config;
  requireOne({ agent, subject }, at);
  requireOne({ cases, dataset }, at);
  const listed = validate(z.array(z.unknown()).optional(), cases, { label: "cases", at });
  const rows = listed?.map((each, index) => toRow(each as EvalCase, caseKeys, `cases[${index}]`, at));
  return {
    kind: "evaluation",
    metadata: { name, description, authored_by: authoredBy || undefined },
    spec: {
      ...asWritten(rest),
      subject: agent ?? subject,
      dataset: rows ? { kind: "fixed", rows } : { kind: "file", ...(isRecord(dataset) ? dataset : { path: dataset }) },
      metrics: runEvaluators,
      thresholds:
        thresholds &&
        asWritten({ ...thresholds, regression: thresholds.regression && asWritten(thresholds.regression) }),
    },
  };
}

function toRow(written: Checks & Partial<EvalCase>, keys: z.ZodType, label: string, at: Location): object {
  validate(keys, written, { label, at });
  const { assert, expectedOutput, evaluators = [], judge, turns, user, ...rest } = written;
  const checks = [...(assert ? [assertions(assert)] : []), ...[evaluators].flat(), ...(judge ? [rubric(judge)] : [])];
  return asWritten({
    ...rest,
    expected: expectedOutput,
    evaluators: checks.length > 0 ? checks : undefined,
    turns: turns?.map((turn, index) =>
      typeof turn === "object" ? toRow(turn, turnKeys, `${label}.turns[${index}]`, at) : turn,
    ),
    user: user && asWritten(user),
  });
}

function requireOne(choices: Record<string, unknown>, at: Location): void {
  if (Object.values(choices).filter((value) => value !== undefined).length === 1) return;
  const hint = "Give exactly one of them.";
  throw new ProofmarkError("invalid_value", `defineEval takes ${Object.keys(choices).join(" or ")}`, { at, hint });
}
