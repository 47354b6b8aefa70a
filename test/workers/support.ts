import { definition, project } from "../support/project.ts";

/** A project whose suite.eval.yaml gives each input to an agent, as a case with that id. */
export function agentProject(files, subject, inputs, spec = {}) {
  const rows = inputs.map((input) => (typeof input === "string" ? { id: input, input } : input));
  return project({
    ...files,
    "suite.eval.yaml": definition({
      subject: { kind: "agent", ...subject },
      dataset: { kind: "fixed", rows },
      evaluators: [{ kind: "contains", params: { value: "ok" } }],
      ...spec,
    }),
  });
}

export const byId = (cases) => Object.fromEntries(cases.map((each) => [each.id, each]));

/** A killed process stays a zombie where nothing adopts orphans, as in a container. */
export function isAlive(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)])
    .stdout.toString()
    .trim();
  return state !== "" && !state.startsWith("Z");
}
