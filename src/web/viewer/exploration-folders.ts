import { basename } from "node:path";
import { html } from "hono/html";
import { listFolders, readFolder } from "../../explore/folder.ts";
import { DEFAULT_OUT } from "../../storage/folder/folder.ts";
import type { ExplorationSource } from "../explorations/pages.ts";
import type { Listed } from "../explorations/views.ts";

export function explorationFolders(out: string): ExplorationSource {
  const all = (): Listed[] =>
    listFolders(out).map((folder) => ({ id: basename(folder), read: () => readFolder(folder).exploration }));
  return {
    list: async (before, limit) =>
      all()
        .filter(({ id }) => before === undefined || id < before)
        .slice(0, limit),
    // Found among the folders, so that no id is ever used as a path.
    find: async (id) =>
      all()
        .find((each) => each.id === id)
        ?.read(),
    advice: html`Start one with <code>proofmark explore "what to check" --subject KIND:REF</code>, and reload.`,
    promotion: (id) =>
      html`Write these as a Definition with <code>proofmark promote ${id}${out !== DEFAULT_OUT && ` --out ${out}`}</code>`,
  };
}
