import { ProofmarkError } from "../core/errors.ts";
import { asText, type Case } from "../core/model/case.ts";
import { uniqueName } from "../core/util/unique-name.ts";
import type { Dataset } from "../datasets/dataset.ts";
import { invalidValueError, isBlank } from "../datasets/values.ts";
import { columnValue } from "../engine/index.ts";
import { DEFAULT_MIN_SCORE } from "../evaluators/judges/scoring.ts";

/** A recorded output and what its labeller made of it: a verdict, or a score out of 10. */
export interface LabelledRow {
  testCase: Case;
  label: boolean | number;
  /** The evaluator that the label is for, where the row says. */
  evaluator?: string;
}

export interface Label {
  passed: boolean;
  /** In 0..1, like the judge's. */
  value: number;
}

export interface LabelledSet {
  /** One for each row, in the same order. */
  cases: Case[];
  /** By case id. */
  labels: Map<string, Label>;
  /** `passFrom` is there when the labels are scores. */
  counts: { passed: number; failed: number; passFrom?: number };
}

const PASS = /^(pass(ed)?|true|yes|y|good|correct|ok|✓|✔|✅|👍)\uFE0F?$/iu;
const FAIL = /^(fail(ed)?|false|no|n|bad|incorrect|wrong|✗|✘|❌|👎)\uFE0F?$/iu;

/** The rows that have a label in `column`, and the number of those that have none. */
export async function readLabels(
  dataset: Dataset,
  column: string,
): Promise<{ rows: LabelledRow[]; unlabelled: number }> {
  const rows: LabelledRow[] = [];
  let unlabelled = 0;
  for await (const batch of dataset.cases()) {
    for (const row of batch) {
      const cell = columnValue(row, column);
      const evaluator = columnValue(row, "evaluator");
      if (isBlank(cell)) unlabelled++;
      else {
        // A judge is shown `expected`, and must not read the label there.
        const testCase = column.toLowerCase() === "expected" ? { ...row, expected: undefined } : row;
        const named = isBlank(evaluator) ? undefined : asText(evaluator).trim();
        rows.push({ testCase, label: toLabel(cell, column, row), evaluator: named });
      }
    }
  }
  if (rows.length === 0) throw new ProofmarkError("labels_missing", `No row has a label in the column "${column}"`);
  return { rows, unlabelled };
}

function toLabel(cell: unknown, column: string, { at }: Case): boolean | number {
  const text = asText(cell).trim();
  if (PASS.test(text) || FAIL.test(text)) return PASS.test(text);
  const score = Number(/^(\d+(?:[.,]\d+)?)(?: ?\/ ?10)?$/.exec(text)?.[1]?.replace(",", "."));
  if (score === 0 || (score >= 1 && score <= 10)) return score;
  throw invalidValueError(column, cell, "Write pass or fail, or a score out of 10.").locatedAt(at);
}

/** Gives each row of a label file the context, files, columns and checks of its case, which a run's judge would see. */
export async function fillInFromDataset(dataset: Dataset, rows: LabelledRow[]): Promise<void> {
  const byId = Map.groupBy(rows, ({ testCase }) => testCase.id);
  for await (const batch of dataset.cases()) {
    for (const { id, input, messages, expected, context, files, user, vars, evaluators } of batch) {
      for (const { testCase } of byId.get(id) ?? []) {
        if (testCase.input !== "" && testCase.input !== input) continue;
        testCase.input = input;
        testCase.messages ??= messages;
        testCase.expected ??= expected;
        testCase.context ??= context;
        testCase.files ??= files;
        testCase.user ??= user;
        testCase.evaluators ??= evaluators;
        testCase.vars = { ...vars, ...testCase.vars };
      }
    }
  }
}

/**
 * Turns each row into a case of its own, with no checks, whichever candidate or trial it records. A label that is a
 * score passes if it reaches `labelPass`, which defaults to the judge's `minScore`.
 */
export function toLabelledSet(rows: LabelledRow[], labelPass?: number, minScore = DEFAULT_MIN_SCORE): LabelledSet {
  const highest = rows.reduce((most, { label }) => Math.max(most, Number(label)), 0);
  // Labels that are only ever 0 or 1 are verdicts, not very low scores.
  const scored = highest > 1;
  if (scored && highest <= 5 && labelPass === undefined) {
    const hint = "Say which label is the least that passes, such as --label-pass 4.";
    throw new ProofmarkError("invalid_value", `No label is over ${highest}, so they may not be out of 10`, { hint });
  }
  const passFrom = labelPass ?? minScore;
  const ids = new Set<string>();
  const labels = new Map<string, Label>();
  const cases = rows.map(({ label, testCase: { id: written, model, trial, evaluators, turns, mustPass, ...rest } }) => {
    const id = uniqueName(ids.has(written) ? [written, model, trial].filter(Boolean).join(" ") : written, ids);
    const isScore = scored && typeof label === "number";
    labels.set(
      id,
      isScore ? { passed: label >= passFrom, value: label / 10 } : { passed: Boolean(label), value: Number(label) },
    );
    return { ...rest, id };
  });
  const passed = [...labels.values()].filter((label) => label.passed).length;
  return { cases, labels, counts: { passed, failed: rows.length - passed, passFrom: scored ? passFrom : undefined } };
}
