import { z } from "zod";
import { isRecord, validate } from "../../core/config/validate.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { asWritten } from "../../core/model/declaration.ts";
import { lostInJson } from "../../core/util/json-value.ts";
import { custom, rubric } from "../../evaluators/index.ts";
import type { CustomFunction } from "../../evaluators/structure/custom-sample.ts";
import { assertions } from "./assertions.ts";
import type { EvalCase, EvalConfig } from "./config.ts";

/** A case whose types are not known. Its `assert` is called with whatever the agent and the case give. */
type UntypedCase = EvalCase<unknown, unknown, Record<string, unknown>, unknown>;

/** Eval files are run without a type check, so a misspelt key must be refused at run time too. */
const onlyKeys = <T>(...keys: (keyof T & string)[]): z.ZodType =>
  z.strictObject(Object.fromEntries(keys.map((key) => [key, z.unknown().optional()])));

const TURN_KEYS = ["assert", "expected", "expectedOutput", "evaluators", "judge", "input"] as const;
const turnKeys = onlyKeys<EvalCase>(...TURN_KEYS);
const caseKeys = onlyKeys<EvalCase>(
  ...TURN_KEYS,
  "id",
  "context",
  "vars",
  "tags",
  "mustPass",
  "turns",
  "messages",
  "tools",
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
  "gateway",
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
  const { name, description, authoredBy, agent, subject, cases, dataset, gateway: _, ...spec } = config;
  const { evaluators, runEvaluators, thresholds, ...rest } = spec;
  requireOne({ agent, subject }, at);
  requireOne({ cases, dataset }, at);
  const listed = validate(z.array(z.unknown()).optional(), cases, { label: "cases", at });
  const rows = listed?.map((each, index) => toRow(each as UntypedCase, caseKeys, `cases[${index}]`, at));
  return {
    kind: "evaluation",
    metadata: { name, description, authored_by: authoredBy || undefined },
    spec: {
      ...asWritten({ ...rest, evaluators: Array.isArray(evaluators) ? toEntries(evaluators) : evaluators }),
      subject: subject ?? toSubject(agent),
      dataset: rows ? { kind: "fixed", rows } : { kind: "file", ...toFileDataset(dataset) },
      metrics: runEvaluators,
      thresholds:
        thresholds &&
        asWritten({ ...thresholds, regression: thresholds.regression && asWritten(thresholds.regression) }),
    },
  };
}

function toFileDataset(dataset: unknown): object {
  return isRecord(dataset) ? dataset : { path: dataset };
}

function toSubject(agent: unknown): unknown {
  if (typeof agent === "function") return { kind: "agent", run: agent };
  return hasRun(agent) ? { ...asWritten(agent), kind: "agent" } : agent;
}

/** Whether this is a function with its options, as in `{ run, timeout }`. */
function hasRun(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && "run" in value && !("kind" in value);
}

/** The entries for a list of checks. A function's Score gets the function's name, if it has one. */
function toEntries(checks: readonly unknown[]): unknown[] {
  const names = new Set(checks.map((check) => isRecord(check) && check.name));
  return checks.map((check) => {
    if (hasRun(check)) return custom(check);
    if (typeof check !== "function") return check;
    // A built-in check that was not called, as in `evaluators: [isJson]`, has its default parameters.
    if ("declaration" in check) return check();
    const name = /^[\w$]+$/.test(check.name) && !names.has(check.name) ? check.name : undefined;
    names.add(name);
    return custom(check as CustomFunction, { name });
  });
}

function toRow(written: UntypedCase, keys: z.ZodType, label: string, at: Location): object {
  validate(keys, written, { label, at });
  const { assert, expected, expectedOutput, evaluators = [], judge, turns, user, ...rest } = written;
  if (expected !== undefined && expectedOutput !== undefined) {
    const hint = "They mean the same, so give one of them.";
    throw new ProofmarkError("invalid_value", `${label} has both expected and expectedOutput`, { at, hint });
  }
  requireUsableInput(written, label, at);
  const checks = [
    ...(assert ? [assertions(assert)] : []),
    ...toEntries([evaluators].flat()),
    ...(judge ? [rubric(judge)] : []),
  ];
  return asWritten({
    ...rest,
    expected: expected === undefined ? expectedOutput : expected,
    evaluators: checks.length > 0 ? checks : undefined,
    turns: turns?.map((turn, index) =>
      typeof turn === "object" ? toRow(turn as UntypedCase, turnKeys, `${label}.turns[${index}]`, at) : turn,
    ),
    user: user && asWritten(user),
  });
}

/** Ids, hashes and reports use an input's JSON. If that left something out, two different cases would look the same. */
function requireUsableInput({ input, turns, user }: UntypedCase, label: string, at: Location): void {
  if (input == null || typeof input === "string") return;
  const lost = lostInJson(input);
  if (!lost && !turns && !user) return;
  const reason = lost ? `holds ${lost}, which is not JSON` : "must be text in a conversation";
  throw new ProofmarkError("invalid_value", `The input of ${label} ${reason}`, { at, hint: "Pass it in vars." });
}

function requireOne(choices: Record<string, unknown>, at: Location): void {
  if (Object.values(choices).filter((value) => value !== undefined).length === 1) return;
  const hint = "Give exactly one of them.";
  throw new ProofmarkError("invalid_value", `defineEval takes ${Object.keys(choices).join(" or ")}`, { at, hint });
}
