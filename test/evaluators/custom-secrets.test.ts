import { expect, test } from "bun:test";
import { definition, project, RUNTIME } from "../support/project.ts";

const KEY = "k3y0123456789abcdef";
const ROWS = [{ input: "?", output: "yes" }];
const QUOTES = '() => ({ passed: false, comment: "sent " + process.env.SHOP_KEY })';
const recorded = (params) =>
  definition({
    subject: { kind: "system" },
    dataset: { kind: "fixed", rows: ROWS },
    evaluators: [{ kind: "custom", params }],
  });

test.each([
  ["a module's check", "suite.eval.yaml", recorded({ module: "check.mjs" })],
  ["a command", "suite.eval.yaml", recorded({ cmd: [RUNTIME, "-e", `console.log(JSON.stringify((${QUOTES})()))`] })],
  [
    "an eval file that sets its key as it loads",
    "suite.eval.ts",
    `import { defineEval } from "proofmark";
    process.env.SHOP_KEY = "late" + process.env.SHOP_KEY.toUpperCase();
    defineEval({ name: "shop", subject: { kind: "system" }, cases: ${JSON.stringify(ROWS)}, evaluators: [${QUOTES}] });`,
  ],
  ["an eval file that fails to load", "suite.eval.ts", 'throw new Error("sent " + process.env.SHOP_KEY);'],
])("a key from the environment is masked in what %s says, though no subject is called", async (_, name, suite) => {
  using dir = project({ [name]: suite, "check.mjs": `export default ${QUOTES}` }, { SHOP_KEY: KEY });
  const { stdout, stderr } = await dir.cli("run", name);
  const stored = [...new Bun.Glob("runs/*/*").scanSync(dir.path)].map((path) => dir.read(path));
  const written = [stdout, stderr, ...stored].join("\n");
  expect(written).toContain("sent [redacted");
  expect(written.toLowerCase()).not.toContain(KEY);
});
