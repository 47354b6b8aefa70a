import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { parseConfig } from "../../core/config/load-config.ts";
import { blameCurrentCase } from "../../core/user-code/case-context.ts";
import { readEnvironment } from "../../gateway/environment.ts";
import { registerKeys } from "../../gateway/routes.ts";
import { openChannel, packError, unpackError } from "./channel.ts";
import { threadDatabase } from "./database.ts";
import { createTasks } from "./tasks.ts";
import type { MainThreadCalls, ThreadCalls, ThreadSettings } from "./thread.ts";

const { configFile, shared, cacheDir }: ThreadSettings = workerData;
const running = new Map<number, AbortController>();

const main = openChannel<MainThreadCalls, ThreadCalls>(parentPort as MessagePort, {
  async run(id, name, input, abortReason) {
    const controller = new AbortController();
    if (abortReason) controller.abort(unpackError(abortReason));
    running.set(id, controller);
    try {
      return await tasks[name](input as never, controller.signal);
    } finally {
      running.delete(id);
    }
  },
  abort: (id, reason) => running.get(id)?.abort(unpackError(reason)),
  ping() {},
});

const config = parseConfig(configFile.text, configFile.path);
registerKeys(config.gateways, readEnvironment());
const tasks = createTasks({ db: threadDatabase(shared, main.runStatement), shared, config, cacheDir, main });

// An error in work that an operator's check or agent left running fails that case. After any other, nothing that this
// thread goes on to report can be trusted.
for (const event of ["uncaughtException", "unhandledRejection"]) {
  process.on(event, (error) => blameCurrentCase(error) || main.crashed.asEvent(packError(error)));
}
