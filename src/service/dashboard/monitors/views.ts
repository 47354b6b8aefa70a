import { html } from "hono/html";
import type { Alert } from "../../../core/model/alert.ts";
import type { MonitorStatus, SeriesStatus } from "../../../monitor/status.ts";
import { formatCount, formatEur } from "../../../reports/format.ts";
import { runPath, withQuery } from "../../../web/links.ts";
import {
  badge,
  bullets,
  type Content,
  card,
  empty,
  facts,
  formatTime,
  type Html,
  heading,
  link,
  prose,
  type Tone,
  table,
} from "../../../web/parts.ts";
import { banner } from "../../../web/views/verdict.ts";
import { alertPath, formatMean, seriesChart } from "./series-chart.ts";

type State = MonitorStatus["state"] | SeriesStatus["state"] | Alert["status"];

const TONES: Record<State, Tone> = {
  too_few_samples: "quiet",
  learning: "quiet",
  watching: "good",
  stable: "good",
  alerting: "bad",
  drifted: "bad",
  open: "bad",
  acknowledged: "warn",
  resolved: "good",
};

const inWords = (name: string): string => name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
const stateBadge = (state: State): Html => badge(TONES[state], inWords(state));
const monitorLink = (name: string): Html => link(withQuery("/monitors", { name }), name);

export function monitorsView(monitors: MonitorStatus[], unresolved: Alert[]): Content {
  const rows = monitors.map(({ evaluation, state, source, samples, last_heard_at, open_alerts }) => [
    monitorLink(evaluation),
    stateBadge(state),
    source ?? "schedule only",
    formatCount(samples),
    last_heard_at ? formatTime(last_heard_at) : "never",
    open_alerts,
  ]);
  const advice = html`Add <code>monitor: { traffic: SOURCE }</code> to a Definition, upload it with <code>proofmark apply</code>, and send traffic to <code>/v1/traffic</code> or <code>/v1/traces</code>.`;
  const list =
    rows.length > 0
      ? table(["evaluation", "state", "source", "samples", "last heard", "open alerts"], rows)
      : empty("No monitors yet", advice);
  return [
    heading([], "Monitors"),
    unresolved.length > 0 && alertsCard("Open alerts", unresolved),
    card("Evaluations in production", list),
  ];
}

export function monitorView(monitor: MonitorStatus, alerts: Alert[]): Content {
  const { evaluation, state, message, notes, source, schedule, judge_spend, last_heard_at, series } = monitor;
  const driftedFirst = series.toSorted((a, b) => Number(b.state === "drifted") - Number(a.state === "drifted"));
  return [
    heading([link("/monitors", "Monitors")], evaluation),
    banner(
      TONES[state],
      inWords(state),
      [message, ...notes].map((sentence) => html`<p>${sentence}</p>`),
    ),
    facts([
      ["Source", source],
      ["Sampled", source && `${Number((monitor.sample_rate * 100).toPrecision(3))}%`],
      ["Samples", source && formatCount(monitor.samples)],
      ["Last heard", last_heard_at && formatTime(last_heard_at)],
      [
        "Judges today",
        judge_spend.calls > 0 && `${formatCount(judge_spend.calls)} calls, ${formatEur(judge_spend.eur)}`,
      ],
      ["Schedule", schedule && html`<code>${schedule.cron}</code> ${schedule.timezone}`],
      ["Next run", schedule?.next_at && formatTime(schedule.next_at)],
      ["Last run", schedule?.last_run_id && link(runPath(schedule.last_run_id), schedule.last_run_id)],
    ]),
    alerts.length > 0 && alertsCard("Alerts", alerts),
    html`<div class="tiles">${driftedFirst.map((each) => seriesCard(each, alerts))}</div>`,
  ];
}

function seriesCard(series: SeriesStatus, alerts: Alert[]): Html {
  const recent = series.recent !== null && `now ${formatMean(series.recent, series)} `;
  return card(series.name, seriesChart(series, alerts), [recent, stateBadge(series.state)]);
}

function alertsCard(title: string, alerts: Alert[]): Html {
  const entries = alerts.map((alert) => {
    const about = html`<small>${alert.evaluation} · ${formatTime(alert.opened_at)}</small>`;
    return html`<div class="padded"><p>${stateBadge(alert.status)} ${link(alertPath(alert), alertTitle(alert))} ${about}<br>${alert.message}</p></div>`;
  });
  return card(title, entries, "newest first");
}

export function alertTitle({ kind, score, evaluation }: Alert): string {
  return `${inWords(kind)} in ${score ?? evaluation}`;
}

/** `series` is absent when the alert is about none, or its monitor is gone. */
export function alertView(alert: Alert, series: SeriesStatus | undefined): Content {
  const { status, before, after, concentrated_in: slice, acknowledged_at, resolved_at, run_id } = alert;
  const examples = alert.examples.map(({ id, time, value, input, output, comment, version }) => {
    const about = [value !== null && `value ${formatMean(value, series)}`, version, formatTime(time), id]
      .filter(Boolean)
      .join(" · ");
    return html`<article class="padded"><small>${about}</small><div class="exchange"><div><h4>Input</h4>${prose(input)}</div><div><h4>Output</h4>${prose(output)}</div></div>${comment && html`<div class="why">${prose(comment)}</div>`}</article>`;
  });
  const none = empty(
    "No examples",
    run_id
      ? link(runPath(run_id), "Read the cases of the scheduled run.")
      : "This alert has none, or its traffic has been deleted.",
  );
  const steps = [
    status === "open" && html`Mark it as seen: <code>proofmark drift acknowledge ${alert.id}</code>`,
    examples.length > 0 &&
      html`Turn its traffic into cases for the gate: <code>proofmark drift export ${alert.id}</code>`,
  ].filter(Boolean);
  return [
    heading([link("/monitors", "Monitors"), monitorLink(alert.evaluation)], alertTitle(alert)),
    banner(TONES[status], inWords(status), html`<p>${alert.message}</p>`),
    facts([
      ["Before", before !== null && formatMean(before, series)],
      ["After", after !== null && formatMean(after, series)],
      ["Began about", formatTime(alert.began_at)],
      ["Opened", formatTime(alert.opened_at)],
      ["Concentrated in", slice && `${slice.by} ${slice.name}`],
      ["Acknowledged", acknowledged_at && `${formatTime(acknowledged_at)} by ${alert.acknowledged_by}`],
      ["Resolved", resolved_at && formatTime(resolved_at)],
    ]),
    series && seriesCard(series, [alert]),
    card("Worst examples", examples.length > 0 ? examples : none),
    steps.length > 0 && card("What next", html`<div class="padded">${bullets(steps)}</div>`),
  ];
}
