import { v7 as uuidv7 } from "uuid";
import { type Alert, iso } from "../../core/model/alert.ts";
import type { Position } from "../state.ts";

/** The fields of an alert that the monitor decides. Only the database knows whether someone has acknowledged it. */
type AlertFields = Pick<Alert, "kind" | "score" | "message"> &
  Partial<Pick<Alert, "before" | "after" | "count" | "run_id">>;

export interface AlertEvent {
  type: "alert.opened" | "alert.updated" | "alert.resolved";
  alert: Alert;
}

/**
 * A monitor's unresolved alerts, of which there is at most one for each kind and score. It records each change as an
 * event.
 */
export class OpenAlerts {
  private events: AlertEvent[] = [];

  constructor(
    private readonly evaluation: string,
    readonly open: Alert[],
  ) {}

  find(kind: Alert["kind"], score: string | null = null): Alert | undefined {
    return this.open.find((alert) => alert.kind === kind && alert.score === score);
  }

  /** Opens an alert and returns it. Does nothing if one of that kind and score is open already. */
  raise(fields: AlertFields, began: Position, now: Position): Alert | undefined {
    if (this.find(fields.kind, fields.score)) return undefined;
    const alert: Alert = {
      id: uuidv7(),
      evaluation: this.evaluation,
      status: "open",
      before: null,
      after: null,
      count: 0,
      ...fields,
      began_at: iso(began.time),
      opened_at: iso(now.time),
      began_sample: began.sample,
      opened_sample: now.sample,
      acknowledged_at: null,
      acknowledged_by: null,
      resolved_at: null,
      resolved_sample: null,
      concentrated_in: null,
      examples: [],
      run_id: fields.run_id ?? null,
    };
    this.open.push(alert);
    this.events.push({ type: "alert.opened", alert });
    return alert;
  }

  update(alert: Alert, changes: Partial<AlertFields>): void {
    Object.assign(alert, changes);
    if (!this.events.some((event) => event.alert === alert)) this.events.push({ type: "alert.updated", alert });
  }

  resolve(isOver: (alert: Alert) => boolean, { time, sample }: Position): void {
    for (const alert of this.open.filter(isOver)) {
      this.open.splice(this.open.indexOf(alert), 1);
      this.events.push({
        type: "alert.resolved",
        alert: Object.assign(alert, { status: "resolved", resolved_at: iso(time), resolved_sample: sample }),
      });
    }
  }

  /** Returns the events since the last call, each with its own copy of the alert. */
  takeEvents(): AlertEvent[] {
    const taken = this.events.map(({ type, alert }): AlertEvent => {
      const statusAtEvent =
        type === "alert.resolved" ? {} : { status: "open" as const, resolved_at: null, resolved_sample: null };
      return { type, alert: { ...alert, ...statusAtEvent } };
    });
    // Examples are users' text, which must be deleted with the traffic. The open alerts are stored for longer than
    // that.
    for (const alert of this.open) alert.examples = [];
    this.events = [];
    return taken;
  }
}
