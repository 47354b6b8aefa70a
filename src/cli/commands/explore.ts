import { basename, join } from "node:path";
import { definitionSource } from "../../authoring/definition.ts";
import { isEvalFile } from "../../authoring/typescript/file-names.ts";
import { diskFiles, readText } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/model/run.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { redactedJson } from "../../core/util/redact.ts";
import { capsFrom, DEFAULT_CAPS, DEFAULT_EUR, MAX_CALLS, MAX_ROUNDS } from "../../explore/caps.ts";
import type { Caps, Exploration, ExploreRequest } from "../../explore/exploration.ts";
import { explore, newExploration } from "../../explore/explore.ts";
import {
  type ExplorationFolder,
  findExploration,
  folderFor,
  readFolder,
  saveExploration,
} from "../../explore/folder.ts";
import { renderMarkdown, renderTerminal } from "../../explore/report.ts";
import { refuseSecretIn, resolveLocalSubject } from "../../explore/subject.ts";
import { summarize } from "../../explore/summary.ts";
import { exploreSuite, folderHost } from "../../explore/task.ts";
import { ProgressLine } from "../../reports/progress.ts";
import { CLI_WORDING } from "../../reports/remedies.ts";
import { sanitizeLine } from "../../reports/sanitize.ts";
import { resultLine } from "../../reports/sentences.ts";
import { DEFAULT_OUT } from "../../storage/folder/folder.ts";
import { lockFolder } from "../../storage/folder/lock.ts";
import { writeText } from "../../storage/folder/write.ts";
import { CACHE_DIR } from "../../suites/suite-options.ts";
import { duration, euros, type Register, wholeNumber } from "../command.ts";

interface Flags {
  subject?: string;
  subjectModel?: string;
  from?: string;
  context?: string[];
  candidate?: string;
  subjectVersion?: string;
  explorerModel?: string;
  judgeModel?: string;
  name?: string;
  probe: boolean;
  singleTurn?: boolean;
  maxRounds?: number;
  maxCalls?: number;
  budget?: number;
  timeout?: number;
  concurrency: number;
  cache: boolean;
  resume?: string | true;
  out: string;
  markdown?: string;
  json?: boolean;
}

/** A resumed exploration keeps what these flags set, so it refuses them. */
const KEPT_ON_RESUME =
  "subject subjectModel from context candidate subjectVersion explorerModel judgeModel name singleTurn".split(" ");

const REPORT_FILE = "report.md";

export const register: Register = (command, exit) => {
  command
    .argument("[intent]", "what to check, in plain words")
    .option("--subject <kind:ref>", "the subject, such as model:NAME, agent:FILE or bot:URL")
    .option("--subject-model <model>", "with --subject, the model that runs a prompt or skill")
    .option("--from <file>", "take the subject of this Definition or eval file")
    .option("--context <file...>", "policies or docs that say what is right")
    .option("--candidate <name>", "with --from, the candidate to explore (default: the first)")
    .option("--subject-version <version>", "fills {version} in the subject")
    .option("--explorer-model <model>", "the model that plans, writes and reviews (default: the judge)")
    .option("--judge-model <model>", "the model that judges")
    .option("--name <name>", "names the suite (default: the intent's first words)")
    .option("--single-turn", "write no conversations")
    .option("--no-probe", "spend every round on fresh cases")
    .option("--max-rounds <n>", `(default: ${DEFAULT_CAPS.rounds})`, wholeNumber(MAX_ROUNDS))
    .option(
      "--max-calls <n>",
      `to the explorer, judge and subject together (default: ${DEFAULT_CAPS.calls})`,
      wholeNumber(MAX_CALLS),
    )
    .option("--budget <eur>", `start no call once this much is spent (default: ${DEFAULT_EUR})`, euros)
    .option("--timeout <time>", `stop after this long (default: ${DEFAULT_CAPS.ms / 60_000}m)`, duration)
    .option("--concurrency <n>", "how many calls run at once", wholeNumber(1024), 8)
    .option("--no-cache", "ask the judge afresh")
    .option("--resume [id]", "go on with an exploration (default: the latest)")
    .option("--out <dir>", "where run folders go", DEFAULT_OUT)
    .option("--markdown <file>", "write the report here too")
    .option("--json", "print the summary as JSON, and nothing else, on standard output")
    .action(async (intent: string | undefined, flags: Flags) => {
      const { exploration: before, folder } = flags.resume
        ? findToResume(intent, flags)
        : await createNew(intent, flags);
      if (!flags.resume) saveExploration(folder, before);
      using _lock = lockFolder(folder);
      const exploration: Exploration = {
        ...structuredClone(before),
        caps: capsOf(flags, before.caps),
        status: "running",
      };
      saveExploration(folder, exploration);
      await runExploration({ exploration, folder }, flags);
      const { exploration: after } = readFolder(folder);
      // If a resumed exploration stopped before its first call, its earlier result is kept.
      const madeNoProgress = flags.resume && after.stoppedBy && after.used.calls === before.used.calls;
      if (madeNoProgress) saveExploration(folder, before);
      else writeText(join(folder, REPORT_FILE), [renderMarkdown(summarize(after, CLI_WORDING), CLI_WORDING)]);
      exit(report({ exploration: after, folder }, flags));
    });
};

async function createNew(intent: string | undefined, flags: Flags): Promise<ExplorationFolder> {
  const { subject, from, context = [], candidate, subjectVersion, explorerModel, judgeModel, probe } = flags;
  if (intent === undefined) throw invalidFlag("Say what to check, in quotes, before the flags");
  if ((subject === undefined) === (from === undefined)) throw invalidFlag("Give either --subject or --from");
  if (candidate !== undefined && from === undefined) throw invalidFlag("Only the subject of --from has candidates");
  if (flags.subjectModel !== undefined && from !== undefined) throw invalidFlag("--subject-model goes with --subject");
  if (subject !== undefined) refuseSecretIn(subject);
  const read = async (path: string): Promise<ExploreRequest["documents"][number]> => ({
    name: basename(path),
    text: await readText(diskFiles("."), path),
  });
  const brief: ExploreRequest = {
    intent,
    source: from === undefined ? { subject: subject ?? "", model: flags.subjectModel } : { from },
    candidate,
    subjectVersion,
    explorerModel,
    judgeModel,
    probe,
    conversations: !flags.singleTurn,
    documents: await Promise.all(context.map(read)),
  };
  const exploration = newExploration(brief, capsOf(flags), flags.name);
  return { exploration, folder: folderFor(flags.out, exploration) };
}

function findToResume(intent: string | undefined, flags: Flags): ExplorationFolder {
  if (intent !== undefined || !flags.probe || KEPT_ON_RESUME.some((flag) => flag in flags)) {
    throw invalidFlag("A resumed exploration keeps its intent, subject, context and models; only its caps can change");
  }
  return findExploration(flags.out, flags.resume === true ? undefined : flags.resume);
}

function capsOf({ maxRounds, maxCalls, budget, timeout }: Flags, earlier?: Caps): Caps {
  return capsFrom({ rounds: maxRounds, calls: maxCalls, eur: budget, ms: timeout }, earlier);
}

function invalidFlag(reason: string): ProofmarkError {
  return new ProofmarkError("invalid_flag", reason);
}

async function runExploration(
  { exploration, folder }: ExplorationFolder,
  { concurrency, cache }: Flags,
): Promise<void> {
  const { source, subjectVersion } = exploration.brief;
  const settings = { folder, concurrency, cacheDir: cache ? CACHE_DIR : undefined };
  let progress = "";
  const showProgress = (line: string): void => {
    progress = line;
  };
  using _line = new ProgressLine(() => sanitizeLine(progress));
  if ("subject" in source) {
    const host = folderHost(settings, exploration, interruptSignal(), showProgress);
    await explore(exploration, () => resolveLocalSubject(source, subjectVersion), host);
  } else if (isEvalFile(source.from)) {
    const { performInEvalFile } = await import("../eval-file.ts");
    const task = { kind: "explore" as const, settings };
    await performInEvalFile(task, source.from, (event) => event.type === "progress" && showProgress(event.line));
  } else await exploreSuite(settings, await definitionSource(source.from), interruptSignal(), showProgress);
}

function report({ exploration, folder }: ExplorationFolder, { markdown, json }: Flags): number {
  const summary = summarize(exploration, CLI_WORDING);
  if (markdown) writeText(markdown, [renderMarkdown(summary, CLI_WORDING)]);
  const log = json ? process.stderr : process.stdout;
  if (json) console.log(redactedJson({ id: exploration.id, ...summary }));
  log.write(`${renderTerminal(summary, `Report: ${join(folder, REPORT_FILE)}`)}${resultLine(summary)}\n`);
  return EXIT_CODES[summary.classification];
}
