import type { Case } from "../core/model/case.ts";
import type { Variables } from "../core/sandbox/template.ts";

/** What a template sees of a row. A var is also known by its bare name. */
export function rowVariables({ vars, context }: Case, input: string): Variables {
  const passages = context?.map(({ id, text }) => (id === undefined ? text : `[${id}] ${text}`));
  return { ...vars, vars, input, context: passages };
}
