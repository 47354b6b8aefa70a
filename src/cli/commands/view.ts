import { once } from "node:events";
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ProofmarkError } from "../../core/errors.ts";
import { interruptSignal } from "../../core/util/interruption.ts";
import { DEFAULT_OUT, isRunFolder } from "../../storage/folder/folder.ts";
import { DEFAULT_PORT, startViewer, type ViewerOptions } from "../../web/viewer/viewer.tsx";
import { type Register, wholeNumber } from "../command.ts";

export const register: Register = (command, exit) => {
  command
    .option("--out <dir>", "where the run folders are", DEFAULT_OUT)
    .option("--port <n>", `the port on 127.0.0.1; 0 picks a free one (default: ${DEFAULT_PORT})`, wholeNumber(65535, 0))
    .option("--labels <dir>", "where your labels of judges' verdicts go, a file a suite", "labels")
    .action(async (options: ViewerOptions) => {
      if (statSync(options.out, { throwIfNoEntry: false })?.isFile()) {
        throw new ProofmarkError("invalid_flag", `--out takes a folder, and ${options.out} is a file`);
      }
      const stopped = once(interruptSignal(), "abort");
      const out = isRunFolder(options.out) ? dirname(resolve(options.out)) : options.out;
      const viewer = await startViewer({ ...options, out });
      console.log(`Viewing ${out} at ${viewer.origin}`);
      await stopped;
      viewer.close();
      exit(0);
    });
};
