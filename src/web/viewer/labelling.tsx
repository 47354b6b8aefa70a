import { Hono } from "hono";
import { messageOf } from "../../core/errors.ts";
import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { hashOf } from "../../core/util/hash.ts";
import type { ScoreActions } from "../components/case-detail.tsx";
import type { RunSource } from "../data/source.ts";
import { runPath, SITE_LINKS, withQuery } from "../links.ts";
import { localPath } from "../pages/site.tsx";
import { LabelFile, type OutputLabel } from "./label-file.ts";

const MAX_FORM_BYTES = 64 * 1024;

/** The buttons that mark a judge's verdict as right or wrong. */
export function labelButtons(directory: string, record: RunRecord): ScoreActions {
  let file: LabelFile | undefined;
  return (result, score) => {
    if (!canLabel(score)) return undefined;
    try {
      file ??= new LabelFile(directory, record.suite);
    } catch (error) {
      return <p class="label">Labelling is off. {messageOf(error)}</p>;
    }
    return <LabelForm record={record} result={result} score={score} file={file} />;
  };
}

interface LabelFormProps {
  record: RunRecord;
  result: CaseResult;
  score: Score;
  file: LabelFile;
}

function LabelForm({ record, result, score, file }: LabelFormProps) {
  const saved = file.labelOf(result, score.name);
  const anchor = verdictAnchor(record, result, score);
  const command = [
    "proofmark",
    "calibrate",
    record.file ?? "DEFINITION",
    "--labels",
    file.path,
    "--evaluator",
    score.name,
  ];
  return (
    <form class="label" id={anchor} method="post" action={withQuery(`${runPath(record.id)}/labels`, { id: result.id })}>
      <input type="hidden" name="anchor" value={anchor} />
      {"This verdict is "}
      <LabelButton text="Right" label={score.passed ? "pass" : "fail"} saved={saved} />
      <LabelButton text="Wrong" label={score.passed ? "fail" : "pass"} saved={saved} />
      {saved !== undefined && (
        <p>
          Labelled {String(saved)}. Measure the judge with <code>{command.map(shellQuote).join(" ")}</code>
        </p>
      )}
    </form>
  );
}

/** The button of the saved label sends an empty one, so that a second press takes the label back. */
function LabelButton({ text, label, saved }: { text: string; label: OutputLabel; saved: unknown }) {
  const pressed = saved === label;
  return (
    <button
      class="button"
      type="submit"
      name="label"
      value={pressed ? "" : label}
      aria-pressed={pressed ? "true" : "false"}
    >
      {text}
    </button>
  );
}

/** Saves a label. The form only says which verdict is meant, and the row that is saved comes from the stored run. */
export function labelRoutes(runs: RunSource, directory: string): Hono {
  return new Hono().post("/runs/:run/labels", async (c) => {
    // A browser always gives the length of a form.
    const length = Number(c.req.header("content-length") ?? Infinity);
    if (length > MAX_FORM_BYTES) return c.text("The form is too large, or does not give its length.\n", 413);
    const { anchor, label } = await c.req.parseBody();
    if (label !== "pass" && label !== "fail" && label !== "") return c.text("A label is pass, fail or empty.\n", 400);
    const run = await runs.open(c.req.param("run"));
    if (!run) return c.notFound();
    const { record } = run;
    for await (const result of run.resultsOf([c.req.query("id") ?? ""])) {
      const score = result.scores.find((each) => canLabel(each) && verdictAnchor(record, result, each) === anchor);
      if (!score) continue;
      new LabelFile(directory, record.suite).save(result, score.name, label || undefined);
      const back = localPath(c.req.header("referer")) ?? SITE_LINKS.case({ run: record.id }, result.id);
      return c.redirect(`${back}#${anchor}`, 303);
    }
    return c.notFound();
  });
}

/** The verdict of a judge or classifier can be labelled, unless it is on one turn: `calibrate` reads only whole outputs. */
function canLabel(score: Score): boolean {
  const isJudged = score.source === "JUDGE" || score.details?.label !== undefined;
  return isJudged && score.passed !== undefined && score.turn === undefined;
}

function verdictAnchor({ id }: RunRecord, result: CaseResult, { name }: Score): string {
  return `verdict-${hashOf([id, keyOf(result), name])}`;
}

function shellQuote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
