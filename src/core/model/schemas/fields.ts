/**
 * The building blocks of the stored records' schemas. Each schema gives a record's type, its reader and its OpenAPI.
 *
 * Readers must open the runs of earlier and later releases whole. So unknown keys are kept, and a field that an earlier
 * release may lack has a default. Building the schemas takes several milliseconds, which a plain run need not spend:
 * import their types from the files in `core/model`, and load the schemas themselves only to read a record.
 */
import { z } from "zod";
import type { Remedy } from "../../remedy.ts";

/** An object that keeps unknown keys when it is read. Its type has only the known ones, so a typo does not compile. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape) as z.ZodObject<Shape>;
}

/** One of `values` today. A value that a later release adds is read too, so nothing may be decided by this field. */
export function openEnum<const Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.string().meta({ enum: [...values] }) as z.ZodType as z.ZodType<Value>;
}

export const strings = z.array(z.string());
export const stringsByName = z.record(z.string(), z.string());

/** A score between 0 and 1. */
export const fraction = z.number().min(0).max(1);

/** A computed number. JSON has no NaN or Infinity and stores them as `null`, which must not make a run unreadable. */
export const computed = z.number().nullable() as z.ZodType<number>;

/** A number that is `null` when it is unknown. */
export const numberOrUnknown = z.number().nullable().default(null);

/** An object of the user's, which is passed on as it is. */
export const userObject = z.unknown().meta({ type: "object" }) as z.ZodType<Record<string, unknown>>;

export const errorSchema = object({
  /** One of the codes in docs/errors.md. */
  code: z.string(),
  message: z.string(),
  /** What the user can do about it, as data that each front end puts in its own words. */
  remedy: (z.looseObject({ action: z.string() }) as z.ZodType<Remedy>).optional(),
});
