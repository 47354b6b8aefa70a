import { describeMonitor } from "../../monitor/describe.ts";
import { Monitor } from "../../monitor/monitor.ts";
import type { MonitorStatus } from "../../monitor/status.ts";
import { findMonitor } from "../../storage/sql/tables/monitors.ts";
import { getIntake } from "../../storage/sql/tables/samples.ts";
import type { Service } from "../service.ts";
import { parseMonitorState } from "./change-monitor.ts";
import type { MonitoredEvaluation } from "./monitored.ts";

export async function listMonitors(service: Service): Promise<MonitorStatus[]> {
  const statuses: MonitorStatus[] = [];
  for (const monitored of await service.monitors.list()) statuses.push(await readStatus(service, monitored));
  return statuses;
}

export async function getMonitor(service: Service, name: string): Promise<MonitorStatus> {
  return readStatus(service, await service.monitors.get(name));
}

/** The status follows the latest Definition, even if no worker has applied that to the stored state yet. */
async function readStatus(service: Service, monitored: MonitoredEvaluation): Promise<MonitorStatus> {
  const { db } = service;
  const { name, settings } = monitored;
  const row = await findMonitor(db, name);
  const { received, heard_at } = await getIntake(db, name);
  const { state } = new Monitor(parseMonitorState(name, row), settings, await service.monitors.findChecks(monitored));
  state.heard.last = heard_at;
  return { ...describeMonitor(state, settings, Date.now()), waiting: received - (row?.scored ?? 0) };
}
