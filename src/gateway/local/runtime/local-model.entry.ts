// The process that runs one model, for `ModelProcess`.
import { messageOf, ProofmarkError, storeError } from "../../../core/errors.ts";
import type { Assignment, Reply, Request } from "./protocol.ts";
import { loadTask } from "./tasks.ts";

const assignment: Assignment = JSON.parse(process.argv[2] as string);
const loading = loadTask(assignment);
const running = new Map<number, AbortController>();

async function answer({ id, text }: Request): Promise<Reply> {
  const controller = new AbortController();
  running.set(id, controller);
  try {
    const { labelling, run } = await loading;
    return { id, result: text === undefined ? labelling : await run(text, controller.signal) };
  } catch (error) {
    if (error instanceof ProofmarkError) return { id, error: storeError(error) };
    const [code, verb] =
      text === undefined
        ? (["local_model_unusable", "be loaded"] as const)
        : (["local_model_failed", "be run"] as const);
    const cause = messageOf(error).split("\n", 1)[0];
    return { id, error: storeError(new ProofmarkError(code, `${assignment.model} could not ${verb}: ${cause}`)) };
  } finally {
    running.delete(id);
  }
}

// Each request reports a failure to load.
loading.catch(() => {});
process.on("message", async (request: Request) => {
  if (request.cancel) running.get(request.id)?.abort();
  else process.send?.(await answer(request));
});
// A parent that is told to stop may still finish its work, so this process ends only with it.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
process.on("disconnect", () => process.exit());
