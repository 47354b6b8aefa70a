import { relative } from "node:path";
import type { RunRecord } from "../core/model/run.ts";
import { plainLine } from "./plain.ts";
import { reasonSentence } from "./sentences.ts";

/** GitHub shows no more than this many of a step's errors. */
const MAX_ANNOTATIONS = 10;

/** Workflow commands that pin each reason to the Definition, at its line where the message names one. */
export function githubAnnotations(record: RunRecord): string[] {
  return record.reasons.slice(0, MAX_ANNOTATIONS).map((reason) => {
    const [, file = record.file, line] = /^([^\s:]+\.\w+):(\d+): /.exec(reason.message) ?? [];
    // GitHub looks for the file from the repository's root, whatever the step's working directory.
    const path = file && relative(process.env.GITHUB_WORKSPACE ?? ".", file);
    const properties = Object.entries({ file: path, line, title: `${record.suite}: ${record.classification}` })
      .flatMap(([key, value]) =>
        value ? [`${key}=${escapeData(value).replaceAll(":", "%3A").replaceAll(",", "%2C")}`] : [],
      )
      .join(",");
    return `::error ${properties}::${escapeData(reasonSentence(reason, record))}`;
  });
}

function escapeData(text: string): string {
  return plainLine(text, 1000).replaceAll("%", "%25");
}
