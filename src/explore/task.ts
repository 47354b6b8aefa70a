import { ProofmarkError, storeError } from "../core/errors.ts";
import { plural } from "../core/util/text.ts";
import type { Evaluation } from "../engine/index.ts";
import { formatEur } from "../reports/format.ts";
import type { SuiteSource } from "../suites/run-suite.ts";
import type { Exploration } from "./exploration.ts";
import { explore } from "./explore.ts";
import { readFolder, saveExploration } from "./folder.ts";
import type { ExploreHost } from "./session.ts";
import { type ExploredSubject, subjectOfEvaluation } from "./subject.ts";

/**
 * How to run the exploration that is stored in `folder`. This is plain data, because it may be sent to a child process.
 */
export interface ExploreSettings extends Pick<ExploreHost, "concurrency" | "cacheDir"> {
  folder: string;
}

/** The command line's host. It saves the exploration to its folder, and reports its progress as a line of text. */
export function folderHost(
  { folder, ...settings }: ExploreSettings,
  exploration: Exploration,
  signal: AbortSignal,
  showProgress: (line: string) => void,
): ExploreHost {
  return {
    ...settings,
    signal,
    save: () => saveExploration(folder, exploration),
    announce: (activity) => showProgress(describeProgress(exploration, activity)),
  };
}

/**
 * Explores the subject of a Definition or an eval file. It runs in the process that loaded it, as an agent may be a
 * function.
 */
export async function exploreSuite(
  settings: ExploreSettings,
  source: SuiteSource,
  signal: AbortSignal,
  showProgress: (line: string) => void,
): Promise<void> {
  const { exploration } = readFolder(settings.folder);
  // This is called for each suite of an eval file, and only the first one is explored.
  if (exploration.status !== "running") return;
  const resolveSubject = async (): Promise<ExploredSubject> => {
    const evaluation = await source.load();
    await requireTextInputs(evaluation);
    return subjectOfEvaluation(evaluation, exploration.brief);
  };
  await explore(exploration, resolveSubject, folderHost(settings, exploration, signal, showProgress));
}

/** An exploration writes messages, which an agent function that takes objects would misread. */
async function requireTextInputs({ subject, dataset }: Evaluation): Promise<void> {
  if (subject.kind !== "agent" || !subject.run || dataset.files?.length) return;
  const cases = (await Array.fromAsync(dataset.cases())).flat();
  if (cases.length === 0 || cases.some(({ inputValue }) => inputValue === undefined)) return;
  const hint = "Explore a suite whose agent takes text, and makes its input from that.";
  throw new ProofmarkError("invalid_value", "An exploration sends only text, and no case gives this agent text", {
    hint,
  });
}

/** Records why an exploration ended, when the process that ran it could not do so itself. */
export function stopExploration(folder: string, error: ProofmarkError): void {
  const { exploration } = readFolder(folder);
  if (exploration.status !== "running") return;
  saveExploration(folder, { ...exploration, status: "stopped", stoppedBy: storeError(error) });
}

function describeProgress({ rounds, caps, cases, findings, used }: Exploration, activity: string): string {
  const facts = [
    `round ${Math.min(rounds + 1, caps.rounds)}/${caps.rounds}: ${activity}`,
    plural(cases.length, "case"),
    plural(findings.filter(({ review }) => review?.upheld).length, "finding"),
    `${used.calls}/${caps.calls} calls`,
    used.eur > 0 && formatEur(used.eur),
  ];
  return facts.filter(Boolean).join(" · ");
}
