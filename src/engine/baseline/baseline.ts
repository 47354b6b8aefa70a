import { z } from "zod";
import { isRecord } from "../../core/config/validate.ts";
import type { Advice } from "../../core/error-codes/kind.ts";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { Baseline, CaseScores } from "../../core/model/baseline.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type * as Schemas from "../../core/model/schemas/baseline.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { hashOf } from "../../core/util/hash.ts";
import { compareText, plural } from "../../core/util/text.ts";
import { restoreNames } from "../masking/names.ts";
import { portableRowHash } from "../plan/row-hash.ts";
import { roundScore } from "./pairing.ts";
import { type RunResults, scoreSheets } from "./score-sheet.ts";

const FORMAT = 1;

/** The name of a suite's baseline, beside its Definition or eval file. Two suites never share one. */
export function baselineFileName(suite: string): string {
  const safe = suite.replace(/[^\w.-]+|^\./g, "-").slice(0, 80);
  return `${safe === suite ? safe : `${safe}-${hashOf(suite).slice(0, 6)}`}.baseline.json`;
}

/** Reduces a run to a baseline. It refuses a run that lacks a score for any case. */
export async function toBaseline({ record, results }: RunResults): Promise<Baseline> {
  const refuse = (flaw: string, advice: Advice): never => {
    throw new ProofmarkError("run_not_acceptable", `Run ${record.id} ${flaw}, so it cannot be the baseline`, advice);
  };
  const { candidates, narrowed, earlyStop, reasons } = record;
  const errored = candidates.reduce((sum, { cases }) => sum + cases.errored, 0);
  if (candidates.length === 0)
    refuse("did not get through its cases", { hint: reasons[0]?.message ?? "", remedy: reasons[0]?.remedy });
  if (errored > 0) {
    refuse(`has ${plural(errored, "errored case")}`, { remedy: { action: "resume", run: record.id } });
  }
  if (narrowed) refuse("was narrowed to some cases or candidates", { hint: "Accept a run of the whole evaluation." });
  if (earlyStop) refuse("stopped early", { hint: "Accept a run without early stopping." });
  let unread = candidates.reduce((sum, { cases }) => sum + cases.total, 0);
  const sheets = await scoreSheets(results);
  for (const { cases } of sheets) for (const { trials = 1 } of cases.values()) unread -= trials;
  if (unread !== 0) refuse("does not hold the results that it counts", { hint: "Run the evaluation again." });
  return { suite: record.suite, run: record.id, provenance: provenanceToKeep(record), candidates: sheets };
}

/** The runtime is left out, so that a baseline is the same file whichever runtime wrote it. */
function provenanceToKeep({ provenance }: RunRecord): Baseline["provenance"] {
  const { proofmark, gitCommit, subjectVersion, datasetHash, judgeModel, rubricVersion, evaluatorHashes } = provenance;
  const { judgedBy, hashVersion } = provenance;
  return {
    proofmark,
    gitCommit,
    subjectVersion,
    datasetHash,
    judgeModel,
    judgedBy,
    rubricVersion,
    hashVersion,
    evaluatorHashes,
  };
}

/** JSON with one case a line, sorted, so that a diff shows just the cases that changed. */
export function baselineText({ candidates, ...head }: Baseline): string {
  const round = (_key: string, value: unknown): unknown => (typeof value === "number" ? roundScore(value) : value);
  const lines = candidates.flatMap(({ candidate, cases }) =>
    [...cases.keys()].sort().map((id) => {
      const { score, checks, ...rest } = cases.get(id) as CaseScores;
      rest.row = portableRowHash(rest.row);
      const sorted = Object.fromEntries(Object.entries(checks).sort(([a], [b]) => compareText(a, b)));
      return `    ${JSON.stringify({ candidate, id, score, checks: sorted, ...rest }, round)}`;
    }),
  );
  const opening = JSON.stringify({ format: FORMAT, ...head }, null, 2).replace(/\n}$/, "");
  return `${opening},\n  "cases": [\n${lines.join(",\n")}\n  ]\n}\n`;
}

const RESTORE_OR_RENEW: Advice = { hint: "Restore it from git, or renew it.", remedy: { action: "accept_baseline" } };

/** Compiling a schema pays only for a file with at least this many cases. */
const COMPILE_FROM_LINES = 200;

/** `file` names the text in errors. */
export function parseBaseline(text: string, file: string): Baseline {
  const fail = (reason: string, advice = RESTORE_OR_RENEW): never => {
    throw new ProofmarkError("baseline_invalid", reason, { at: { file }, ...advice });
  };
  let value: unknown;
  try {
    value = JSON.parse(restoreNames(text));
  } catch (error) {
    fail(
      /^<{7} /m.test(text)
        ? "The baseline has an unresolved merge conflict"
        : `The baseline is not JSON (${messageOf(error)})`,
    );
  }
  if (isRecord(value) && Number(value.format) > FORMAT) {
    fail("The baseline was written by a later release", { hint: "Upgrade Proofmark." });
  }
  // The schemas are built only for a run that has a baseline.
  const { baselineFileSchema, baselineLineSchema }: typeof Schemas = require("../../core/model/schemas/baseline.ts");
  const refuse = (error: z.ZodError | undefined, ...within: PropertyKey[]): never =>
    fail(`The baseline has no valid ${z.core.toDotPath([...within, ...(error?.issues[0]?.path ?? [])]) || "content"}`);
  const { data, error } = baselineFileSchema.safeParse(value);
  const { cases, suite, run, provenance } = data ?? refuse(error);
  const lineSchema = cases.length < COMPILE_FROM_LINES ? baselineLineSchema : z.compile(baselineLineSchema);
  const sides = new Map<string, Map<string, CaseScores>>();
  for (const [index, line] of cases.entries()) {
    if (!z.validate(lineSchema, line)) return refuse(lineSchema.safeParse(line).error, "cases", index);
    const side = getOrCreate(sides, line.candidate, () => new Map());
    if (side.has(line.id)) fail(`The baseline lists a case of ${line.candidate} twice`);
    side.set(line.id, line);
  }
  return { suite, run, provenance, candidates: [...sides].map(([candidate, cases]) => ({ candidate, cases })) };
}
