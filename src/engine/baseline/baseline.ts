import { z } from "zod";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import type { JudgedBy, RunRecord } from "../../core/model/run.ts";
import { hashOf } from "../../core/util/hash.ts";
import { compareText, plural } from "../../core/util/text.ts";
import { restoreNames } from "../masking/names.ts";
import { portableRowHash } from "../plan/row-hash.ts";
import type { RunResults } from "./compare.ts";
import { rounded } from "./pairing.ts";
import { type CaseScores, type Side, scoreSheets } from "./score-sheet.ts";

const FORMAT = 1;

/** An accepted run, reduced to what later runs are compared with. It holds no input and no output. */
export interface Baseline {
  suite: string;
  run: string;
  provenance: { evaluatorHashes?: Record<string, string>; judgedBy?: JudgedBy; [fact: string]: unknown };
  candidates: Side[];
}

/** The name of a suite's baseline, beside its Definition or eval file. Two suites never share one. */
export function baselineFileName(suite: string): string {
  const safe = suite.replace(/[^\w.-]+|^\./g, "-").slice(0, 80);
  return `${safe === suite ? safe : `${safe}-${hashOf(suite).slice(0, 6)}`}.baseline.json`;
}

/** Refuses a run that does not show how every case does. */
export async function toBaseline({ record, results }: RunResults): Promise<Baseline> {
  const refuse = (flaw: string, hint: string): never => {
    throw new ProofmarkError("run_not_acceptable", `Run ${record.id} ${flaw}, so it cannot be the baseline`, { hint });
  };
  const { candidates, narrowed, earlyStop, reasons } = record;
  const errored = candidates.reduce((sum, { cases }) => sum + cases.errored, 0);
  if (candidates.length === 0) refuse(`did not get through its cases`, reasons[0]?.message ?? "");
  if (errored > 0) {
    refuse(`has ${plural(errored, "errored case")}`, `Finish it with \`proofmark run --resume ${record.id}\`.`);
  }
  if (narrowed) refuse("was narrowed to some cases or candidates", "Accept a run of the whole evaluation.");
  if (earlyStop) refuse("stopped early", "Accept a run without --early-stop.");
  let due = candidates.reduce((sum, { cases }) => sum + cases.total, 0);
  const sheets = await scoreSheets(results);
  for (const { cases } of sheets) for (const { trials = 1 } of cases.values()) due -= trials;
  if (due !== 0) refuse("does not hold the results that it counts", "Run the evaluation again.");
  return { suite: record.suite, run: record.id, provenance: provenanceToKeep(record), candidates: sheets };
}

function provenanceToKeep({ provenance }: RunRecord): Baseline["provenance"] {
  const { proofmark, gitCommit, subjectVersion, datasetHash, judgeModel, rubricVersion, evaluatorHashes } = provenance;
  const { judgedBy } = provenance;
  return { proofmark, gitCommit, subjectVersion, datasetHash, judgeModel, judgedBy, rubricVersion, evaluatorHashes };
}

/** JSON with one case a line, sorted, so that a diff shows just the cases that changed. */
export function baselineText({ candidates, ...head }: Baseline): string {
  const round = (_key: string, value: unknown): unknown => (typeof value === "number" ? rounded(value) : value);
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

const RENEW = "Restore it from git, or renew it with `proofmark baseline accept`.";

/** `file` names the text in errors. */
export function parseBaseline(text: string, file: string): Baseline {
  const fail = (reason: string, hint = RENEW): never => {
    throw new ProofmarkError("baseline_invalid", reason, { at: { file }, hint });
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
  if (Object(value).format > FORMAT) fail("The baseline was written by a later release", "Upgrade Proofmark.");
  const { data, error } = headSchema().safeParse(value);
  const { cases, suite, run, provenance } =
    data ?? fail(`The baseline has no valid ${z.core.toDotPath(error.issues[0]?.path ?? []) || "content"}`);
  const sides = new Map<string, Map<string, CaseScores>>();
  for (const [index, line] of cases.entries()) {
    const flaw = FIELDS.find(([field, isValid]) => !isValid(Object(line)[field]));
    if (flaw) fail(`The baseline has no valid cases[${index}].${flaw[0]}`);
    const { candidate, id } = line;
    const side = sides.get(candidate) ?? new Map();
    if (side.has(id)) fail(`The baseline lists a case of ${candidate} twice`);
    sides.set(candidate, side.set(id, line));
  }
  return { suite, run, provenance, candidates: [...sides].map(([candidate, cases]) => ({ candidate, cases })) };
}

type Line = CaseScores & { candidate: string; id: string };

const headSchema = () =>
  z.object({
    format: z.literal(FORMAT),
    suite: z.string(),
    run: z.string(),
    provenance: z.looseObject({
      evaluatorHashes: z.record(z.string(), z.string()).optional(),
      judgedBy: z.record(z.string(), z.object({ models: z.array(z.string()), checks: z.array(z.string()) })).optional(),
    }),
    cases: z.custom<Line[]>(Array.isArray),
  });

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string";
const isOptionalTexts: Test = (value) => value === undefined || (Array.isArray(value) && value.every(isText));
const isScore: Test = (value) => typeof value === "number" && value >= 0 && value <= 1;
const isWeight: Test = (value) => typeof value === "number" && value > 0;
const isTable = (value: unknown, test: Test): boolean =>
  typeof value === "object" && value !== null && Object.values(value).every(test);

/** Not a schema, which would copy every line: on a large file that more than doubles the memory. */
const FIELDS: [field: keyof Line, isValid: Test][] = [
  ["candidate", isText],
  ["id", isText],
  ["score", isScore],
  ["checks", (value) => isTable(value, isScore)],
  ["weights", (value) => value === undefined || isTable(value, isWeight)],
  ["stoppedBy", isOptionalTexts],
  ["tags", isOptionalTexts],
  ["trials", (value) => value === undefined || (Number.isInteger(value) && Number(value) > 1)],
  ["mustPass", (value) => value === undefined || value === true],
  ["row", isText],
];
