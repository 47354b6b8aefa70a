import { statusOf } from "../../monitor/describe.ts";
import { Monitor } from "../../monitor/monitor.ts";
import type { MonitorStatus } from "../../monitor/status.ts";
import { findMonitor } from "../../storage/sql/tables/monitors.ts";
import { getIntake } from "../../storage/sql/tables/samples.ts";
import type { Service } from "../service.ts";
import { checksOf, stateOf } from "./change.ts";
import { getWatch, listWatches, type Watch } from "./watches.ts";

export async function listMonitors(service: Service): Promise<MonitorStatus[]> {
  const statuses: MonitorStatus[] = [];
  for (const watch of await listWatches(service)) statuses.push(await describe(service, watch));
  return statuses;
}

export async function getMonitor(service: Service, name: string): Promise<MonitorStatus> {
  return describe(service, await getWatch(service, name));
}

/** As the latest Definition sees it, whether or not a worker has caught up with that. */
async function describe({ db }: Service, watch: Watch): Promise<MonitorStatus> {
  const { name, settings } = watch;
  const row = await findMonitor(db, name);
  const { received, heard_at } = await getIntake(db, name);
  const { state } = new Monitor(stateOf(name, row), settings, await checksOf(watch));
  state.heard.last = heard_at;
  return { ...statusOf(state, settings, Date.now()), waiting: received - (row?.scored ?? 0) };
}
