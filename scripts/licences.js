import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * The licence of each package that was bundled, as Markdown.
 * @param {string[]} modules The paths of all that was bundled.
 */
export function licences(modules) {
  const folders = new Set(modules.flatMap((id) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    return `# ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}\n`;
  });
  return sections.join("");
}
