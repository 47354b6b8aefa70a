import { Command, CommanderError } from "commander";
import { kindOfError, ProofmarkError } from "../core/errors.ts";
import { EXIT_CODES } from "../core/model/run.ts";
import { VERSION } from "../core/package.ts";
import { explainForCli } from "../reports/remedies.ts";
import { sanitize } from "../reports/sanitize.ts";
import type { Register } from "./command.ts";

/** Only the command that was asked for is loaded, which keeps start-up short. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<{ register: Register }>]> = {
  run: ["run Definitions and eval files; the exit code is the gate", () => import("./commands/run.ts")],
  init: ["write a starter Definition and a CI snippet", () => import("./commands/init.ts")],
  validate: ["check Definitions and their datasets, calling no model", () => import("./commands/validate.ts")],
  estimate: ["count the calls, tokens and euros that a run would take", () => import("./commands/estimate.ts")],
  report: ["gather run folders into one table and one exit code", () => import("./commands/report.ts")],
  compare: ["show what changed between two runs, and whether it is real", () => import("./commands/compare.ts")],
  baseline: ["accept a run as the baseline to compare with", () => import("./commands/baseline.ts")],
  calibrate: ["measure a judge against your own labels", () => import("./commands/calibrate.ts")],
  explore: ["turn an intent in plain words into cases, and probe for faults", () => import("./commands/explore.ts")],
  promote: ["write an exploration's best cases as a Definition", () => import("./commands/promote.ts")],
  view: ["browse run folders in a browser", () => import("./commands/view.ts")],
  serve: ["start the service", () => import("./commands/serve.ts")],
  worker: ["run the service's queued work, on PostgreSQL", () => import("./commands/worker.ts")],
  token: ["create, list and revoke the service's tokens", () => import("./commands/token.ts")],
  backup: ["copy or restore the service's data", () => import("./commands/backup.ts")],
  apply: ["upload Definitions to a service", () => import("./commands/apply.ts")],
  gate: ["ask a service for a verdict", () => import("./commands/gate.ts")],
  drift: ["see, acknowledge, replay and export drift alerts", () => import("./commands/drift.ts")],
  // It has no summary, which keeps it out of the help: only our own packages for other languages call it.
  host: ["", () => import("./commands/host.ts")],
};

export async function runProgram(args: string[]): Promise<number> {
  let exitCode = EXIT_CODES.harness_error;
  const program = new Command("proofmark")
    .description("Is this prompt, model, bot, skill or agent good enough to ship, and is it still good in production?")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (message, write) => write(`${sanitize(message).trimEnd()} See --help. [invalid_flag]\n`),
    });
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name, { hidden: !summary }).description(summary);
    if (name !== args[args[0] === "help" ? 1 : 0]) continue;
    (await load()).register(command, (code) => {
      exitCode = code;
    });
  }
  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.config_error;
    if (!(error instanceof ProofmarkError)) throw error;
    console.error(sanitize(`error: ${explainForCli(error)} [${error.code}]`));
    return EXIT_CODES[kindOfError(error.code).classification];
  }
}
