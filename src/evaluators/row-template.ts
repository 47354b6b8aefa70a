import type { LRUCache } from "lru-cache";
import type { Location } from "../core/errors.ts";
import type { Case } from "../core/model/case.ts";
import { compileTemplate, renderGuard, type Template, type Variables } from "../core/sandbox/template.ts";
import { isBlank } from "../datasets/values.ts";

/**
 * A value or a tag, even one that lacks a closing brace. Braces alone, as in `not_contains: "{{"` or in nested JSON,
 * are no template.
 */
const TEMPLATE = /\{\{-?\s*(?:\d*[\p{L}_]|[["'])[^}]{0,500}\}|\{%-?\s*[a-z][^%]{0,500}%\}/u;

/** These parameters are regular expressions, so a row's text is escaped when it is filled into them. */
export const PATTERN_PARAMS = ["pattern", "patterns"];

/** Rows tend to repeat a few templates. The limit bounds memory when they do not. */
const MAX_CACHED_TEMPLATES = 2000;

export function hasTemplate(value: unknown): boolean {
  return typeof value === "string"
    ? TEMPLATE.test(value)
    : isPlainData(value) && Object.values(value).some(hasTemplate);
}

/** Parameters that nobody wrote as a template, such as a model's words, in a form that renders as they stand. */
export function literalParams<Value>(value: Value): Value {
  if (!hasTemplate(value)) return value;
  if (typeof value === "string") return value.replace(/\{(?=[{%])/g, '{{ "{" }}') as Value;
  const entries = Object.entries(value as object).map(([key, part]) => [key, literalParams(part)]);
  return Array.isArray(value) ? (entries.map(([, part]) => part) as Value) : Object.fromEntries(entries);
}

/** Fills the templates in checks' parameters from a row. What the row gives is never rendered again. */
export class RowTemplates {
  private compiled?: LRUCache<string, Promise<Template>>;
  private guard?: ReturnType<typeof renderGuard>;

  constructor(private readonly trusted: boolean) {}

  async fill(param: string, written: unknown, testCase: Case, at?: Location): Promise<unknown> {
    this.guard ??= renderGuard(this.trusted, at);
    const guard = await this.guard;
    this.compiled ??= new (await import("lru-cache")).LRUCache({ max: MAX_CACHED_TEMPLATES });
    const { compiled } = this;
    const variables = variablesOf(testCase);
    const isPattern = PATTERN_PARAMS.includes(param);
    const fillPart = async (part: unknown): Promise<unknown> => {
      if (!hasTemplate(part)) return part;
      if (typeof part === "string") {
        const options = { trusted: this.trusted, at, guard, escape: isPattern ? escapePattern : undefined };
        const key = `${isPattern} ${part}`;
        const compiling = compiled.get(key) ?? compileTemplate(part, options);
        compiled.set(key, compiling);
        const template = await compiling;
        return guard(() => template.evaluate(variables));
      }
      const values = await Promise.all(Object.values(part as object).map(fillPart));
      const keys = Object.keys(part as object);
      return Array.isArray(part) ? values : Object.fromEntries(keys.map((key, index) => [key, values[index]]));
    };
    return fillPart(written);
  }
}

/**
 * The variables that a template can use. A blank one is left out, so that using it is an error and not a weaker check.
 */
function variablesOf(testCase: Case): Variables {
  const vars = withoutBlanks(testCase.vars) as Case["vars"];
  const { id, input, expected, context } = testCase;
  // A spreadsheet's column `Must say` is also `must_say`.
  const folded = Object.entries(vars).map(([name, value]) => [name.toLowerCase().replace(/[\s-]+/g, "_"), value]);
  return {
    id,
    expected,
    ...Object.fromEntries(folded),
    ...vars,
    vars,
    input,
    context: context?.map(({ text }) => text),
  };
}

function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value) || !isPlainData(value)) return value;
  const filled = Object.entries(value).filter(([, part]) => !isBlank(part));
  return Object.fromEntries(filled.map(([key, part]) => [key, withoutBlanks(part)]));
}

function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** True for an array or a plain object, and false for an instance of a class, such as a RegExp. */
function isPlainData(value: unknown): value is object {
  return Array.isArray(value) || (value != null && Object.getPrototypeOf(value) === Object.prototype);
}
