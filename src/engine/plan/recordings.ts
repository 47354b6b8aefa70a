import { ProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import { listSome, plural } from "../../core/util/text.ts";
import type { Evaluation } from "../evaluation.ts";
import { checksumOf, RecordedQuestions } from "./recorded-questions.ts";

/** How many recorded trials one candidate has of each case, by the case's id. */
type TrialCounts = Map<string, number>;

/** Makes sure that recorded candidates can be compared: each must have answered all the same cases as the others. */
export class Recordings {
  /** For each candidate, a checksum of its cases that ignores their order. If all are equal, no row is read again. */
  private readonly checksums = new Map<string, number>();

  /** `gated` names the candidates that the verdict is about, when that is not all of them. */
  constructor(
    private readonly evaluation: Pick<Evaluation, "baseline" | "dataset" | "subject">,
    private readonly gated?: string[],
  ) {}

  add(candidate: string, { id, input, expected, model }: Case): void {
    // Rows that name no model are usually those of the only candidate, so they are not worth hashing.
    const checksum =
      model === undefined ? 1 : checksumOf(id) ^ Math.imul(checksumOf(input), 3) ^ Math.imul(checksumOf(expected), 5);
    // A sum ignores the order. Each term is roughly squared, since changes to two rows cancel more easily in a plain sum.
    this.checksums.set(candidate, ((this.checksums.get(candidate) ?? 0) + Math.imul(checksum, checksum | 1)) >>> 0);
  }

  /** Call it after every row was added. `candidateOf` names the candidate of a row that runs. */
  async requireComplete(candidateOf: (testCase: Case) => string | undefined): Promise<void> {
    const { baseline, dataset, subject } = this.evaluation;
    const [first, ...others] = this.checksums.values();
    if (others.every((checksum) => checksum === first)) return;
    // In production each request goes to one model, so the models of a traffic log need not share any case.
    if (subject.kind === "traffic" && baseline === undefined) return;
    const counts = new Map([...this.checksums.keys()].map((name): [string, TrialCounts] => [name, new Map()]));
    const questions = new RecordedQuestions();
    const eachRow = async (visit: (candidate: string, testCase: Case) => void): Promise<void> => {
      for await (const batch of dataset.cases()) {
        for (const testCase of batch) {
          const candidate = candidateOf(testCase);
          if (candidate !== undefined && counts.has(candidate)) visit(candidate, testCase);
        }
      }
    };
    await eachRow((candidate, testCase) => {
      const own = counts.get(candidate);
      own?.set(testCase.id, (own.get(testCase.id) ?? 0) + 1);
      questions.learnTemplate(candidate, testCase);
    });
    await eachRow((candidate, testCase) => questions.add(candidate, testCase));
    for (const [name, own] of counts) {
      if (this.gated && !this.gated.includes(name)) continue;
      for (const [otherName, other] of counts) {
        if (baseline === undefined ? !answersSameCases(own, other) : otherName !== baseline) continue;
        const label = baseline === undefined ? `"${otherName}"` : `the baseline "${otherName}"`;
        requireCasesOf(other, own, label, name);
        if (subject.kind !== "traffic") questions.requireSame(name, otherName, label);
      }
    }
  }
}

/** Candidates that share less than half of their cases are not being compared, as in a log of several models. */
function answersSameCases(own: TrialCounts, other: TrialCounts): boolean {
  let shared = 0;
  for (const id of own.keys()) if (other.has(id)) shared++;
  return shared * 2 >= own.size;
}

function requireCasesOf(other: TrialCounts, own: TrialCounts, otherLabel: string, name: string): void {
  const refuse = (problem: string, ids: string[]): never => {
    throw new ProofmarkError("recordings_missing", `The candidate "${name}" ${problem}: ${listSome(ids)}`);
  };
  const ids = [...other.keys()];
  const absent = ids.filter((id) => !own.has(id));
  if (absent.length > 0) refuse(`lacks ${absent.length} of the ${plural(ids.length, "case")} of ${otherLabel}`, absent);
  // Fewer trials of every case is a fair sample. Fewer trials of some cases may be the failed ones left out.
  const mostTrials = ids.reduce((most, id) => Math.max(most, own.get(id) as number), 0);
  const withFewerTrials = ids.filter((id) => (own.get(id) as number) < Math.min(mostTrials, other.get(id) as number));
  if (withFewerTrials.length > 0)
    refuse(`lacks trials of ${plural(withFewerTrials.length, "case")} that ${otherLabel} has`, withFewerTrials);
}
