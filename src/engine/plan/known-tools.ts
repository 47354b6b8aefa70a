import { type Location, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { ToolDefinition, Transcript } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { requireKnownTool, visibleCalls } from "../../evaluators/trajectory/visible-calls.ts";

/**
 * Collects the tools that the candidates and the recorded rows have. A check that names another tool, or that could
 * not see a row's tool calls, is then refused before any model is called.
 */
export class KnownTools {
  /** Candidates and rows can differ in their tools, so a name is valid if any of them has it. */
  readonly names = new Set<string>();
  /** False once some candidate or row does not say which tools it has. */
  private isComplete = true;
  /** The models with at least one recording whose format lists tool calls. */
  private readonly modelsThatShowCalls = new Set<Case["model"]>();
  private readonly namedByChecks = new Map<string, Location | undefined>();
  /** Rows whose tool calls a check needs and cannot see. Only the first for each model and cause is kept. */
  private readonly rowsWithHiddenCalls = new Map<string, Case>();

  addOffered(tools: ToolDefinition[] | undefined): void {
    this.isComplete &&= Boolean(tools?.length);
    if (tools) for (const { name } of tools) this.names.add(name);
  }

  addOfferedByRow({ tools = [] }: Case): void {
    for (const { name } of tools) this.names.add(name);
  }

  addRecording({ output, model }: Case): void {
    if (!output) return;
    this.addOffered(output.tools);
    for (const { name } of output.toolCalls) this.names.add(name);
    if (!output.toolCallsUnknown && output.error === null) this.modelsThatShowCalls.add(model);
  }

  /** Notes the tools that a check names, and the recorded row on which it will read their calls. */
  addCheck(names: string[], at?: Location, row?: Case): void {
    for (const name of names) getOrCreate(this.namedByChecks, name, () => at);
    if (row?.output?.toolCallsUnknown && row.output.completed) {
      getOrCreate(this.rowsWithHiddenCalls, `${row.output.toolCallsUnknown} ${row.model}`, () => row);
    }
  }

  /** Throws if a check cannot see a row's tool calls, or names an unknown tool. Call it after the last row. */
  requireVisibleCallsAndKnownNames(): void {
    for (const row of this.rowsWithHiddenCalls.values())
      withLocation(row.at, () => visibleCalls(this.withKnownCalls(row).output as Transcript));
    if (!this.isComplete || this.names.size === 0) return;
    for (const [name, at] of this.namedByChecks) withLocation(at, () => requireKnownTool(name, [...this.names]));
  }

  /**
   * Logs often hold plain text for an answer that called no tool. So if other rows of the same model list their calls,
   * a row of plain text counts as having made none.
   */
  withKnownCalls(row: Case): Case {
    if (row.output?.toolCallsUnknown !== "text_only" || !this.modelsThatShowCalls.has(row.model)) return row;
    return { ...row, output: { ...row.output, toolCallsUnknown: undefined } };
  }
}

function withLocation(at: Location | undefined, check: () => void): void {
  try {
    check();
  } catch (error) {
    throw toProofmarkError(error).locatedAt(at);
  }
}
