import { isCode } from "../../authoring/typescript/file-names.ts";
import { kindOfError, ProofmarkError, toProofmarkError } from "../../core/errors.ts";
import { DEFINITION_PART } from "../../core/model/api.ts";
import { type Classification, EXIT_CODES, worstOf } from "../../core/model/run.ts";
import { getOrCreate } from "../../core/util/collections.ts";
import { plural } from "../../core/util/text.ts";
import { sanitize } from "../../reports/sanitize.ts";
import { paint } from "../../reports/terminal.ts";
import type { Upload } from "../../storage/sql/tables/definitions.ts";
import { bundle } from "../bundle.ts";
import type { Register } from "../command.ts";
import { discover } from "../discover.ts";
import { Remote, type ServerFlags, withServerFlags } from "../remote.ts";
import { printProblem } from "../tasks/for-each-suite.ts";

export const register: Register = (command, exit) => {
  withServerFlags(command)
    .argument("<paths...>", "Definitions, and folders of them")
    .action(async (paths: string[], flags: ServerFlags) => {
      const remote = new Remote(flags);
      const applied = new Map<string, string>();
      const outcomes: Classification[] = [];
      for (const file of discover(paths)) {
        try {
          console.log(paint.green("✓"), sanitize(`${file}: ${await apply(remote, file, applied)}`));
          outcomes.push("pass");
        } catch (thrown) {
          const error = toProofmarkError(thrown);
          printProblem(file, error);
          outcomes.push(kindOfError(error.code).classification);
        }
      }
      exit(EXIT_CODES[worstOf(outcomes)]);
    });
};

async function apply(remote: Remote, file: string, applied: Map<string, string>): Promise<string> {
  if (isCode(file)) {
    const hint = "Run it with `proofmark run`, or write it as a Definition.";
    throw new ProofmarkError("not_allowed", "The service takes data, and an eval file is code", { hint });
  }
  const { name, ...upload } = await bundle(file);
  const first = getOrCreate(applied, name, () => file);
  if (first !== file) throw new ProofmarkError("duplicate_name", `${first} is called "${name}" too`);
  const param = { name: encodeURIComponent(name) };
  const response = await remote.v1.evaluations[":name"].$put({ param }, { init: { body: toForm(upload) } });
  const { status } = response;
  const version = (await response.json())?.version;
  if (status > 201 || typeof version !== "number") throw remote.unexpected(status);
  const files = upload.files.size > 0 ? `, with ${plural(upload.files.size, "file")}` : "";
  return `${name} is ${status === 201 ? "now" : "unchanged at"} version ${version}${files}`;
}

function toForm({ label, source, files }: Upload): FormData {
  const form = new FormData();
  form.append(DEFINITION_PART, source, label);
  for (const [path, blob] of files) form.append(path === DEFINITION_PART ? `./${path}` : path, blob, "file");
  return form;
}
