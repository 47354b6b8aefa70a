import { basename, dirname } from "node:path";
import { diskFiles, openFile, readStart } from "../../core/config/files.ts";
import type { MonitorSettings } from "../../core/config/monitor-schema.ts";
import { isRecord } from "../../core/config/validate.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { readJson } from "../../core/util/json.ts";
import { listSome, quote } from "../../core/util/text.ts";
import type { DatasetRow, DatasetTable } from "../../datasets/dataset.ts";
import { fileTables } from "../../datasets/file.ts";
import { MAX_ROW_SIZE } from "../../datasets/limits.ts";
import type { Scorer } from "../score/scorer.ts";
import type { ContentMasker } from "./masker.ts";
import { assembleSample } from "./otlp/assemble.ts";
import { sampledTraces } from "./otlp/collect.ts";
import { readExport, sourceOf } from "./otlp/decode.ts";
import { readSpan, type TraceSpan } from "./otlp/span.ts";
import { rowReader } from "./rows.ts";
import { type IncomingSample, isSampled } from "./sample.ts";
import { maskSample } from "./unmasked.ts";

interface ReadOptions {
  settings: MonitorSettings;
  masker: ContentMasker;
  scorer: Scorer;
  /** The time to assume when the first rows have none. A later row without one gets that of the row before it. */
  time: number;
}

const BATCH_SIZE = 1000;

/**
 * Reads the sampled traffic of some files, and masks it. A file holds rows in any dataset format, which are streamed,
 * or OTLP/JSON exports, whose sampled spans are held until the last file ends.
 */
export async function* readTrafficFiles(paths: string[], options: ReadOptions): AsyncIterable<IncomingSample[]> {
  const { settings, masker, scorer } = options;
  const traces = new Map<string, TraceSpan[]>();
  const sources = new Set<string>();
  let number = 0;
  const defaults = { id: () => `row-${number}`, time: options.time };
  for (const path of paths) {
    for (const table of await tablesIn(path)) {
      const read = rowReader(table.cells);
      for await (const rows of table.rows()) {
        const incoming: IncomingSample[] = [];
        for (const row of rows) {
          number++;
          if (isExport(row.value)) {
            const { spans } = readExport(row.value);
            for (const span of spans) sources.add(sourceOf(span));
            for (const [id, own] of sampledTraces(spans, settings)) {
              getOrCreate(traces, id, () => []).push(...own.map(readSpan));
            }
            continue;
          }
          const { key, sample } = read(row, defaults);
          defaults.time = sample.time;
          if (isSampled(sample.id, settings.sample_rate)) {
            incoming.push({ key, sample: await maskSample(sample, masker, scorer) });
          }
        }
        yield* inBatches(incoming);
      }
    }
  }
  if (sources.size > 0 && !sources.has(String(settings.traffic))) {
    const hint = `Set monitor.traffic to one of their services: ${listSome([...sources].map((name) => quote(name)))}.`;
    throw new ProofmarkError("invalid_monitor", "No trace is from the monitor's source", { hint });
  }
  // The spans of a trace can be anywhere in the files, so traces are assembled only now.
  const samples = await Promise.all(
    [...traces].map(([id, spans]) => assembleSample(id, spans, scorer.pricing, options.time)),
  );
  const whole = samples.filter((sample) => sample !== undefined).sort((a, b) => a.time - b.time);
  const incoming: IncomingSample[] = [];
  for (const sample of whole) incoming.push({ key: null, sample: await maskSample(sample, masker, scorer) });
  yield* inBatches(incoming);
}

/** A file with one export is read here, because no dataset format allows a single JSON object over many lines. */
async function tablesIn(path: string): Promise<Pick<DatasetTable, "rows" | "cells">[]> {
  const files = diskFiles(dirname(path));
  const content = openFile(files, basename(path));
  const isOneExport = content.size <= MAX_ROW_SIZE && /^\s*\{\s*"resourceSpans"/.test(await readStart(content, 200));
  const whole = isOneExport ? readJson(await content.text(), true) : undefined;
  return whole ? [{ rows: (): DatasetRow[][] => [[whole]] }] : fileTables({ path: basename(path) }, files);
}

function isExport(value: unknown): boolean {
  return isRecord(value) && "resourceSpans" in value;
}

function* inBatches(incoming: IncomingSample[]): Iterable<IncomingSample[]> {
  for (let start = 0; start < incoming.length; start += BATCH_SIZE) yield incoming.slice(start, start + BATCH_SIZE);
}
