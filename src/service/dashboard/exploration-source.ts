import { html } from "hono/html";
import { parseExploration } from "../../explore/folder.ts";
import type { Db } from "../../storage/sql/schema.ts";
import { findExplorationRow, listExplorations } from "../../storage/sql/tables/explorations.ts";
import type { ExplorationSource } from "../../web/explorations/pages.ts";

export function storedExplorations(db: Db): ExplorationSource {
  return {
    list: async (before, limit) =>
      (await listExplorations(db, { before, limit })).map(({ id, record }) => ({
        id,
        read: () => parseExploration(record, id),
      })),
    async find(id) {
      const row = await findExplorationRow(db, id);
      return row && parseExploration(row.record, id);
    },
    advice: html`Start one with <code>POST /v1/explorations</code>, giving an <code>intent</code> and a <code>subject</code>.`,
    promotion: (id) => html`Get these as a Definition from <code>/v1/explorations/${id}/definition</code>`,
  };
}
