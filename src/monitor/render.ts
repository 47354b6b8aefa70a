import type { Alert } from "../core/model/alert.ts";
import { formatNumber } from "../core/util/text.ts";
import { formatCount, formatValue } from "../reports/format.ts";
import { excerpt, sanitizeLine } from "../reports/sanitize.ts";
import { paint, terminalTable } from "../reports/terminal.ts";
import { toMinute } from "./alerts/explain.ts";
import type { MonitorStatus, SeriesStatus } from "./status.ts";

const EXAMPLES_SHOWN = 3;
const MAX_LINE_LENGTH = 1000;

/** Writes a monitor's status, followed by the given alerts, for a terminal. */
export function renderStatus(status: MonitorStatus, alerts: Alert[]): string {
  const { evaluation, message, samples, waiting, series, schedule, notes } = status;
  const facts = [
    status.source !== null &&
      `${formatCount(samples)} scored from ${status.source}${waiting > 0 ? `, ${formatCount(waiting)} waiting` : ""}.`,
    schedule &&
      `Schedule ${schedule.cron} (${schedule.timezone}); next ${schedule.next_at ? toMinute(schedule.next_at) : "not set"}.`,
    ...notes,
  ];
  return [
    [
      `${paint.bold(sanitizeLine(evaluation))}  ${sanitizeLine(message, MAX_LINE_LENGTH)}`,
      ...facts.flatMap((fact) => (fact ? sanitizeLine(fact, MAX_LINE_LENGTH) : [])),
    ].join("\n"),
    ...(series.length > 0
      ? [terminalTable([["series", "state", "baseline", "recent", "samples"], ...series.map(seriesRow)])]
      : []),
    ...alerts.map(renderAlert),
  ].join("\n\n");
}

export function renderAlert({
  id,
  kind,
  status,
  message,
  examples,
  opened_at,
  opened_sample,
  resolved_at,
}: Alert): string {
  const colour = status === "open" ? paint.red : status === "resolved" ? paint.green : paint.yellow;
  const when = `opened ${toMinute(opened_at)} at sample ${formatCount(opened_sample)}${resolved_at ? `, resolved ${toMinute(resolved_at)}` : ""}`;
  return [
    `${colour(`${status} ${kind}`)}  ${sanitizeLine(message, MAX_LINE_LENGTH)}`,
    paint.dim(`  ${sanitizeLine(id)}, ${when}`),
    ...examples
      .slice(0, EXAMPLES_SHOWN)
      .flatMap(({ id, input, output, comment, value }) => [
        `  - ${sanitizeLine(id)}: ${sanitizeLine(comment) || formatNumber(Number(value))}`,
        `    input:  ${excerpt(input, 160)}`,
        `    output: ${excerpt(output, 160)}`,
      ]),
  ].join("\n");
}

function seriesRow({ name, kind, state, baseline, recent, samples }: SeriesStatus): string[] {
  const shown = (value: number | null | undefined): string =>
    value == null ? "" : formatValue(value, kind === "judge" ? "JUDGE" : "METRIC");
  return [name, state.replaceAll("_", " "), shown(baseline?.mean), shown(recent), formatCount(samples)];
}
