import type { Alert } from "../core/model/alert.ts";
import type { DriftState } from "./detect/drift.ts";
import type { Point } from "./history.ts";
import type { JudgeSpend } from "./score/scorer.ts";
import type { Lack } from "./score/skip-reasons.ts";

export const STATE_FORMAT = 1;

/** All that a monitor remembers, as JSON. It does not grow with the traffic, and holds none of its text. */
export interface MonitorState {
  format: typeof STATE_FORMAT;
  evaluation: string;
  /** The source and the pinned period of the Definition that `drift` was learnt under. */
  basis?: string;
  samples: number;
  drift: DriftState;
  history: Point[];
  open: Alert[];
  /** Judge scores are shown out of 10. */
  judges: string[];
  /** By check and reason, the samples that it was left out of. */
  leftOut: [check: string, reason: Lack, samples: number][];
  spend: JudgeSpend & { day: string };
  /** Whether each of the latest samples that could have met with a check's error did. */
  faults: boolean[];
  /** By check, when it last failed hard. */
  hardFailures: Record<string, number>;
  /** When the monitor began, and when its source was first and last heard from. */
  heard: { since: number; first?: number; last?: number };
  schedule?: { key: string; next: number | null; run?: string; running?: boolean };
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

/** What is spent of the budget of `now`'s day. */
export function spendOn(state: MonitorState, now: number): MonitorState["spend"] {
  const day = new Date(now).toISOString().slice(0, 10);
  if (state.spend.day !== day) state.spend = { day, calls: 0, eur: 0 };
  return state.spend;
}
