import { expect, test } from "bun:test";
import { definition, project } from "../support/project.ts";

/** What the default export of `module` answers, or the run's reason for having no answer. */
async function answerOf(files, module = "agent.ts", subject = {}) {
  const dataset = { kind: "fixed", rows: [{ input: "hi" }] };
  const spec = { subject: { kind: "agent", module, ...subject }, dataset, evaluators: [{ kind: "secrets" }] };
  using dir = project({ ...files, "s.yaml": definition(spec) });
  const { run, cases, stderr } = await dir.run();
  expect(stderr).not.toContain("Warning");
  return cases[0]?.transcript?.finalText ?? cases[0]?.error.message ?? run.reasons[0].message;
}

const TYPESCRIPT_PROJECT = {
  "tsconfig.base.json": '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] }, "experimentalDecorators": true } }',
  "tsconfig.json": '{ /* with a comment */ "extends": "./tsconfig.base.json", }',
  "lib/types.ts": "export interface Shape { n: number }\nexport const bare = 'bare';",
  "lib/renamed.ts": "export const renamed: string = 'renamed';",
  "lib/folder/index.ts": "export default 'index';",
  "lib/aliased.ts": "export const aliased = 'aliased';",
  "lib/plain.js": "export { bare as viaJs } from './types';",
  "lib/old.cjs": "exports.old = 'old';",
  "lib/lazy.mts": "export const lazy: string = 'lazy';",
  "data.json": '{ "named": "json", "__proto__": 1 }',
  "prompt.md": "text",
  "agent.ts": `import { basename } from "node:path";
    import { Shape, bare } from "./lib/types";
    import { renamed } from "./lib/renamed.js";
    import index from "./lib/folder";
    import { aliased } from "@lib/aliased";
    import { viaJs } from "./lib/plain.js";
    import { old } from "./lib/old.cjs";
    import data, { named } from "./data.json";
    import same from "./data.json" with { type: "json" };
    import text from "./prompt.md" with { type: "text" };
    enum Colour { Red = "enum" }
    namespace Space { export const name = "namespace"; }
    const log: string[] = [];
    const noted = (_target: object, key: string) => void log.push(key);
    class Box { constructor(readonly label: string, public shape?: Shape) {} @noted decorator() {} }
    const awaited = await Promise.resolve("await");
    export default async (): Promise<string> => {
      { using _ = { [Symbol.dispose]: () => log.push("using") }; }
      const { lazy } = await import("./lib/lazy.mjs");
      return [bare, renamed, index, aliased, viaJs, old, named, data.named, same.named, text, Colour.Red, Space.name,
        new Box("property").label, awaited, lazy, ...log, basename(__filename), require("./data.json").named].join(" ");
    };`,
};

test.each([
  ["no package.json", {}],
  ['"type": "module"', { "package.json": '{ "type": "module" }' }],
  ['"type": "commonjs"', { "package.json": '{ "type": "commonjs" }' }],
  ["no type", { "package.json": "{}" }],
])("a TypeScript project with %s loads", async (_, manifest) => {
  expect(await answerOf({ ...TYPESCRIPT_PROJECT, ...manifest })).toBe(
    "bare renamed index aliased bare old json json json text enum namespace property await lazy decorator using agent.ts json",
  );
});

test.each([
  ["agent.js", 'module.exports = () => "whole";', {}, "whole"],
  ["agent.cjs", 'module.exports = { answer: () => require("./word").word };', { export: "answer" }, "word"],
  ["agent.ts", 'import words = require("./word"); export = (): string => words.word;', {}, "word"],
  ["agent.js", 'exports.__esModule = true; exports.default = () => require("./data.json").word;', {}, "json"],
  ["agent.js", 'export default () => "module.exports";', {}, "module.exports"],
])("%s is told from its syntax to be CommonJS or not: %s", async (module, code, subject, expected) => {
  const files = { [module]: code, "word.ts": 'export const word: string = "word";', "data.json": '{"word":"json"}' };
  expect(await answerOf(files, module, subject)).toBe(expected);
});

test("packages load, also those that ship TypeScript or are imported without an extension", async () => {
  const files = {
    "node_modules/typed/package.json": '{ "name": "typed", "type": "module", "exports": "./main.ts" }',
    "node_modules/typed/main.ts": 'export { typed } from "./inner";',
    "node_modules/typed/inner.ts": 'export const typed: string = "typed";',
    "node_modules/common/package.json": '{ "name": "common" }',
    "node_modules/common/index.js": 'exports.common = require("./deep") + require("./package.json").name;',
    "node_modules/common/deep.js": 'module.exports = "deep";',
    "agent.ts": `import { typed } from "typed"; import { common } from "common"; import deep from "common/deep";
      export default () => [typed, common, deep].join(" ");`,
  };
  expect(await answerOf(files)).toBe("typed deepcommon deep");
});

test("a stack trace has the line as it was written", async () => {
  const code = `interface Gone {\n  a: 1;\n}\n\nenum Longer { A, B }\nexport default () => new Error().stack.split("\\n")[1];`;
  expect(await answerOf({ "agent.ts": code })).toMatch(/agent\.ts:6:\d+/);
});

test.each([
  ["a syntax error", "export default () => {\n  const = 1;\n};", /agent\.ts does not load: ./],
  ["a missing import", 'import "./gone";', /agent\.ts does not load: Cannot find module .*gone/],
])("a module with %s is reported", async (_, code, message) => {
  expect(await answerOf({ "agent.ts": code })).toMatch(message);
});
