import { Option } from "commander";
import { EXIT_CODES } from "../../core/model/run.ts";
import { plural } from "../../core/util/text.ts";
import { renderAlert, renderStatus } from "../../monitor/render.ts";
import { type Register, wholeNumber } from "../command.ts";
import { Remote, type ServerFlags, withServerFlags } from "../remote.ts";
import type { ReplayFlags } from "../replay.ts";
import { RowFile } from "../row-file.ts";

type DriftFlags = ServerFlags & { json?: boolean };

const MAX_ROWS = 100_000;

export const register: Register = (command, exit) => {
  const json = new Option("--json", "print JSON");

  withServerFlags(
    command
      .command("status", { isDefault: true })
      .description("show the monitors and their open alerts; exits 1 if there is one"),
  )
    .argument("[evaluation]", "only this one")
    .addOption(json)
    .action(async (name: string | undefined, flags: DriftFlags) => {
      const remote = new Remote(flags);
      const monitors = name
        ? [await remote.read(remote.v1.monitors[":name"].$get({ param: { name: encodeURIComponent(name) } }))]
        : (await remote.read(remote.v1.monitors.$get())).monitors;
      const query = { status: "unresolved", limit: "1000", evaluation: name || undefined } as const;
      const { alerts } = await remote.read(remote.v1.alerts.$get({ query }));
      const shown = monitors.map((monitor) =>
        renderStatus(
          monitor,
          alerts.filter(({ evaluation }) => evaluation === monitor.evaluation),
        ),
      );
      console.log(
        flags.json ? JSON.stringify({ monitors, alerts }) : shown.join("\n\n") || "No evaluation has a monitor.",
      );
      exit(alerts.some(({ status }) => status === "open") ? EXIT_CODES.regression : 0);
    });

  withServerFlags(command.command("acknowledge").alias("ack").description("mark an alert as seen"))
    .argument("<alert>", "its id")
    .addOption(json)
    .action(async (id: string, flags: DriftFlags) => {
      const remote = new Remote(flags);
      const alert = await remote.read(
        remote.v1.alerts[":id"].acknowledge.$post({ param: { id: encodeURIComponent(id) } }),
      );
      console.log(flags.json ? JSON.stringify(alert) : renderAlert({ ...alert, examples: [] }));
      exit(0);
    });

  withServerFlags(
    command
      .command("rebaseline")
      .alias("re-baseline")
      .description("take the next samples, or a period, as the baseline"),
  )
    .argument("<evaluation>")
    .option("--from <time>", "pin the period from this day or time, such as 2026-03-01")
    .option("--to <time>", "up to this one (default: now)")
    .addOption(json)
    .action(async (name: string, { from, to, ...flags }: DriftFlags & { from?: string; to?: string }) => {
      const remote = new Remote(flags);
      const request = { param: { name: encodeURIComponent(name) }, json: { from, to } };
      const status = await remote.read(remote.v1.monitors[":name"].rebaseline.$post(request));
      console.log(flags.json ? JSON.stringify(status) : renderStatus(status, []));
      exit(0);
    });

  withServerFlags(command.command("export").description("write an alert's failing traffic as dataset rows"))
    .argument("<alert>", "its id")
    .option("--out <file>", "a new JSONL file (default: standard output)")
    .option("--limit <n>", "at most this many rows", wholeNumber(MAX_ROWS), 200)
    .action(async (id: string, { out, limit, ...flags }: DriftFlags & { out?: string; limit: number }) => {
      const remote = new Remote(flags);
      const file = new RowFile(out, limit);
      for (let cursor: string | null = "0"; cursor !== null && !file.isFull; ) {
        const query: Record<string, string> = { limit: String(Math.min(limit, 1000)), cursor };
        const { rows, next } = await remote.read(
          remote.v1.alerts[":id"].rows.$get({ param: { id: encodeURIComponent(id) }, query }),
        );
        for (const row of rows) file.add(row);
        cursor = next;
      }
      console.error(`Exported ${plural(file.save(), "row")}.`);
      exit(0);
    });

  command
    .command("replay")
    .description("put recorded traffic through a Definition's monitor, with no server; exits 1 on an alert")
    .argument("<definition>")
    .argument("<traffic...>", "files of rows or OTLP/JSON exports, oldest first")
    .option("--state <file>", "go on from the baseline and alerts in this file, and save them to it")
    .option("--export <file>", "write the alerts' failing traffic to a new JSONL dataset")
    .option("--limit <n>", "export at most this many rows", wholeNumber(MAX_ROWS), 200)
    .option("--no-cache", "ask judges afresh")
    .addOption(json)
    .action(async (definition: string, traffic: string[], flags: ReplayFlags) => {
      exit(await (await import("../replay.ts")).replayFiles(definition, traffic, flags));
    });
};
