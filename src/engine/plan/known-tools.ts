import { type Location, toProofmarkError } from "../../core/errors.ts";
import type { Case } from "../../core/model/case.ts";
import type { ToolDefinition, Transcript } from "../../core/model/transcript.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { requireKnownTool, visibleCalls } from "../../evaluators/trajectory/visible-calls.ts";

/**
 * What the candidates and the recorded rows together say about the subject's tools, so that a check which could not
 * see them is refused before any call.
 */
export class KnownTools {
  /** Candidates and rows can differ in their tools, so a name is right when any of them has it. */
  readonly names = new Set<string>();
  /** False once some candidate or row does not say which tools it has. */
  private complete = true;
  /** The models that have a recording in a form that shows calls. */
  private readonly reporting = new Set<Case["model"]>();
  private readonly wanted = new Map<string, Location | undefined>();
  /** Of the rows whose calls a check reads and cannot see, the first for each model and cause. */
  private readonly unseen = new Map<string, Case>();

  addOffered(tools: ToolDefinition[] | undefined): void {
    this.complete &&= Boolean(tools?.length);
    if (tools) for (const { name } of tools) this.names.add(name);
  }

  addRecording({ output, model }: Case): void {
    if (!output) return;
    this.addOffered(output.tools);
    for (const { name } of output.toolCalls) this.names.add(name);
    if (!output.toolCallsUnknown && output.error === null) this.reporting.add(model);
  }

  /** Notes the tools that a check names, and the recorded row on which it will read their calls. */
  addCheck(names: string[], at?: Location, row?: Case): void {
    for (const name of names) getOrCreate(this.wanted, name, () => at);
    if (row?.output?.toolCallsUnknown && row.output.completed) {
      getOrCreate(this.unseen, `${row.output.toolCallsUnknown} ${row.model}`, () => row);
    }
  }

  /** After a whole pass. */
  requireVisible(): void {
    for (const row of this.unseen.values()) located(row.at, () => visibleCalls(this.settle(row).output as Transcript));
    if (!this.complete || this.names.size === 0) return;
    for (const [name, at] of this.wanted) located(at, () => requireKnownTool(name, [...this.names]));
  }

  /** Logs often write an answer with no call as plain text. Where other rows show their calls, it means just that. */
  settle(row: Case): Case {
    if (row.output?.toolCallsUnknown !== "text_only" || !this.reporting.has(row.model)) return row;
    return { ...row, output: { ...row.output, toolCallsUnknown: undefined } };
  }
}

function located(at: Location | undefined, check: () => void): void {
  try {
    check();
  } catch (error) {
    throw toProofmarkError(error).locatedAt(at);
  }
}
