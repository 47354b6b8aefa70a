import { dirname, join, relative } from "node:path";

/** The loader lines for the kinds that an index file exports, also through other index files. */
async function loadersIn(index: string, home: string): Promise<string[]> {
  const lines: string[] = [];
  for (const { path } of new Bun.Transpiler({ loader: "ts" }).scanImports(await Bun.file(index).text())) {
    const file = join(dirname(index), path);
    if (path.endsWith("/index.ts")) {
      lines.push(...(await loadersIn(file, home)));
      continue;
    }
    const exported = await import(index);
    for (const name of Object.keys(await import(file)).filter((each) => each in exported)) {
      lines.push(`  ${exported[name].declaration.kind}: () => require("./${relative(home, file)}").${name},`);
    }
  }
  return lines;
}

/** The text of `registry.ts` in a folder of src/, so that a kind is registered by its export line alone. */
export async function registrySource(folder: string, type: string): Promise<string> {
  const home = join(import.meta.dir, "../src", folder);
  return `// Written by \`bun run generate\`, from the export lines of index.ts.
import { Catalogue } from "../core/model/catalogue.ts";
import type { ${type} } from "./define.ts";

export const ${folder.toUpperCase()} = new Catalogue<${type}>({
${(await loadersIn(join(home, "index.ts"), home)).sort().join("\n")}
});
`;
}
