import { stripVTControlCharacters } from "node:util";

/** Latin text and the signs that the reports themselves write. Each of these characters takes one column. */
const ONE_COLUMN_EACH = /^[ -~¡-¬®-ſ€≤≥✓✗…]*$/;

/** How many columns of a terminal `text` takes. string-width is slow to load, so only other text pays for it. */
export function displayWidth(text: string): number {
  const visible = stripVTControlCharacters(text);
  if (ONE_COLUMN_EACH.test(visible)) return visible.length;
  const { default: stringWidth }: typeof import("string-width") = require("string-width");
  return stringWidth(visible);
}

/** The first row is the header. */
export type Rows = string[][];

/** Leaves out each column whose cells are all blank or unknown. The first column names the rows, and stays. */
export function withoutEmptyColumns(rows: Rows): Rows {
  const body = rows.slice(1);
  const isShown = (column: number): boolean =>
    column === 0 || body.length === 0 || body.some((row) => !["", "-", "unknown"].includes(row[column] ?? ""));
  const shown = (rows[0] ?? []).map((_, column) => isShown(column));
  return rows.map((row) => row.filter((_, column) => shown[column]));
}

/** A Markdown table that also lines up in a terminal. Cells come already escaped, and may hold colours. */
export function table(rows: Rows): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, displayWidth(row[column] ?? "")), 3),
  );
  const padded = (cell: string, width: number): string => cell + " ".repeat(width - displayWidth(cell));
  const line = (cells: string[]): string =>
    `| ${widths.map((width, column) => padded(cells[column] ?? "", width)).join(" | ")} |`;
  const [header = [], ...body] = rows;
  return [line(header), line(widths.map((width) => "-".repeat(width))), ...body.map(line)].join("\n");
}
