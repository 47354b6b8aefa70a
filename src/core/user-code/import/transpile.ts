import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { compileFunction } from "node:vm";
import type { OxcError, SourceMap, TransformOptions } from "oxc-transform";
import { messageOf } from "../../errors.ts";
import { isInPackage, projectOf } from "../resolve.ts";

/** Transpiled code imports its helpers for `using` and decorators from here. */
export const HELPERS_PACKAGE = "@oxc-project/runtime/";

const MODULE_SYNTAX = /^(import[\s{*"']|export[\s{*])/m;
const COMMONJS_EXPORT = /(?<![\w$.])(module\.exports\b|exports\s*[.[,])/;

/** Turns TypeScript, JSX and syntax that this Node.js lacks into JavaScript that it runs, with a source map. */
export function transpile(text: string, path: string): { format: "module" | "commonjs"; source: string } {
  // As in Bun, the file's syntax decides its format, and not the "type" in package.json.
  const asModule = transform(text, path, { sourceType: "module", inject: commonJsVariables(text, path) });
  const isCommonJs = path.endsWith(".cjs") || (COMMONJS_EXPORT.test(asModule.code) && !hasModuleSyntax(text, path));
  const { code, map, errors } = isCommonJs ? transform(text, path, { sourceType: "commonjs" }) : asModule;
  const error = errors.find(({ severity }) => String(severity) === "Error");
  if (error) throw syntaxError(error, text, path);
  if (!isCommonJs) return { format: "module", source: withSourceMap(code, map, path) };
  const shiftedMap = map && { ...map, mappings: `;${map.mappings}` };
  return { format: "commonjs", source: withSourceMap(withOrdinaryRequire(code, "\n"), shiftedMap, path) };
}

/**
 * A CommonJS module whose source came from a hook gets a lesser `require` from Node.js, which passes over the hooks
 * and can fail on JSON. This puts the ordinary one back, in a statement that `separator` parts from the code.
 */
export function withOrdinaryRequire(code: string, separator = ""): string {
  const isStrict = /^(#!.*|\s|\/\/.*\n|\/\*([^*]|\*(?!\/))*\*\/)*["']use strict["']/.test(code);
  const statement = 'require = require("node:module").createRequire(__filename);';
  return `${isStrict ? '"use strict";' : ""}${statement}${separator}${code.replace(/^#!/, "//")}`;
}

/** Whether this is CommonJS that was compiled from an ES module, or that may pass on the exports of such a file. */
export function mayBeCompiledModule(text: string, path: string): boolean {
  if (!/__esModule|module\.exports\s*=\s*require\(/.test(text)) return false;
  if (!isInPackage(path) || /\.[cm]?tsx?$/.test(path)) return transpile(text, path).format === "commonjs";
  // Node.js decides a package's format in the same way: it is CommonJS if it compiles as that.
  try {
    compileFunction(text);
    return true;
  } catch {
    return false;
  }
}

/** An ES module with the exports of a CommonJS one. Its default export is the one that was written before compiling. */
export function withCompiledDefault(url: string): string {
  const from = JSON.stringify(url);
  return `import all from ${from}; export * from ${from}; export default all?.__esModule && "default" in all ? all.default : all;`;
}

/** An ES module that exports a JSON document, and each of its keys by name. */
export function jsonAsModule(text: string, path: string): string {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new SyntaxError(`${path}: ${messageOf(error)}`);
  }
  const keys = typeof value === "object" && value !== null && !Array.isArray(value) ? Object.keys(value) : [];
  const named = keys
    .filter((key) => key !== "default" && key.isWellFormed())
    .map((key) => JSON.stringify(key))
    .map((key, index) => `const _${index} = json[${key}]; export { _${index} as ${key} };`);
  return `const json = JSON.parse(${JSON.stringify(text)}); export default json; ${named.join(" ")}`;
}

function withSourceMap(code: string, map: SourceMap | undefined, path: string): string {
  const json = JSON.stringify({ ...map, sources: [pathToFileURL(path).href] });
  return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(json).toString("base64")}`;
}

function transform(text: string, path: string, options: TransformOptions) {
  const { transformSync }: typeof import("oxc-transform") = createRequire(import.meta.url)("oxc-transform");
  const { compilerOptions: settings } = projectOf(path);
  const assignsFields = settings.useDefineForClassFields === false;
  return transformSync(path, text, {
    target: `node${process.versions.node}`,
    sourcemap: true,
    typescript: {
      onlyRemoveTypeImports: settings.verbatimModuleSyntax,
      removeClassFieldsWithoutInitializer: assignsFields,
    },
    assumptions: { setPublicClassFields: assignsFields },
    decorator: { legacy: settings.experimentalDecorators, emitDecoratorMetadata: settings.emitDecoratorMetadata },
    jsx:
      settings.jsx === "react"
        ? { runtime: "classic", pragma: settings.jsxFactory, pragmaFrag: settings.jsxFragmentFactory }
        : { runtime: "automatic", importSource: settings.jsxImportSource },
    ...options,
  });
}

/** Only what is left once the types are gone counts, so `import type` and `export =` do not. */
function hasModuleSyntax(text: string, path: string): boolean {
  const { code } = transform(text, path, { sourceType: "commonjs" });
  const withoutTemplates = code.replace(/`(\\.|[^`\\])*`/gs, "``");
  return MODULE_SYNTAX.test(withoutTemplates.replace(/^export \{\s*\};$/m, ""));
}

/** TypeScript that is usually compiled to CommonJS uses these beside `import`. Each is added only where it is used. */
function commonJsVariables(text: string, path: string): TransformOptions["inject"] {
  const source = `import { createRequire } from "node:module"; import { dirname } from "node:path";
    export const __filename = ${JSON.stringify(path)}, __dirname = dirname(__filename), require = createRequire(__filename);
    export const module = Object.freeze({ filename: __filename });`;
  const url = `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`;
  // `module` is there only for `require.main === module`. Other code tests for it to learn whether it is CommonJS.
  const names = ["__filename", "__dirname", "require", ...(/\brequire\??\.main\b/.test(text) ? ["module"] : [])];
  return Object.fromEntries(names.map((name) => [name, [url, name]]));
}

function syntaxError({ message, labels }: OxcError, text: string, path: string): SyntaxError {
  const before = Buffer.from(text).subarray(0, labels[0]?.start ?? 0);
  return new SyntaxError(`${message} at ${path}:${before.toString().split("\n").length}`);
}
