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

export type Label = "pass" | "fail";

const MAX_NAME = 60;

interface Line {
  text: string;
  key: string;
  label: unknown;
  /** Absent in a row that was written by hand, or by an earlier release. */
  suite: unknown;
}

/**
 * One suite's labels, as the rows that `proofmark calibrate --labels` reads. Lines that it did not write stay as they are.
 * Two suites' names can give one file name, so the file belongs to the suite that its rows name, and the other gets a
 * name with a hash in it.
 */
export class LabelFile {
  /** The file that holds the labels now. */
  readonly path: string;
  /** The file that they are saved to. */
  private readonly ownPath: string;
  private readonly lines: Line[];

  constructor(
    directory: string,
    private readonly suite: string,
  ) {
    const stem = join(directory, suite.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, MAX_NAME));
    const [plain, hashed] = [`${stem}.jsonl`, `${stem}.${hashOf(suite).slice(0, 8)}.jsonl`];
    this.path = existsSync(hashed) ? hashed : plain;
    // Read and saved with no wait in between, so that two presses at once both count.
    const lines = readLines(this.path);
    const isOthers = (line: Line): boolean => this.path === plain && (line.suite ?? suite) !== suite;
    this.lines = lines.filter((line) => !isOthers(line));
    this.ownPath = lines.some(isOthers) ? hashed : this.path;
  }

  labelOf(result: CaseResult, evaluator: string): unknown {
    const key = keyOf(rowOf(result, evaluator));
    return this.lines.findLast((line) => line.key === key)?.label;
  }

  /** Replaces any earlier label of the same output; `undefined` removes it. */
  save(result: CaseResult, evaluator: string, label: Label | undefined): void {
    const row = { ...rowOf(result, evaluator, label), suite: this.suite };
    const key = keyOf(row);
    const texts = this.lines.filter((line) => line.key !== key).map(({ text }) => text);
    if (label) texts.push(toJson(row));
    createFolderOf(this.ownPath);
    replaceText(
      this.ownPath,
      texts.map((text) => `${text}\n`),
    );
  }
}

function readLines(file: string): Line[] {
  if (!existsSync(file)) return [];
  return decodeText(readFileSync(file), file)
    .split("\n")
    .flatMap((text, index) => {
      if (text.trim() === "") return [];
      const row = readJson(text, true)?.value;
      if (isRecord(row)) return { text, key: keyOf(row), label: row.label, suite: row.suite };
      // `calibrate` could not read the file either, so a label added to it would be wasted.
      throw new ProofmarkError("labels_unreadable", "This line is not a JSON object", {
        at: { file, line: index + 1 },
      });
    });
}

/** The output is all that a judge is shown of the transcript, without the figures that differ from run to run. */
function rowOf(
  { id, input, expected, transcript }: CaseResult,
  evaluator: string,
  label?: Label,
): Record<string, unknown> {
  const { finalText = "", toolCalls = [], messages, context, tools, completed } = transcript ?? {};
  const textOnly = toolCalls.length === 0 && !messages && !context && completed;
  const output = textOnly
    ? finalText
    : { final_text: finalText, tool_calls: toolCalls, messages, context, tools, completed };
  return { id, input, expected, output, label, evaluator };
}

/** A label is about an output, so it holds for every run and candidate that gave the same one. */
function keyOf({ id, input, expected, output, evaluator }: Record<string, unknown>): string {
  return hashOf([id, input, expected, output, evaluator]);
}
