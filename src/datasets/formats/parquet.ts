import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from "node:zlib";
import {
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
} from "hyparquet";
import { decompressLz4, decompressLz4Raw } from "hyparquet-compressors";
import { z } from "zod";
import type { FileContent } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { readJson } from "../../core/util/json.ts";
import { parseExactly } from "../../core/util/long-integers.ts";
import type { DatasetRow } from "../dataset.ts";
import { checkSize, MAX_ROW_GROUP_SIZE } from "../limits.ts";
import { unreadableFile } from "../stream.ts";
import { withIndexLabel } from "./json-layouts.ts";
import { columnReader } from "./parquet-values.ts";

const BATCH_ROWS = 500;
/** About the least memory that a decoded value takes, however well it was packed. */
const BYTES_PER_VALUE = 8;

type Decompress = (input: Uint8Array, length: number) => Uint8Array;

/** A column of nulls has a page of no bytes, which not every decompressor takes. */
function orEmpty(decompress: Decompress): Decompress {
  // The copy is a plain array that starts its own buffer, as hyparquet's typed views expect. A Buffer may not be.
  return (input, length) => new Uint8Array(length === 0 ? [] : decompress(input, length));
}

/** Snappy is built into hyparquet. */
const compressors: Compressors = {
  GZIP: orEmpty((input, maxOutputLength) => gunzipSync(input, { maxOutputLength })),
  BROTLI: orEmpty((input, maxOutputLength) => brotliDecompressSync(input, { maxOutputLength })),
  ZSTD: orEmpty((input, maxOutputLength) => zstdDecompressSync(input, { maxOutputLength })),
  LZ4: orEmpty(decompressLz4),
  LZ4_RAW: orEmpty(decompressLz4Raw),
};

/** What pandas notes about a table's index. A range of numbers is only described, and has no column. */
const pandasSchema = z.object({
  index_columns: z.array(
    z.union([z.string(), z.object({ name: z.string().nullable(), start: z.number(), step: z.number() })]),
  ),
});

/** Reads a Parquet file one row group at a time. A row's line is its number, counted from 1. */
export async function* readParquet(content: FileContent, file: string): AsyncIterable<DatasetRow[]> {
  const source: AsyncBuffer = {
    byteLength: content.size,
    slice: (start, end = content.size) => content.slice(start, end).arrayBuffer(),
  };
  try {
    const metadata = await parquetMetadataAsync(source);
    const toRow = rowReader(metadata);
    const parsers = { jsonFromBytes: (bytes?: Uint8Array) => bytes && parseExactly(new TextDecoder().decode(bytes)) };
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const values = group.columns.reduce((sum, { meta_data }) => sum + Number(meta_data?.num_values ?? 0), 0);
      const size = Math.max(Number(group.total_byte_size), values * BYTES_PER_VALUE);
      checkSize("A row group", size, MAX_ROW_GROUP_SIZE, { file }, "Write the file with a smaller row_group_size.");
      const rowEnd = rowStart + Number(group.num_rows);
      const rows = await parquetReadObjects({
        file: source,
        metadata,
        compressors,
        parsers,
        utf8: false,
        rowStart,
        rowEnd,
      });
      for (let start = 0; start < rows.length; start += BATCH_ROWS) {
        yield rows.slice(start, start + BATCH_ROWS).map((row, offset) => {
          const at = { file, line: rowStart + start + offset + 1 };
          try {
            return { value: toRow(row, at.line - 1), at };
          } catch (error) {
            throw error instanceof ProofmarkError ? error.locatedAt(at) : error;
          }
        });
      }
      rowStart = rowEnd;
    }
  } catch (error) {
    throw unreadableFile(error, file, "Parquet");
  }
}

/** Gives the function that makes a row of JSON values from a decoded one. */
function rowReader(metadata: FileMetaData): (decoded: Record<string, unknown>, position: number) => object {
  const noted = metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value;
  const indexes = pandasSchema.safeParse(readJson(noted ?? "", true)?.value).data?.index_columns ?? [];
  const unnamed = indexes.filter((name) => typeof name === "string" && /^(?:__index_level_\d+__|index)$/.test(name));
  const ranges = indexes.filter((index) => typeof index === "object");
  const columns = parquetSchema(metadata)
    .children.filter(
      ({ element: { name } }) => !unnamed.includes(name) && !/^__(?:index_level_\d+|proto)__$/.test(name),
    )
    .map((column) => ({ name: column.element.name, read: columnReader(column) }));
  return (decoded, position) => {
    const row: Record<string, unknown> = {};
    for (const { name, start, step } of ranges) if (name) row[name] = start + position * step;
    for (const { name, read } of columns) row[name] = read(decoded[name]);
    return unnamed.length === 1 ? withIndexLabel(row, decoded[unnamed[0] as string]) : row;
  };
}
