import { z } from "zod";
import { ERROR_CODES } from "../src/core/error-codes/index.ts";
import { camelCase, type Declaration } from "../src/core/model/declaration.ts";
import { EXIT_CODES } from "../src/core/model/run.ts";
import { entrySchema } from "../src/evaluators/entry.ts";
import * as judges from "../src/evaluators/judges/index.ts";
import * as safety from "../src/evaluators/safety/index.ts";
import * as structure from "../src/evaluators/structure/index.ts";
import * as text from "../src/evaluators/text/index.ts";
import * as trajectory from "../src/evaluators/trajectory/index.ts";
import { metricEntrySchema } from "../src/metrics/entry.ts";
import { METRICS } from "../src/metrics/registry.ts";
import { explainForCli } from "../src/reports/remedies.ts";

const GENERATED = "<!-- Generated from the declarations by `bun run generate`. -->";

const GROUPS = {
  Text: text,
  "Structure and limits": structure,
  Judges: judges,
  Safety: safety,
  Trajectories: trajectory,
};

export function evaluatorsPage(): string {
  const groups = Object.entries(GROUPS).map(([title, group]) => ({
    title,
    kinds: Object.values(group).map(({ declaration }) => declaration),
  }));
  return page("Evaluators", [
    'An evaluator scores one transcript. Each is a `kind` in YAML and a function in TypeScript, where options are camelCase and stand together: `contains("30 days", { failHard: true })`.',
    table(
      ["group", "kinds"],
      groups.map(({ title, kinds }) => [title, kinds.map(link).join(", ")]),
    ),
    "More on [phrases and words](text.md), [numbers and choices](answers.md), [retrieval](rag.md), [judges](judges.md), [safety](safety.md), [trajectories](trajectories.md) and [your own evaluators](custom-evaluators.md).",
    "## What every evaluator takes",
    parameters(entrySchema.omit({ kind: true, params: true, declaration: true }), "key"),
    [
      "- Any parameter can come from the row: `value: { column: must_say }`. In a cell a list is one item a line, JSON, or as Python prints it, and a blank cell skips the check. A part of one can be a [template](definitions.md#parameters-from-the-row): `{{ name }}`.",
      "- A kind that **reads text** also takes the parameter `target`: `output` (the final text), `replies` (every answer in a conversation), `input`, `tool_results`, `reasoning`, or a JSONPath into a JSON answer. It defaults to `output`, or to `replies` in a check for something [forbidden](safety.md#which-text-they-read). An answer with nothing at that path fails, negated or not.",
      "- A **graded** kind gives a value in 0..1, and also takes the parameter `min`, the least value that passes a case. It needs that, a `threshold`, or a gate on `overall_score`.",
    ].join("\n"),
    ...groups.flatMap(({ title, kinds }) => [
      `## ${title}`,
      ...kinds.flatMap((kind) => section(kind, [kind.readsText && "Reads text.", kind.graded && "Graded."])),
    ]),
  ]);
}

export function metricsPage(): string {
  const kinds = METRICS.values();
  return page("Metrics", [
    "A metric scores one candidate's whole run. It is listed under `metrics` in YAML and `runEvaluators` in TypeScript. Every run reports `overall_score` and `pass_rate`. [Definitions](definitions.md#the-verdict) says which failed checks a gate makes up for.",
    kinds.map(link).join(", "),
    "## What every metric takes",
    parameters(metricEntrySchema.omit({ kind: true, params: true, declaration: true }), "key"),
    "## Kinds",
    ...kinds.flatMap((kind) => section(kind, [])),
  ]);
}

export function errorsPage(): string {
  const codes = Object.entries(ERROR_CODES).sort(([a], [b]) => a.localeCompare(b, "en"));
  return page("Errors", [
    "Every error has a stable code. It stands in brackets after the message, in `reasons[].code` of `run.json`, in `error.code` of a case, and in `code` of an API problem. Exit code 2 (`config_error`) means fix the set-up; 3 (`harness_error`) means retry. The reasons for a regression are not errors, and are listed under [the verdict](definitions.md#the-verdict).",
    table(
      ["code", "exit", "meaning", "way out"],
      codes.map(([code, { classification, meaning, hint = "", remedy, stopsRun }]) => [
        `\`${code}\``,
        String(EXIT_CODES[classification]),
        stopsRun ? `${meaning} Stops the run.` : meaning,
        explainForCli({ message: hint, remedy }),
      ]),
    ),
  ]);
}

function page(title: string, blocks: string[]): string {
  return `${[GENERATED, `# ${title}`, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

function link({ kind }: Declaration): string {
  return `[\`${kind}\`](#${kind})`;
}

function section({ kind, summary, params, positional = [] }: Declaration, traits: (string | undefined)[]): string[] {
  const call = `\`${camelCase(kind)}(${[...positional.map(camelCase), "options"].join(", ")})\``;
  return [
    `### ${kind}`,
    [summary, ...traits, `In TypeScript: ${call}.`].filter(Boolean).join(" "),
    parameters(params, "parameter"),
  ];
}

function parameters(schema: z.ZodObject, heading: string): string {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const rows = Object.entries(properties).map(([name, property]) => {
    const { description = "", default: fallback } = property as z.core.JSONSchema.JSONSchema;
    const given = required.includes(name)
      ? "required"
      : fallback === undefined
        ? ""
        : `\`${JSON.stringify(fallback)}\``;
    return [`\`${name}\``, typeOf(property as z.core.JSONSchema.JSONSchema), given, description];
  });
  return rows.length > 0 ? table([heading, "type", "default", "meaning"], rows) : "";
}

function typeOf(schema: z.core.JSONSchema.JSONSchema): string {
  const choices = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (choices) return choices.map((choice) => `\`${choice}\``).join(", ");
  if (schema.anyOf)
    return [...new Set(schema.anyOf.map(typeOf))].filter((type) => type !== "any").join(" or ") || "any";
  if (schema.type === "array") return `list of ${typeOf(Object(schema.items))}`;
  return { string: "text", object: "mapping" }[String(schema.type)] ?? String(schema.type ?? "any");
}

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/<(?![^`]*`)/g, "&lt;")).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}
