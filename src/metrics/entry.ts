import { z } from "zod";
import { isRecord, lookUpKind, validate, validateAsWritten } from "../core/config/validate.ts";
import { locate } from "../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import type { Accumulator, MetricDeclaration, MetricEntry, MetricSetup, MetricTraits } from "./define.ts";
import { METRICS } from "./registry.ts";

export const metricEntrySchema = z.strictObject({
  kind: z.string(),
  name: z.string().min(1).optional().describe("Names the Score. Defaults to the kind."),
  min: z.number().optional().describe("The least value that passes. With no min or max it is only reported."),
  max: z.number().optional().describe("The greatest value that passes."),
  tag: z.string().optional().describe("Counts only the cases with this tag."),
  params: z.unknown().optional(),
  declaration: z.custom<MetricDeclaration>((value) => isRecord(value) && typeof value.start === "function").optional(),
});

/** A validated metric entry. */
export interface MetricSpec
  extends Omit<MetricTraits, "gates">,
    Pick<z.output<typeof metricEntrySchema>, "kind" | "min" | "max" | "tag"> {
  name: string;
  /** It can fail a candidate, by a bound or by its own parameters. */
  isGate: boolean;
  at?: Location;
  /** The entry as plain data; absent for a user's own metric, which is code. */
  stored?: MetricEntry;
  /** The whole entry, for the evaluation's hash. */
  asWritten(): unknown;
  start(setup: MetricSetup): Accumulator;
}

/** Validates one entry of `metrics`. A bare string is a kind with no parameters. */
export function parseMetric(written: unknown, fallback?: Location): MetricSpec {
  const raw = typeof written === "string" ? { kind: written } : written;
  const at = locate(raw) ?? fallback;
  const entry = validate(metricEntrySchema, raw, { label: "a metric", at });
  const { kind, name, min, max, tag } = entry;
  const declaration = entry.declaration ?? lookUpKind(METRICS, raw as object, { label: "metric", at });
  const where = { label: `${kind} params`, at };
  const params = validate(declaration.params, entry.params ?? {}, where);
  const traits = declaration.traits?.(params) ?? {};
  for (const bound of [min, max]) if (bound !== undefined) requireScale(kind, bound, traits, at);
  if (min !== undefined && max !== undefined && min > max) {
    throw new ProofmarkError("invalid_value", `The min of ${kind} is above its max`, { at });
  }
  return {
    ...traits,
    kind,
    name: name ?? (tag === undefined ? kind : `${kind}[${tag}]`),
    min,
    max,
    tag,
    isGate: min !== undefined || max !== undefined || traits.gates === true,
    at,
    asWritten: () =>
      typeof written === "string"
        ? written
        : { ...entry, params: entry.params && validateAsWritten(declaration.params, entry.params, where) },
    stored: declaration === METRICS.get(kind) ? { kind, min, max, tag, params } : undefined,
    start: (setup) => declaration.start(params, setup),
  };
}

function requireScale(kind: string, bound: number, { scale }: MetricTraits, at?: Location): void {
  const [low, high] = scale ?? [-Infinity, Infinity];
  // 0.7 lies within 0..10, yet whoever writes it for a score out of 10 means 7, and would gate on nothing.
  const fraction = high === 10 && bound > 0 && bound < 1;
  if (bound >= low && bound <= high && !fraction) return;
  const hint = `Its scale is ${low}..${high}.`;
  throw new ProofmarkError("invalid_value", `A bound of ${bound} is on the wrong scale for ${kind}`, { at, hint });
}
