import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../core/config/files.ts";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import type { CaseResult } from "../../core/model/result.ts";
import { hashOf } from "../../core/util/hash.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { createFolderOf, replaceText } from "../../storage/folder/write.ts";

export type OutputLabel = "pass" | "fail";

const MAX_FILE_NAME_LENGTH = 60;

interface LabelLine {
  text: string;
  key: string;
  label: unknown;
  /** Absent in a row that was written by hand, or by an earlier release. */
  suite: unknown;
}

/**
 * One suite's labels, as the rows that `proofmark calibrate --labels` reads. Saving a label leaves other lines as they are.
 * The names of two suites can give the same file name. The file then belongs to the suite that its rows name, and the
 * other suite gets a file name with a hash in it.
 */
export class LabelFile {
  /** The file that holds the labels now. */
  readonly path: string;
  /** The file that they are saved to. */
  private readonly savePath: string;
  private readonly lines: LabelLine[];

  constructor(
    directory: string,
    private readonly suite: string,
  ) {
    const stem = join(directory, suite.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, MAX_FILE_NAME_LENGTH));
    const [usual, hashed] = [`${stem}.jsonl`, `${stem}.${hashOf(suite).slice(0, 8)}.jsonl`];
    this.path = existsSync(hashed) ? hashed : usual;
    // Reading and saving are synchronous, so that two requests at once cannot overwrite each other.
    const lines = readLines(this.path);
    const isOfOtherSuite = (line: LabelLine): boolean => this.path === usual && (line.suite ?? suite) !== suite;
    this.lines = lines.filter((line) => !isOfOtherSuite(line));
    this.savePath = lines.some(isOfOtherSuite) ? hashed : this.path;
  }

  labelOf(result: CaseResult, evaluator: string): unknown {
    const key = labelKey(labelRow(result, evaluator));
    return this.lines.findLast((line) => line.key === key)?.label;
  }

  /** Replaces any earlier label of the same output; `undefined` removes it. */
  save(result: CaseResult, evaluator: string, label: OutputLabel | undefined): void {
    const row = { ...labelRow(result, evaluator, label), suite: this.suite };
    const key = labelKey(row);
    const texts = this.lines.filter((line) => line.key !== key).map(({ text }) => text);
    if (label) texts.push(toJson(row));
    createFolderOf(this.savePath);
    replaceText(
      this.savePath,
      texts.map((text) => `${text}\n`),
    );
  }
}

function readLines(file: string): LabelLine[] {
  if (!existsSync(file)) return [];
  return decodeText(readFileSync(file), file)
    .split("\n")
    .flatMap((text, index) => {
      if (text.trim() === "") return [];
      const row = readJson(text, true)?.value;
      if (isRecord(row)) return { text, key: labelKey(row), label: row.label, suite: row.suite };
      // `calibrate` could not read the file either, so a label added to it would be wasted.
      throw new ProofmarkError("labels_unreadable", "This line is not a JSON object", {
        at: { file, line: index + 1 },
      });
    });
}

/** The row's `output` holds all that a judge sees of the transcript, and none of the figures that vary between runs. */
function labelRow(
  { id, input, expected, transcript }: CaseResult,
  evaluator: string,
  label?: OutputLabel,
): Record<string, unknown> {
  const { finalText = "", toolCalls = [], messages, context, tools, completed } = transcript ?? {};
  const textOnly = toolCalls.length === 0 && !messages && !context && completed;
  const output = textOnly
    ? finalText
    : { final_text: finalText, tool_calls: toolCalls, messages, context, tools, completed };
  return { id, input, expected, output, label, evaluator };
}

/** A label is about an output, so it holds for every run and candidate that gave the same one. */
function labelKey({ id, input, expected, output, evaluator }: Record<string, unknown>): string {
  return hashOf([id, input, expected, output, evaluator]);
}
