import { z } from "zod";
import type { Scope } from "../core/config/scope.ts";
import { lookUpKind, validate } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import type { Location } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { hashOf } from "../core/util/hash.ts";
import { Attachments } from "./attachments.ts";
import { ColumnMapper } from "./columns.ts";
import type { Dataset } from "./dataset.ts";
import { fileTables } from "./file.ts";
import { fixedTable } from "./fixed.ts";
import { idAssigner } from "./ids.ts";
import { toCase } from "./row.ts";
import { pickSample } from "./sample.ts";
import { fileSchema, fixedSchema, ROW_FIELDS } from "./schema.ts";

export { datasetSchema } from "./schema.ts";

// Zod would copy the rows, and a copy has neither the YAML's line numbers nor its numbers as they were typed.
const uncopiedRows = z.custom<unknown[]>(Array.isArray, "Expected a list of rows.");
const SCHEMAS = { fixed: fixedSchema.extend({ rows: uncopiedRows }), file: fileSchema };

/** Validates a Definition's `dataset` and finds its files. Rows are read, and checked, when they are asked for. */
export function createDataset(written: unknown, scope: Scope, at?: Location): Dataset {
  const where = { label: "dataset", at: locate(written) ?? at };
  validate(z.looseObject({}), written, where);
  const spec = validate(lookUpKind(new Map(Object.entries(SCHEMAS)), written as object, where), written, where);
  const tables =
    spec.kind === "fixed"
      ? [fixedTable(spec.rows, where.at)]
      : fileTables(spec, scope.files, locate(written, "path") ?? at);
  const sample = typeof spec.sample === "number" ? { size: spec.sample, seed: 0 } : spec.sample;
  const attachments = new Attachments(scope.files);
  let isPicked: ((testCase: Case) => boolean) | undefined;
  let wasReadToEnd = false;

  async function* allCases(): AsyncIterable<Case[]> {
    const assignId = idAssigner();
    for (const table of tables) {
      const setup = { columns: new ColumnMapper(spec.columns), attachments, cells: table.cells };
      let file: string | undefined;
      for await (const rows of table.rows()) {
        const cases: Case[] = [];
        for (const row of rows) {
          const made = toCase(row, setup);
          const testCase = made instanceof Promise ? await made : made;
          assignId(testCase);
          cases.push(testCase);
        }
        file ??= rows[0]?.at?.file;
        if (cases.length > 0) yield cases;
      }
      setup.columns.requireSeen(ROW_FIELDS, file ? { file } : where.at);
    }
    wasReadToEnd = true;
  }

  async function* sampledCases(size: number, seed: number): AsyncIterable<Case[]> {
    isPicked ??= await pickSample(allCases(), size, seed);
    for await (const batch of allCases()) {
      const picked = batch.filter(isPicked);
      if (picked.length > 0) yield picked;
    }
  }

  return {
    cases: () => (sample ? sampledCases(sample.size, sample.seed) : allCases()),
    files: tables.flatMap(({ file }) => file ?? []),
    bytes: spec.kind === "file" ? tables.reduce((sum, { bytes = 0 }) => sum + bytes, 0) : undefined,
    cells: tables.some(({ cells }) => cells),
    async hash() {
      // The attachments are part of the hash, and we learn of them only by reading the rows.
      if (!wasReadToEnd) for await (const _ of allCases());
      const contents: string[] = [];
      for (const table of tables) contents.push(await table.hash());
      return hashOf([contents, attachments.hashes(), spec.columns, sample]);
    },
  };
}
