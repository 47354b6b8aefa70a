import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import { percentileOf } from "../../metrics/quantile.ts";
import { kindOfSeries } from "../score/observation.ts";
import type { Position, Segment, SeriesState, SideState } from "../state.ts";
import { Detector, MINIMUM_SAMPLES, newDetectorState } from "./detector.ts";

type Direction = SideState["direction"];

/** A series has moved away from its baseline, or has returned to it. */
export type SeriesChange = { direction: Direction; segment: Segment } | "recovered";

/**
 * The ceiling for latency, cost and length, as a multiple of the 90th percentile of the first values. A detector of
 * rises needs more room above the usual values than a detector of falls.
 */
const HEADROOM = { fall: 1.5, rise: 5 };
/**
 * In the baseline's mean, a value is capped at this many times the ceiling. Else one outlier would inflate `minChange`.
 */
const OUTLIER_FACTOR = 4;

/**
 * A series has one number for each sample. It first learns a baseline, and then watches for harmful changes from it.
 */
export class Series {
  private detectors: Detector[] = [];

  constructor(
    readonly name: string,
    readonly state: SeriesState,
    private readonly settings: MonitorSettings,
  ) {
    this.createDetectors();
  }

  get isLearning(): boolean {
    return this.state.baseline.to === undefined;
  }

  get hasDrifted(): boolean {
    return this.state.sides.some(({ detector }) => detector?.fallen);
  }

  get mean(): number {
    return this.state.baseline.sum / this.state.baseline.count;
  }

  /**
   * The directions in which a change is harmful. An app's score is watched both ways, as it may count praise or
   * complaints.
   */
  get directions(): Direction[] {
    const kind = kindOfSeries(this.name);
    if (kind === "evaluator") return ["fall"];
    return kind === "errors" || (kind === "amount" && this.name !== "answer_length") ? ["rise"] : ["fall", "rise"];
  }

  /** The smallest change that matters, in the series' own unit. */
  get minChange(): number {
    const { min_drop, min_change } = this.settings;
    const kind = kindOfSeries(this.name);
    if (kind === "amount") return min_change[this.name as keyof typeof min_change] * this.mean;
    return kind === "errors" ? min_change.error_rate : kind === "tool" ? min_change.tool_mix : min_drop;
  }

  add(value: number, position: Position): SeriesChange | undefined {
    const { state } = this;
    state.count++;
    if (this.isLearning) return void this.learn(value);
    let change: SeriesChange | undefined;
    for (const [index, side] of state.sides.entries()) {
      const found = this.detectors[index]?.add(scaled(value, side), value, position);
      if (typeof found === "object") change = { direction: side.direction, segment: found };
      else if (found && !this.hasDrifted) change = found;
    }
    return change;
  }

  /**
   * Closes a baseline that has at least `MINIMUM_SAMPLES` values. `alpha` is the series' allowed chance of a false
   * alarm.
   */
  closeBaseline(alpha: number, time: number): void {
    const { sides, baseline } = this.state;
    baseline.to = time;
    for (const side of sides) side.detector = newDetectorState(side.baseline, alpha / sides.length);
    this.createDetectors();
  }

  private learn(value: number): void {
    const { state } = this;
    state.baseline.count++;
    state.first.push(value);
    if (state.baseline.count < MINIMUM_SAMPLES) return;
    if (state.sides.length === 0) state.sides = this.directions.map((direction) => this.sideFor(direction));
    const outlier = OUTLIER_FACTOR * Math.max(...state.sides.map(({ ceiling }) => ceiling));
    for (const each of state.first.splice(0)) {
      state.baseline.sum += Math.min(each, outlier);
      for (const side of state.sides) {
        const unit = scaled(each, side);
        side.baseline.count++;
        side.baseline.sum += unit;
        side.baseline.sumOfSquares += unit * unit;
      }
    }
  }

  private sideFor(direction: Direction): SideState {
    const known = this.state.first.filter((value) => value > 0);
    const usual = known.length > 0 ? percentileOf(known, 90) : Number.EPSILON;
    const ceiling = kindOfSeries(this.name) === "amount" ? HEADROOM[direction] * usual : 1;
    return { direction, ceiling, baseline: { count: 0, sum: 0, sumOfSquares: 0 } };
  }

  private createDetectors(): void {
    this.detectors = this.state.sides.flatMap(({ detector, ceiling }) =>
      detector ? [new Detector(detector, this.minChange / ceiling || this.settings.min_drop)] : [],
    );
  }
}

/**
 * Scales a value to 0..1. A detector only looks for falls, so the scale is inverted on the side that watches for rises.
 */
function scaled(value: number, { direction, ceiling }: SideState): number {
  const unit = Math.min(value / ceiling, 1);
  return direction === "fall" ? unit : 1 - unit;
}
