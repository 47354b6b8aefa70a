import { Hono } from "hono";
import { html } from "hono/html";
import { messageOf } from "../../core/errors.ts";
import { type CaseResult, keyOf } from "../../core/model/result.ts";
import type { RunRecord } from "../../core/model/run.ts";
import type { Score } from "../../core/model/score.ts";
import { hashOf } from "../../core/util/hash.ts";
import { hidden } from "../controls.ts";
import { runPath, SERVED_LINKS, withQuery } from "../links.ts";
import type { Html } from "../parts.ts";
import { ownPath } from "../site/site.ts";
import type { RunSource } from "../source.ts";
import type { ScoreExtra } from "../views/case.ts";
import { type Label, LabelFile } from "./label-file.ts";

/** The buttons that mark a judge's verdict right or wrong. Pressing the one in force takes the label back. */
export function labelButtons(directory: string, record: RunRecord): ScoreExtra {
  let file: LabelFile | undefined;
  return (result, score) => {
    if (!canLabel(score)) return undefined;
    try {
      file ??= new LabelFile(directory, record.suite);
    } catch (error) {
      return html`<p class="label">Labelling is off. ${messageOf(error)}</p>`;
    }
    const saved = file.labelOf(result, score.name);
    const button = (text: string, passed: boolean): Html => {
      const label: Label = passed ? "pass" : "fail";
      return html`<button class="button" name="label" value="${saved === label ? "" : label}" aria-pressed="${String(saved === label)}">${text}</button>`;
    };
    const command = `proofmark calibrate ${[record.file ?? "DEFINITION", "--labels", file.path, "--evaluator", score.name].map(shellWord).join(" ")}`;
    const anchor = anchorOf(record, result, score);
    const action = withQuery(`${runPath(record.id)}/labels`, { id: result.id });
    return html`<form class="label" id="${anchor}" method="post" action="${action}">${hidden({ anchor })}This verdict is ${button("Right", score.passed === true)}${button("Wrong", score.passed !== true)}${saved !== undefined && html`<p>Labelled ${String(saved)}. Measure the judge with <code>${command}</code></p>`}</form>`;
  };
}

/** The form only names a verdict; the row that is saved comes from the stored run. */
export function labelRoutes(source: RunSource, directory: string): Hono {
  return new Hono().post("/runs/:run/labels", async (c) => {
    const { anchor, label } = await c.req.parseBody();
    if (label !== "pass" && label !== "fail" && label !== "") return c.text("A label is pass, fail or empty.\n", 400);
    const run = await source.open(c.req.param("run"));
    if (!run) return c.notFound();
    const { record } = run;
    for await (const result of run.resultsOf(c.req.query("id") ?? "")) {
      const score = result.scores.find((each) => canLabel(each) && anchorOf(record, result, each) === anchor);
      if (!score) continue;
      new LabelFile(directory, record.suite).save(result, score.name, label || undefined);
      const back = ownPath(c.req.header("referer")) ?? SERVED_LINKS.case({ run: record.id }, result.id);
      return c.redirect(`${back}#${anchor}`, 303);
    }
    return c.notFound();
  });
}

/** A judge's or classifier's verdict. `calibrate` reads whole outputs, so not one on a single turn. */
function canLabel({ name, source, passed, details }: Score): boolean {
  return (source === "JUDGE" || details?.label !== undefined) && passed !== undefined && !name.includes("[turn ");
}

function anchorOf({ id }: RunRecord, result: CaseResult, { name }: Score): string {
  return `verdict-${hashOf([id, keyOf(result), name])}`;
}

function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
