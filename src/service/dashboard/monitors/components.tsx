import type { Alert } from "../../../core/model/alert.ts";
import type { MonitorStatus, SeriesStatus } from "../../../monitor/status.ts";
import { formatCount, formatEur } from "../../../reports/format.ts";
import { Bullets, Card, EmptyState, Fact, Facts, PageHeading, Table } from "../../../web/components/layout.tsx";
import { Badge, Banner, type Tone } from "../../../web/components/status.tsx";
import { formatTime, Link, Prose } from "../../../web/components/text.tsx";
import { runPath, withQuery } from "../../../web/links.ts";
import { alertPath, formatMean, SeriesChart } from "./series-chart.tsx";

type State = MonitorStatus["state"] | SeriesStatus["state"] | Alert["status"];

const STATE_TONES: Record<State, Tone> = {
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

const MONITORS_LINK = <Link href="/monitors">Monitors</Link>;

export function MonitorOverview({ monitors, openAlerts }: { monitors: MonitorStatus[]; openAlerts: Alert[] }) {
  const rows = monitors.map(({ evaluation, state, source, samples, last_heard_at, open_alerts }) => [
    <MonitorLink name={evaluation} />,
    <StateBadge state={state} />,
    source ?? "schedule only",
    formatCount(samples),
    last_heard_at ? formatTime(last_heard_at) : "never",
    open_alerts,
  ]);
  return (
    <>
      <PageHeading title="Monitors" />
      {openAlerts.length > 0 && <AlertsCard title="Open alerts" alerts={openAlerts} />}
      <Card title="Evaluations in production">
        {rows.length > 0 ? (
          <Table header={["evaluation", "state", "source", "samples", "last heard", "open alerts"]} rows={rows} />
        ) : (
          <EmptyState title="No monitors yet">
            Add <code>{"monitor: { traffic: SOURCE }"}</code> to a Definition, upload it with{" "}
            <code>proofmark apply</code>, and send traffic to <code>/v1/traffic</code> or <code>/v1/traces</code>.
          </EmptyState>
        )}
      </Card>
    </>
  );
}

export function MonitorDetail({ monitor, alerts }: { monitor: MonitorStatus; alerts: Alert[] }) {
  const { evaluation, state, message, notes, source, schedule, judge_spend, last_heard_at, series } = monitor;
  const driftedFirst = series.toSorted((a, b) => Number(b.state === "drifted") - Number(a.state === "drifted"));
  return (
    <>
      <PageHeading title={evaluation} breadcrumbs={[MONITORS_LINK]} />
      <StateBanner state={state} sentences={[message, ...notes]} />
      <Facts>
        <Fact label="Source">{source}</Fact>
        <Fact label="Sampled">{source && `${Number((monitor.sample_rate * 100).toPrecision(3))}%`}</Fact>
        <Fact label="Samples">{source && formatCount(monitor.samples)}</Fact>
        <Fact label="Last heard">{last_heard_at && formatTime(last_heard_at)}</Fact>
        <Fact label="Judges today">
          {judge_spend.calls > 0 && `${formatCount(judge_spend.calls)} calls, ${formatEur(judge_spend.eur)}`}
        </Fact>
        <Fact label="Schedule">
          {schedule && (
            <>
              <code>{schedule.cron}</code> {schedule.timezone}
            </>
          )}
        </Fact>
        <Fact label="Next run">{schedule?.next_at && formatTime(schedule.next_at)}</Fact>
        <Fact label="Last run">
          {schedule?.last_run_id && <Link href={runPath(schedule.last_run_id)}>{schedule.last_run_id}</Link>}
        </Fact>
      </Facts>
      {alerts.length > 0 && <AlertsCard title="Alerts" alerts={alerts} />}
      <div class="tiles">
        {driftedFirst.map((each) => (
          <SeriesCard series={each} alerts={alerts} />
        ))}
      </div>
    </>
  );
}

interface AlertProps {
  alert: Alert;
  /** Absent when the alert is not about a score, or its monitor is gone. */
  series: SeriesStatus | undefined;
}

export function AlertDetail({ alert, series }: AlertProps) {
  const { id, status, before, after, concentrated_in: segment, acknowledged_at, resolved_at, examples } = alert;
  const nextSteps = [
    status === "open" && (
      <>
        Mark it as seen: <code>proofmark drift acknowledge {id}</code>
      </>
    ),
    examples.length > 0 && (
      <>
        Turn its traffic into cases for the gate: <code>proofmark drift export {id}</code>
      </>
    ),
  ].filter(Boolean);
  return (
    <>
      <PageHeading title={alertTitle(alert)} breadcrumbs={[MONITORS_LINK, <MonitorLink name={alert.evaluation} />]} />
      <StateBanner state={status} sentences={[alert.message]} />
      <Facts>
        <Fact label="Before">{before !== null && formatMean(before, series)}</Fact>
        <Fact label="After">{after !== null && formatMean(after, series)}</Fact>
        <Fact label="Began about">{formatTime(alert.began_at)}</Fact>
        <Fact label="Opened">{formatTime(alert.opened_at)}</Fact>
        <Fact label="Concentrated in">{segment && `${segment.by} ${segment.name}`}</Fact>
        <Fact label="Acknowledged">
          {acknowledged_at && `${formatTime(acknowledged_at)} by ${alert.acknowledged_by}`}
        </Fact>
        <Fact label="Resolved">{resolved_at && formatTime(resolved_at)}</Fact>
      </Facts>
      {series && <SeriesCard series={series} alerts={[alert]} />}
      <Card title="Worst examples">
        <AlertExamples alert={alert} series={series} />
      </Card>
      {nextSteps.length > 0 && (
        <Card title="What next">
          <div class="padded">
            <Bullets items={nextSteps} />
          </div>
        </Card>
      )}
    </>
  );
}

export function alertTitle({ kind, score, evaluation }: Alert): string {
  return `${sentenceCase(kind)} in ${score ?? evaluation}`;
}

function AlertExamples({ alert: { examples, run_id }, series }: AlertProps) {
  if (examples.length === 0) {
    return (
      <EmptyState title="No examples">
        {run_id ? (
          <Link href={runPath(run_id)}>Read the cases of the scheduled run.</Link>
        ) : (
          "This alert has none, or its traffic has been deleted."
        )}
      </EmptyState>
    );
  }
  return examples.map(({ id, time, value, input, output, comment, version }) => {
    const facts = [value !== null && `value ${formatMean(value, series)}`, version, formatTime(time), id];
    return (
      <article class="padded">
        <small>{facts.filter(Boolean).join(" · ")}</small>
        <div class="exchange">
          <div>
            <h4>Input</h4>
            <Prose text={input} />
          </div>
          <div>
            <h4>Output</h4>
            <Prose text={output} />
          </div>
        </div>
        {comment && (
          <div class="why">
            <Prose text={comment} />
          </div>
        )}
      </article>
    );
  });
}

function AlertsCard({ title, alerts }: { title: string; alerts: Alert[] }) {
  return (
    <Card title={title} aside="newest first">
      {alerts.map((alert) => (
        <div class="padded">
          <p>
            <StateBadge state={alert.status} /> <Link href={alertPath(alert)}>{alertTitle(alert)}</Link>{" "}
            <small>
              {alert.evaluation} · {formatTime(alert.opened_at)}
            </small>
            <br />
            {alert.message}
          </p>
        </div>
      ))}
    </Card>
  );
}

function SeriesCard({ series, alerts }: { series: SeriesStatus; alerts: Alert[] }) {
  const current = series.recent !== null && `now ${formatMean(series.recent, series)} `;
  return (
    <Card title={series.name} aside={[current, <StateBadge state={series.state} />]}>
      <SeriesChart series={series} alerts={alerts} />
    </Card>
  );
}

function MonitorLink({ name }: { name: string }) {
  return <Link href={withQuery("/monitors", { name })}>{name}</Link>;
}

function StateBadge({ state }: { state: State }) {
  return <Badge tone={STATE_TONES[state]} label={sentenceCase(state)} />;
}

function StateBanner({ state, sentences }: { state: State; sentences: string[] }) {
  return (
    <Banner tone={STATE_TONES[state]} headline={sentenceCase(state)}>
      {sentences.map((sentence) => (
        <p>{sentence}</p>
      ))}
    </Banner>
  );
}

/** "quality_drop" becomes "Quality drop". */
function sentenceCase(name: string): string {
  return name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}
