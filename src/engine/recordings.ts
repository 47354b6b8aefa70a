import type { Case } from "../core/case.ts";
import { ProofmarkError } from "../core/errors.ts";
import { listSome, plural } from "../core/text.ts";
import type { Evaluation } from "./evaluation.ts";

/** How many recorded trials one candidate has of each case, by the case's id. */
type TrialCounts = Map<string, number>;

/** Makes sure that no recorded candidate is scored on only a part of the cases that another one answered. */
export class Recordings {
  /** By candidate, of its cases' ids in any order. Equal checksums save reading the rows again. */
  private readonly checksums = new Map<string, number>();

  /** `gated` names the candidates that the verdict is about, when that is not all of them. */
  constructor(
    private readonly evaluation: Pick<Evaluation, "baseline" | "dataset" | "subject">,
    private readonly gated?: string[],
  ) {}

  add(candidate: string, id: string): void {
    this.checksums.set(candidate, ((this.checksums.get(candidate) ?? 0) + checksumOf(id)) >>> 0);
  }

  /** Call it after every row was added. `ownerOf` names the candidate of a row that runs. */
  async requireComplete(ownerOf: (testCase: Case) => string | undefined): Promise<void> {
    const { baseline, dataset, subject } = this.evaluation;
    const [first, ...others] = this.checksums.values();
    if (others.every((checksum) => checksum === first)) return;
    // In production, each request goes to one model.
    if (subject.kind === "traffic" && baseline === undefined) return;
    const counts = new Map([...this.checksums.keys()].map((name): [string, TrialCounts] => [name, new Map()]));
    for await (const batch of dataset.cases()) {
      for (const testCase of batch) {
        const own = counts.get(ownerOf(testCase) as string);
        own?.set(testCase.id, (own.get(testCase.id) ?? 0) + 1);
      }
    }
    for (const [name, own] of counts) {
      if (this.gated && !this.gated.includes(name)) continue;
      for (const [otherName, other] of counts) {
        if (otherName === baseline) requireCasesOf(other, own, `the baseline "${otherName}"`, name);
        if (baseline === undefined && answersSameCases(own, other)) requireCasesOf(other, own, `"${otherName}"`, name);
      }
    }
  }
}

/** A log in which each model met other questions is no comparison, even if a few of them coincide. */
function answersSameCases(own: TrialCounts, other: TrialCounts): boolean {
  let shared = 0;
  for (const id of own.keys()) if (other.has(id)) shared++;
  return shared * 2 >= own.size;
}

function requireCasesOf(other: TrialCounts, own: TrialCounts, otherLabel: string, name: string): void {
  const refuse = (lack: string, ids: string[]): never => {
    throw new ProofmarkError("recordings_missing", `The candidate "${name}" ${lack}: ${listSome(ids)}`);
  };
  const ids = [...other.keys()];
  const absent = ids.filter((id) => !own.has(id));
  if (absent.length > 0) refuse(`lacks ${absent.length} of the ${plural(ids.length, "case")} of ${otherLabel}`, absent);
  // Fewer trials of every case is a fair sample. Fewer trials of some cases may be the failed ones left out.
  const usual = ids.reduce((most, id) => Math.max(most, own.get(id) as number), 0);
  const short = ids.filter((id) => (own.get(id) as number) < Math.min(usual, other.get(id) as number));
  if (short.length > 0) refuse(`lacks trials of ${plural(short.length, "case")} that ${otherLabel} has`, short);
}

/** FNV-1a, with a last mixing step so that the sums of similar ids differ. */
function checksumOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}
