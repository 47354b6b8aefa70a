import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../test/support/project.ts";
import { audit, timedOut } from "./audit.ts";
import { command, type Outcome } from "./command.ts";
import { Dice } from "./dice.ts";
import type { Disk } from "./disk.ts";
import { drawSuite, filesOf, type Suite } from "./suite.ts";
import { drawWeather, type Weather } from "./weather.ts";

export interface Played {
  suite: Suite;
  commands: Outcome[];
  /** For each requirement, the number of the first command that broke it, or 0. */
  broken: Map<string, number>;
}

/** One run: a drawn suite, one or two commands with faults, and then one without. */
export async function play(seed: number, disk: Disk): Promise<Played> {
  const dice = new Dice(seed);
  const suite = drawSuite(dice);
  const storms = Array.from({ length: dice.pick([1, 1, 1, 2]) }, () => drawWeather(dice, suite));
  const cwd = join(disk.path, String(seed));
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  symlinkSync(ROOT, join(cwd, "node_modules/proofmark"));
  for (const [name, text] of Object.entries(filesOf(suite))) writeFileSync(join(cwd, name), text);

  const commands: Outcome[] = [];
  const run = async (weather: Weather): Promise<number> =>
    commands.push(await command(suite, weather, disk, cwd, dice, commands[0]?.port));
  for (const weather of [...storms, {}]) await run(weather);
  if (timedOut(commands.at(-1) as Outcome)) await run({});
  rmSync(cwd, { recursive: true, force: true });

  const broken = new Map<string, number>();
  for (const [index, outcome] of commands.entries()) {
    const findings = audit(suite, outcome, commands[index - 1], index === commands.length - 1);
    for (const [name, found] of Object.entries(findings)) broken.set(name, broken.get(name) || (found ? index + 1 : 0));
  }
  return { suite, commands, broken };
}
