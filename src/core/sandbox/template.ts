import type { Liquid, Template as Parsed } from "liquidjs";
import { type Location, messageOf, ProofmarkError } from "../errors.ts";
import { asText } from "../model/case.ts";
import { suggest } from "../util/suggest.ts";
import { createTimeLimit, type TimeLimit } from "./time-limit.ts";

export type Variables = Record<string, unknown>;

export interface Template {
  /** The top-level variables that it reads. */
  uses: string[];
  /** Values are written as they are: nothing in them is rendered again. */
  render(variables: Variables): string;
  /** Like `render`, but a template that is one `{{ value }}` gives that value with its type. */
  evaluate(variables: Variables): unknown;
}

export interface TemplateOptions {
  trusted: boolean;
  at?: Location;
  /**
   * The time limit from `renderGuard`. It also covers compiling, since Liquid takes quadratic time to list a template's
   * variables.
   */
  guard?: TimeLimit;
  /** Applied to each value written, but for one marked `| raw`. */
  escape?: (text: string) => string;
}

const MAX_SOURCE_CHARACTERS = 1_000_000;
const TRUSTED_LIMITS = { renderLimit: 10_000, memoryLimit: 100_000_000 };
const UNTRUSTED_LIMITS = { renderLimit: 250, memoryLimit: 2_000_000 };
const BUDGET_MS_PER_ROW = 5;
const MAX_OVER_BUDGET_MS = 1000;
const FILE_TAGS = ["include", "render", "layout"];
const LONE_VALUE = /^\{\{-?([^{}]+?)-?\}\}$/;

/** A Liquid template in strict mode, with no access to files and with bounded time and memory. */
export async function compileTemplate(source: string, options: TemplateOptions): Promise<Template> {
  const { at, trusted, guard = (work) => work() } = options;
  if (!/\{[{%]/.test(source)) return { uses: [], render: () => source, evaluate: () => source };
  const engine = await createEngine(options);
  const withTemplateErrors = <T>(work: () => T, variables: Variables = {}): T => {
    try {
      return work();
    } catch (error) {
      throw toTemplateError(error, variables, at);
    }
  };
  const parsed: Parsed[] = guard(() => withTemplateErrors(() => engine.parse(source)));
  const render = (variables: Variables): string =>
    withTemplateErrors(() => {
      const text: string = engine.renderSync(parsed, variables);
      // Liquid's own limit does not count the text that a loop repeats.
      if (text.length > (trusted ? TRUSTED_LIMITS : UNTRUSTED_LIMITS).memoryLimit) throw new Error("it is too long");
      return text;
    }, variables);
  const lone = LONE_VALUE.exec(source)?.[1];
  return {
    uses: guard(() => withTemplateErrors(() => engine.globalVariablesSync(parsed))),
    render,
    evaluate: lone ? (variables) => withTemplateErrors(() => engine.evalValueSync(lone, variables), variables) : render,
  };
}

/**
 * The time limit for rendering one row. Liquid checks its own limit only between tags and resets it for each template,
 * so an untrusted template also gets a hard limit, and one time budget for all rows together.
 */
export async function renderGuard(trusted: boolean, at?: Location): Promise<TimeLimit> {
  if (trusted) return (work) => work();
  const tooSlow = (): Error =>
    new ProofmarkError("invalid_template", "The template takes too long to render", { at, hint: "Simplify it." });
  const limited = createTimeLimit(MAX_OVER_BUDGET_MS + BUDGET_MS_PER_ROW, tooSlow);
  let overBudgetMs = 0;
  return (work) => {
    if (overBudgetMs > MAX_OVER_BUDGET_MS) throw tooSlow();
    const started = performance.now();
    try {
      return limited(work);
    } finally {
      overBudgetMs = Math.max(0, overBudgetMs + performance.now() - started - BUDGET_MS_PER_ROW);
    }
  };
}

async function createEngine({ trusted, escape: encode = String }: TemplateOptions): Promise<Liquid> {
  const { Liquid } = await import("liquidjs");
  const engine = new Liquid({
    ...(trusted ? TRUSTED_LIMITS : UNTRUSTED_LIMITS),
    parseLimit: MAX_SOURCE_CHARACTERS,
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    jsTruthy: true,
    templates: {},
    outputEscape: (value) => encode(formatValue(value)),
  });
  for (const tag of FILE_TAGS) delete engine.tags[tag];
  return engine;
}

/** A list of texts is written as paragraphs, and any other structure as JSON. */
function formatValue(value: unknown): string {
  const isTexts = Array.isArray(value) && value.every((item) => typeof item === "string");
  return isTexts ? value.join("\n\n") : asText(value ?? "");
}

function toTemplateError(error: unknown, variables: Variables, at?: Location): ProofmarkError {
  const message = messageOf(error);
  const name = /^undefined variable: ([^,]+)/.exec(message)?.[1];
  if (!name) return new ProofmarkError("invalid_template", `The template cannot be rendered: ${message}`, { at });
  const known = Object.keys(variables).filter((key) => variables[key] !== undefined && !key.startsWith("_"));
  const hint = suggest(name.replace(/^vars\./, ""), known);
  return new ProofmarkError("unknown_variable", `The template uses "${name}", which the row does not have`, {
    at,
    hint,
  });
}
