import type { Judgement } from "../calibration/agreement.ts";
import type { Calibration } from "../calibration/calibrate.ts";
import type { Spend } from "../core/model/spend.ts";
import { formatNumber, plural } from "../core/util/text.ts";
import { formatEur } from "./format.ts";
import { explainForCli } from "./remedies.ts";
import { excerpt, sanitizeLine } from "./sanitize.ts";
import { table, withoutEmptyColumns } from "./table.ts";
import { paint } from "./terminal.ts";

type JudgeFigures = Calibration["judges"][number];

const DISAGREEMENTS_SHOWN = 3;

/** With fewer passing or failing labels than this, one row moves sensitivity or specificity by more than five points. */
const ENOUGH_LABELS = 20;

const HEADER = ["judge", "judged", "agreement (95%)", "kappa", "sensitivity", "specificity", "best min_score", "cost"];

export function renderCalibration(calibration: Calibration): string {
  const { suite, evaluator, judges } = calibration;
  const sections = [
    `${paint.bold(sanitizeLine(`${suite}: ${evaluator}`))} ${describeLabels(calibration)}`,
    table(withoutEmptyColumns([HEADER, ...judges.map(tableRow)])),
    ...judges.flatMap((judge) => worstDisagreements(judge)),
    [...judges.flatMap((judge) => conclusions(judge, calibration)), ...tooFewLabelsWarning(calibration)].join("\n"),
  ];
  return `${sections.join("\n\n")}\n`;
}

function describeLabels({ labels: { passed, failed, unlabelled, passFrom } }: Calibration): string {
  const mark = passFrom === undefined ? "" : `; a label of ${passFrom} or more is a pass`;
  const skipped = unlabelled > 0 ? `; ${plural(unlabelled, "row")} without a label left out` : "";
  return `against ${plural(passed + failed, "label")} (${passed} pass, ${failed} fail${mark}${skipped})`;
}

const nameOf = ({ model }: JudgeFigures): string => sanitizeLine(model ?? "no model");
const percent = (rate?: number): string => (rate === undefined ? "-" : `${Number((rate * 100).toFixed(1))}%`);
const kappaText = (kappa?: number): string => kappa?.toFixed(3) ?? "-";

function tableRow(judge: JudgeFigures): string[] {
  const { judged, errored, agreement, agreementInterval, best } = judge;
  return [
    nameOf(judge),
    `${judged}/${judged + errored}`,
    agreementInterval ? `${percent(agreement)} (${agreementInterval.map(percent).join(" to ")})` : "-",
    kappaText(judge.kappa),
    percent(judge.sensitivity),
    percent(judge.specificity),
    best ? `${best.minScore} (kappa ${kappaText(best.kappa)})` : "-",
    costText(judge.spend),
  ];
}

function costText({ eur, cachedCalls }: Spend): string {
  return cachedCalls > 0 ? `${formatEur(eur)} (${cachedCalls} cached)` : formatEur(eur);
}

function worstDisagreements(judge: JudgeFigures): string[] {
  const shown = judge.disagreements.slice(0, DISAGREEMENTS_SHOWN);
  if (shown.length === 0) return [];
  const total = judge.falsePositives + judge.falseNegatives;
  const heading = `Worst disagreements of ${nameOf(judge)} (${shown.length} of ${total})`;
  return [[paint.bold(heading), ...shown.map(describeDisagreement)].join("\n")];
}

function describeDisagreement({ id, label, judge, input, output }: Judgement): string {
  const [labelled, judged] = label.passed ? ["pass", "failed"] : ["fail", "passed"];
  return [
    `  case ${sanitizeLine(id)}: labelled ${labelled}, and the judge ${judged} it at ${formatNumber(judge.value * 10)}/10`,
    `    input   ${excerpt(input)}`,
    `    output  ${excerpt(output)}`,
    `    judge   ${excerpt(judge.comment)}`,
  ].join("\n");
}

function conclusions(judge: JudgeFigures, { labels, minKappa }: Calibration): string[] {
  const { classification, judged, errored, errors, falsePositives, falseNegatives, trueNegatives, truePositives } =
    judge;
  const wronglyPassed = `passed ${falsePositives} of ${plural(falsePositives + trueNegatives, "output")} labelled fail`;
  const wronglyFailed = `failed ${falseNegatives} of ${falseNegatives + truePositives} labelled pass`;
  const lines = judged > 0 ? [`${nameOf(judge)} ${wronglyPassed}, and ${wronglyFailed}.`] : [];
  if (errored > 0) {
    const count = `${nameOf(judge)} gave no verdict on ${errored} of ${plural(labels.passed + labels.failed, "row")}`;
    lines.push(
      `${paint.yellow("!")} ${count}; the figures leave those out. Calibrate again to ask about those alone. [${classification}]`,
      ...errors.map(
        (error) => `  case ${sanitizeLine(error.id)}: ${sanitizeLine(explainForCli(error), 500)} [${error.code}]`,
      ),
    );
  }
  const kappa = `${nameOf(judge)}: kappa ${kappaText(judge.kappa)}`;
  if (classification === "regression") lines.push(`${paint.red("✗")} ${kappa} is under ${minKappa}.`);
  if (classification === "pass" && minKappa !== undefined) {
    lines.push(`${paint.green("✓")} ${kappa} meets ${minKappa}.`);
  }
  return lines;
}

function tooFewLabelsWarning({ labels: { passed, failed } }: Calibration): string[] {
  if (Math.min(passed, failed) >= ENOUGH_LABELS) return [];
  return [`These figures are rough: label at least ${ENOUGH_LABELS} good and ${ENOUGH_LABELS} bad outputs.`];
}
