import type { ColumnDataType, ColumnDefinitionBuilder, CreateTableBuilder } from "kysely";
import type { Db } from "../schema.ts";

/** The column types that the two databases spell differently. */
export interface Columns {
  bytes: ColumnDataType;
  /** Adds a primary key that counts up: `table.$call(serial("id"))`. */
  serial(name: string): (table: CreateTableBuilder<string, string>) => CreateTableBuilder<string, string>;
}

/** Runs once, in a transaction. A released migration is never edited. */
export type Migration = (db: Db, columns: Columns) => Promise<void>;

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
export const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().primaryKey();
