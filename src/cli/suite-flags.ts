import type { Command } from "commander";
import { DEFAULT_OUT } from "../storage/folder/folder.ts";
import { collect, wholeNumber } from "./command.ts";

/** The flags that say what a run would do, which `validate` and `estimate` share with `run`. */
export function withSuiteFlags(command: Command): Command {
  return command
    .argument("[paths...]", "Definitions, eval files and folders (default: this folder)")
    .option("--out <dir>", "where run folders go", DEFAULT_OUT)
    .option("--candidate <name>", "only this candidate (repeatable)", collect)
    .option("--case <id>", "only this case (repeatable)", collect)
    .option("--tag <tag>", "only the cases with this tag (repeatable)", collect)
    .option("--failed [run]", "only the cases that have not passed, so far or in the given run")
    .option("--trials <n>", "how often each case is run", wholeNumber(1000))
    .option("--judge-model <model>", "the model that judges")
    .option("--subject-version <version>", "fills {version} in the subject")
    .option("--recorded", "score the rows' recorded outputs instead of calling the subject");
}
