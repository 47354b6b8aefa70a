import { basename, dirname } from "node:path";
import { diskFiles, openFile } from "../core/config/files.ts";
import { isRecord } from "../core/config/validate.ts";
import { ProofmarkError } from "../core/errors.ts";
import { getOrCreate } from "../core/util/collections.ts";
import { readJson } from "../core/util/json.ts";
import { listSome, quote } from "../core/util/text.ts";
import type { Row, Table } from "../datasets/dataset.ts";
import { fileTables } from "../datasets/file.ts";
import { MAX_ROW_SIZE } from "../datasets/limits.ts";
import { assemble } from "./ingest/otlp/assemble.ts";
import { readExport, sourceOf } from "./ingest/otlp/decode.ts";
import { readSpan, type Span } from "./ingest/otlp/span.ts";
import { sampledTraces } from "./ingest/otlp/traces.ts";
import type { Privacy } from "./ingest/privacy.ts";
import { rowReader } from "./ingest/rows.ts";
import { type Arrival, isSampled } from "./ingest/sample.ts";
import { maskSample } from "./ingest/unmasked.ts";
import type { Scorer } from "./score/scorer.ts";
import type { Settings } from "./settings.ts";

interface Intake {
  settings: Settings;
  privacy: Privacy;
  scorer: Scorer;
  /** For rows that have none. */
  time: number;
}

const PER_BATCH = 1000;

/** The sampled and masked traffic of files that hold rows, in any dataset format, or OTLP/JSON exports. */
export async function* readRecording(paths: string[], intake: Intake): AsyncIterable<Arrival[]> {
  const { settings, privacy, scorer } = intake;
  const traces = new Map<string, Span[]>();
  const sources = new Set<string>();
  let number = 0;
  const defaults = { id: () => `row-${number}`, time: intake.time };
  for (const path of paths) {
    for (const table of await tablesIn(path)) {
      const read = rowReader(table.cells);
      for await (const rows of table.rows()) {
        const arrivals: Arrival[] = [];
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
          if (isSampled(sample.id, settings.sample_rate))
            arrivals.push({ key, sample: await maskSample(sample, privacy, scorer) });
        }
        yield* inBatches(arrivals);
      }
    }
  }
  if (sources.size > 0 && !sources.has(String(settings.traffic))) {
    const hint = `Set monitor.traffic to one of their services: ${listSome([...sources].map((name) => quote(name)))}.`;
    throw new ProofmarkError("invalid_monitor", "No trace is from the monitor's source", { hint });
  }
  // The spans of a trace can be anywhere in the files.
  const samples = await Promise.all([...traces].map(([id, spans]) => assemble(id, spans, scorer.pricing, intake.time)));
  const whole = samples.filter((sample) => sample !== undefined).sort((a, b) => a.time - b.time);
  const arrivals: Arrival[] = [];
  for (const sample of whole) arrivals.push({ key: null, sample: await maskSample(sample, privacy, scorer) });
  yield* inBatches(arrivals);
}

/** An export is one JSON object, often over many lines, which no dataset format allows. */
async function tablesIn(path: string): Promise<Pick<Table, "rows" | "cells">[]> {
  const files = diskFiles(dirname(path));
  const blob = openFile(files, basename(path));
  const isOneExport = blob.size <= MAX_ROW_SIZE && /^\s*\{\s*"resourceSpans"/.test(await blob.slice(0, 200).text());
  const whole = isOneExport ? readJson(await blob.text(), true) : undefined;
  return whole ? [{ rows: (): Row[][] => [[whole]] }] : fileTables({ path: basename(path) }, files);
}

function isExport(value: unknown): boolean {
  return isRecord(value) && "resourceSpans" in value;
}

function* inBatches(arrivals: Arrival[]): Iterable<Arrival[]> {
  for (let start = 0; start < arrivals.length; start += PER_BATCH) yield arrivals.slice(start, start + PER_BATCH);
}
