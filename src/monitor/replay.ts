import type { MonitorSettings } from "../core/config/monitor-schema.ts";
import type { Alert } from "../core/model/alert.ts";
import type { Evaluation } from "../engine/index.ts";
import { isFailing } from "./alerts/explain.ts";
import { readTrafficFiles } from "./ingest/files.ts";
import { ContentMasker } from "./ingest/masker.ts";
import type { NumberedSample, TrafficSample } from "./ingest/sample.ts";
import { Monitor, RECENT_SAMPLES, type TrafficArchive } from "./monitor.ts";
import type { Observation } from "./score/observation.ts";
import { Scorer } from "./score/scorer.ts";
import { judgeSpendOn, type MonitorState, newState } from "./state.ts";

export interface ReplayOptions {
  /** The state in which an earlier replay left the monitor. */
  state?: MonitorState;
  cacheDir?: string;
  signal: AbortSignal;
  /** Called once for each sample that contributed to an alert. */
  onFailing?(sample: TrafficSample): void;
}

export interface ReplayResult {
  state: MonitorState;
  /** Every alert that was open at some point of the replay, in its final state. */
  alerts: Alert[];
  scored: number;
  /** How many rows were dropped because an earlier row had their id. */
  repeats: number;
}

/** Puts recorded traffic through the monitor that the service runs, in the order of the files. */
export async function replay(
  evaluation: Evaluation,
  settings: MonitorSettings,
  paths: string[],
  options: ReplayOptions,
): Promise<ReplayResult> {
  const started = Date.now();
  const scorer = await Scorer.create(evaluation, settings, options.cacheDir);
  const masker = await ContentMasker.create(evaluation, settings);
  // The start time is put in the far future, so that the wait for the first recorded sample never counts as silence.
  const state = options.state ?? newState(evaluation.name, Number.MAX_SAFE_INTEGER);
  const monitor = new Monitor(state, settings, scorer);
  await monitor.applyBaselineSettings(0, () => []);
  const alerts = new Map(state.open.map((alert) => [alert.id, alert]));
  const archive = new RecentTraffic();
  const seen = new Set<string>();
  const earlier = state.samples;
  let repeats = 0;

  for await (const incoming of readTrafficFiles(paths, { settings, masker, scorer, time: started })) {
    const fresh = incoming.filter(({ key }) => key === null || (!seen.has(key) && seen.add(key)));
    repeats += incoming.length - fresh.length;
    const waiting = fresh.map(({ sample }, index): NumberedSample => [state.samples + index + 1, sample]);
    while (waiting.length > 0) {
      const scored = await scorer.score(waiting, judgeSpendOn(state, started), options.signal);
      for (const [ref, sample] of waiting.splice(0, scored.length)) archive.byRef.set(ref, sample);
      await monitor.observe(scored, archive);
      archive.add(scored.map(({ observation }) => observation));
      const changed = monitor.alerts.takeEvents().map(({ alert }) => alert);
      for (const alert of changed) {
        alerts.set(alert.id, { ...alert, examples: alerts.get(alert.id)?.examples ?? alert.examples });
      }
      if (options.onFailing) {
        for (const alert of [...changed, ...state.open]) archive.takeFailing(alert).forEach(options.onFailing);
      }
    }
  }
  return { state, alerts: [...alerts.values()], scored: state.samples - earlier, repeats };
}

/** The archive of a replay. It keeps only as many of the latest samples as are needed to explain an alert. */
class RecentTraffic implements TrafficArchive {
  readonly byRef = new Map<number, TrafficSample>();
  private readonly observations: Observation[] = [];
  private readonly exported = new WeakSet<TrafficSample>();

  add(observations: Observation[]): void {
    this.observations.push(...observations);
    for (const { ref } of this.observations.splice(0, Math.max(0, this.observations.length - RECENT_SAMPLES))) {
      this.byRef.delete(ref);
    }
  }

  async latest(): Promise<Observation[]> {
    return this.observations;
  }

  async samples(): Promise<Map<number, TrafficSample>> {
    return this.byRef;
  }

  /** The samples that contributed to an alert, except those that an earlier call has returned. */
  takeFailing(alert: Alert): TrafficSample[] {
    const end = alert.resolved_sample ?? Infinity;
    const failing = this.observations.filter(
      (each) => each.ref >= alert.began_sample && each.ref <= end && isFailing(alert, each),
    );
    return failing
      .map(({ ref }) => this.byRef.get(ref) as TrafficSample)
      .filter((sample) => !this.exported.has(sample) && this.exported.add(sample));
  }
}
