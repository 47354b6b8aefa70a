import { percentileOf } from "../../metrics/quantile.ts";
import type { Moments } from "../../stats/intervals.ts";
import { kindOf } from "../score/observation.ts";
import type { Settings } from "../settings.ts";
import {
  Detector,
  type DetectorState,
  MINIMUM_SAMPLES,
  newDetectorState,
  type Position,
  type Stretch,
} from "./detector.ts";

export type Direction = "fall" | "rise";

interface Side {
  direction: Direction;
  /** Values count up to this, so that they can be put in 0..1 and no single one raises an alarm. */
  ceiling: number;
  baseline: Moments;
  detector?: DetectorState;
}

export interface SeriesState {
  /** Of the check that gives it. */
  identity?: string;
  count: number;
  /** Where its baseline began. */
  start: Position;
  /** When its baseline ends at low volume. */
  weekEnds: number;
  /** `to` is set once the baseline is closed. */
  baseline: { count: number; sum: number; to?: number };
  /** The first values, which set the ceilings. */
  first: number[];
  sides: Side[];
}

export type Change = { direction: Direction; stretch: Stretch } | "recovered";

/** An amount's ceiling, as a multiple of the 90th percentile of its first values. A rise can go far; a fall cannot. */
const HEADROOM = { fall: 1.5, rise: 5 };
/** In the baseline's mean, which says what change matters, a value counts up to this many ceilings. */
const OUTLIER = 4;

/** One number per sample: learns its baseline, then watches each direction in which a change is bad news. */
export class Series {
  private detectors: Detector[] = [];

  constructor(
    readonly name: string,
    readonly state: SeriesState,
    private readonly settings: Settings,
  ) {
    this.arm();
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

  /** Nobody has said whether an app's score counts praise or complaints. */
  get directions(): Direction[] {
    const kind = kindOf(this.name);
    if (kind === "evaluator") return ["fall"];
    return kind === "errors" || (kind === "amount" && this.name !== "answer_length") ? ["rise"] : ["fall", "rise"];
  }

  /** The least change that matters, in the series' own unit. */
  get minChange(): number {
    const { min_drop, min_change } = this.settings;
    const kind = kindOf(this.name);
    if (kind === "amount") return min_change[this.name as keyof typeof min_change] * this.mean;
    return kind === "errors" ? min_change.error_rate : kind === "tool" ? min_change.tool_mix : min_drop;
  }

  add(value: number, position: Position): Change | undefined {
    const { state } = this;
    state.count++;
    if (this.isLearning) return void this.learn(value);
    let change: Change | undefined;
    for (const [index, side] of state.sides.entries()) {
      const found = this.detectors[index]?.add(scaled(value, side), value, position);
      if (typeof found === "object") change = { direction: side.direction, stretch: found };
      else if (found && !this.hasDrifted) change = found;
    }
    return change;
  }

  /** Ends the baseline, which needs `MINIMUM_SAMPLES`. `alpha` is the series' chance of ever raising a false alarm. */
  close(alpha: number, time: number): void {
    const { sides, baseline } = this.state;
    baseline.to = time;
    for (const side of sides) side.detector = newDetectorState(side.baseline, alpha / sides.length);
    this.arm();
  }

  private learn(value: number): void {
    const { state } = this;
    state.baseline.count++;
    state.first.push(value);
    if (state.baseline.count < MINIMUM_SAMPLES) return;
    if (state.sides.length === 0) state.sides = this.directions.map((direction) => this.sideFor(direction));
    const outlier = OUTLIER * Math.max(...state.sides.map(({ ceiling }) => ceiling));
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

  private sideFor(direction: Direction): Side {
    const known = this.state.first.filter((value) => value > 0);
    const usual = known.length > 0 ? percentileOf(known, 90) : Number.EPSILON;
    const ceiling = kindOf(this.name) === "amount" ? HEADROOM[direction] * usual : 1;
    return { direction, ceiling, baseline: { count: 0, sum: 0, sumOfSquares: 0 } };
  }

  private arm(): void {
    this.detectors = this.state.sides.flatMap(({ detector, ceiling }) =>
      detector ? [new Detector(detector, this.minChange / ceiling || this.settings.min_drop)] : [],
    );
  }
}

/** In 0..1, and lower the further it is in the side's direction. */
function scaled(value: number, { direction, ceiling }: Side): number {
  const unit = Math.min(value / ceiling, 1);
  return direction === "fall" ? unit : 1 - unit;
}
