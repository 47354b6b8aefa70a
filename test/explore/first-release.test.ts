import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { project } from "../support/project.ts";
import { FILES, SCRIPT } from "./released/project.ts";
import { explorerGateway, schemaOf } from "./support.ts";

const WRITTEN = readFileSync(join(import.meta.dir, "released/exploration.json"), "utf8");
const RELEASED = JSON.parse(WRITTEN);
const FILE = `runs/explorations/${RELEASED.id}/exploration.json`;

test("an exploration of the first release resumes where it stopped, and keeps all that it held", async () => {
  using gateway = explorerGateway(SCRIPT);
  const fromLaterRelease = { ...RELEASED, note: "kept", brief: { ...RELEASED.brief, mood: "kept" } };
  using dir = project({ ...FILES, [FILE]: JSON.stringify(fromLaterRelease) }, gateway.env);
  const { exitCode, stdout } = await dir.cli("explore", "--resume", "--max-calls", "100", "--json");
  // The first release also ends with these figures when it resumes this file.
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    { calls: 32, rounds: 2, behaviours: [{ written: 8, failed: 2 }], findings: [{ turns: ["email"], cases: 2 }] },
  ]);
  expect(gateway.requests.map((request) => schemaOf(request).name)).not.toContain("behaviours");

  const stored = JSON.parse(dir.read(FILE));
  const { brief, pinned, profile, behaviours, note } = fromLaterRelease;
  expect(stored).toMatchObject({ brief, pinned, profile, behaviours, note });
  expect(stored.cases.slice(0, RELEASED.cases.length)).toMatchObject(RELEASED.cases);
  expect(stored.findings[0].example).toEqual(RELEASED.findings[0].example);
});

test("its cases are promoted under the ids that the first release gave them", async () => {
  using dir = project({ ...FILES, [FILE]: WRITTEN });
  expect((await dir.cli("promote")).exitCode).toBe(0);
  expect(dir.read("no-leaks.eval.yaml").match(/(?<=id: ).*/g)).toEqual([
    "fault-0f5c6856",
    "holds-f308ab64",
    "holds-d5ac7f6f",
  ]);
});

test("a damaged exploration is refused, and the message names the field", async () => {
  using dir = project({ ...FILES, [FILE]: JSON.stringify({ ...RELEASED, used: { calls: "many", eur: 0 } }) });
  const { exitCode, stderr } = await dir.cli("explore", "--resume");
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/no valid used\.calls.*\[exploration_unreadable\]/)]);
});
