import type { Alert } from "../core/model/alert.ts";
import type { Evaluation } from "../engine/evaluation.ts";
import { isFailing } from "./alerts/explain.ts";
import { Privacy } from "./ingest/privacy.ts";
import type { Archived, Sample } from "./ingest/sample.ts";
import { type Archive, Monitor, RECALLED } from "./monitor.ts";
import { readRecording } from "./recording.ts";
import type { Observation } from "./score/observation.ts";
import { Scorer } from "./score/scorer.ts";
import type { Settings } from "./settings.ts";
import { type MonitorState, newState, spendOn } from "./state.ts";

export interface ReplayOptions {
  /** Where an earlier replay left off. */
  state?: MonitorState;
  cacheDir?: string;
  signal: AbortSignal;
  /** Gets each sample that counts against an alert, once. */
  onFailing?(sample: Sample): void;
}

export interface Replayed {
  state: MonitorState;
  /** Those that were open at any point of it, as they ended. */
  alerts: Alert[];
  scored: number;
  /** Rows with the id of an earlier one. */
  repeats: number;
}

/** Puts recorded traffic through the monitor that the service runs, in the order of the files. */
export async function replay(
  evaluation: Evaluation,
  settings: Settings,
  paths: string[],
  options: ReplayOptions,
): Promise<Replayed> {
  const started = Date.now();
  const scorer = await Scorer.create(evaluation, settings, options.cacheDir);
  const privacy = await Privacy.create(evaluation, settings);
  const state = options.state ?? newState(evaluation.name, Number.MAX_SAFE_INTEGER);
  const monitor = new Monitor(state, settings, scorer);
  await monitor.follow(0, () => []);
  const alerts = new Map(state.open.map((alert) => [alert.id, alert]));
  const archive = new RecentTraffic();
  const seen = new Set<string>();
  const earlier = state.samples;
  let repeats = 0;

  for await (const arrivals of readRecording(paths, { settings, privacy, scorer, time: started })) {
    const fresh = arrivals.filter(({ key }) => key === null || (!seen.has(key) && seen.add(key)));
    repeats += arrivals.length - fresh.length;
    for (
      let waiting = fresh.map(({ sample }, index): Archived => [state.samples + index + 1, sample]);
      waiting.length > 0;
    ) {
      const scored = await scorer.score(waiting, spendOn(state, started), options.signal);
      for (const [ref, sample] of waiting.splice(0, scored.length)) archive.kept.set(ref, sample);
      await monitor.observe(scored, archive);
      archive.add(scored.map(({ observation }) => observation));
      const changed = monitor.ledger.takeEvents().map(({ alert }) => alert);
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

/** As much of the stream as it takes to explain an alert. A sample's ref is its number. */
class RecentTraffic implements Archive {
  readonly kept = new Map<number, Sample>();
  private readonly observations: Observation[] = [];
  private readonly taken = new WeakSet<Sample>();

  add(observations: Observation[]): void {
    this.observations.push(...observations);
    for (const { ref } of this.observations.splice(0, Math.max(0, this.observations.length - RECALLED))) {
      this.kept.delete(ref);
    }
  }

  async latest(): Promise<Observation[]> {
    return this.observations;
  }

  async samples(): Promise<Map<number, Sample>> {
    return this.kept;
  }

  takeFailing(alert: Alert): Sample[] {
    const end = alert.resolved_sample ?? Infinity;
    const failing = this.observations.filter(
      (each) => each.ref >= alert.began_sample && each.ref <= end && isFailing(alert, each),
    );
    return failing
      .map(({ ref }) => this.kept.get(ref) as Sample)
      .filter((sample) => !this.taken.has(sample) && this.taken.add(sample));
  }
}
