import { z } from "zod";
import { alertSchema } from "../core/model/alert.ts";
import { SKIP_REASONS, type SkipReason } from "./score/skip-reasons.ts";

// A monitor's state is stored as JSON, in the database or in the file of `drift replay --state`. Its keys are part of
// the stored format, so they cannot be renamed. Times are milliseconds since 1970.

const STATE_FORMAT = 1;

const totals = { count: z.number(), sum: z.number() };
const momentsSchema = z.object({ ...totals, sumOfSquares: z.number() });

/** A place in the monitor's stream: the number of a sample, counted from 1, and its time. */
const positionSchema = z.object({ sample: z.number(), time: z.number() });

/** The samples since a change seems to have begun, and the position of the first. */
const segmentSchema = positionSchema.extend({
  ...totals,
  /** `sum` is of the values scaled to 0..1. This is their sum in the series' own unit. */
  rawSum: z.number(),
});

const detectorSchema = z.object({
  baseline: momentsSchema,
  /** This detector's share of the monitor's chance of a false alarm. */
  alpha: z.number(),
  /** How many values have come since the baseline closed. */
  age: z.number(),
  /** The baseline's values and all later ones, except those that came during an alarm. */
  seen: z.object(totals),
  /** One for each size of fall that the detector looks for. */
  bets: z.array(
    z.object({
      /** The evidence of a fall from each mean that the baseline leaves possible. */
      evidence: z.array(z.number()),
      /** The evidence of a fall from the mean of `seen`. */
      beyond: z.number(),
      stretch: segmentSchema.nullable(),
    }),
  ),
  /** The values since the fall began, and the evidence of a recovery. Present only during an alarm. */
  fallen: z.object({ ...totals, recovery: z.number() }).optional(),
});

/** One direction in which a series is watched. */
const sideSchema = z.object({
  direction: z.enum(["fall", "rise"]),
  /** Values are capped at this and divided by it, so that they lie in 0..1 and no single one raises an alarm. */
  ceiling: z.number(),
  baseline: momentsSchema,
  /** Present once the baseline is closed. */
  detector: detectorSchema.optional(),
});

const seriesSchema = z.object({
  /** The hash of the check whose scores these are. */
  identity: z.string().optional(),
  count: z.number(),
  /** Where the baseline began. */
  start: positionSchema,
  /** The time at which the baseline closes, if it has not filled up by then. */
  weekEnds: z.number(),
  /** `to` is the time at which the baseline closed. */
  baseline: z.object({ ...totals, to: z.number().optional() }),
  /** The first values, held until there are enough to set the ceilings. */
  first: z.array(z.number()),
  sides: z.array(sideSchema),
});

const periodSchema = z.object({ from: z.number(), to: z.number() });

const driftSchema = z.object({
  /** The period that the user chose as the baseline. */
  pinned: periodSchema.optional(),
  series: z.record(z.string(), seriesSchema),
  /** How many requests succeeded while the baseline was open. A tool that appears later was uncalled in them all. */
  answered: z.number(),
});

/** One point of the charts. It sums up `count` consecutive samples, from the time `since` up to its position. */
const historyPointSchema = positionSchema.extend({
  since: z.number(),
  count: z.number(),
  /** The count and the sum of each series' values. */
  totals: z.record(z.string(), z.tuple([z.number(), z.number()])),
});

/** What the checks that call a model have spent. */
const judgeSpendSchema = z.object({ calls: z.number(), eur: z.number() });

const stateSchema = z.object({
  format: z.literal(STATE_FORMAT),
  evaluation: z.string(),
  /** A hash of the source and the pinned period that the baseline was learnt under. */
  basis: z.string().optional(),
  /** How many samples have been scored. */
  samples: z.number(),
  drift: driftSchema,
  history: z.array(historyPointSchema),
  /** The unresolved alerts, without their examples. */
  open: z.array(alertSchema),
  /** The series that come from a judge, whose scores are shown out of 10. */
  judges: z.array(z.string()),
  /** A check, a reason, and how many samples the check was skipped for with that reason. */
  leftOut: z.array(z.tuple([z.string(), z.enum(Object.keys(SKIP_REASONS) as SkipReason[]), z.number()])),
  spend: judgeSpendSchema.extend({ day: z.string() }),
  /** For each of the latest samples, whether a check ended in an error. */
  faults: z.array(z.boolean()),
  /** When each `fail_hard` check last failed. */
  hardFailures: z.record(z.string(), z.number()),
  /** When the monitor began, and when its source first and last sent something. */
  heard: z.object({ since: z.number(), first: z.number().optional(), last: z.number().optional() }),
  /** `next` is the time of the next run, and `key` a hash of the settings behind it. `run` is the latest run's id. */
  schedule: z
    .object({
      key: z.string(),
      next: z.number().nullable(),
      run: z.string().optional(),
      running: z.boolean().optional(),
    })
    .optional(),
});

/** Everything that a monitor remembers. It does not grow with the traffic, and it holds none of the traffic's text. */
export type MonitorState = z.output<typeof stateSchema>;
export type DriftState = z.output<typeof driftSchema>;
export type SeriesState = z.output<typeof seriesSchema>;
export type SideState = z.output<typeof sideSchema>;
export type DetectorState = z.output<typeof detectorSchema>;
export type Segment = z.output<typeof segmentSchema>;
export type Position = z.output<typeof positionSchema>;
export type Period = z.output<typeof periodSchema>;
export type HistoryPoint = z.output<typeof historyPointSchema>;
export type JudgeSpend = z.output<typeof judgeSpendSchema>;

/** Whether stored JSON is a state that this release can read. */
export function isMonitorState(value: unknown): value is MonitorState {
  return stateSchema.safeParse(value).success;
}

export function newState(evaluation: string, now: number): MonitorState {
  return {
    format: STATE_FORMAT,
    evaluation,
    samples: 0,
    drift: { series: {}, answered: 0 },
    history: [],
    open: [],
    judges: [],
    leftOut: [],
    faults: [],
    hardFailures: {},
    spend: { day: "", calls: 0, eur: 0 },
    heard: { since: now },
  };
}

/** The judges' spend on the UTC day of `now`. It starts again from zero when the day has changed. */
export function judgeSpendOn(state: MonitorState, now: number): MonitorState["spend"] {
  const day = new Date(now).toISOString().slice(0, 10);
  if (state.spend.day !== day) state.spend = { day, calls: 0, eur: 0 };
  return state.spend;
}
