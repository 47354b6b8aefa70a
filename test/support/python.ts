import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { absent } from "./shared.ts";

/** The interpreter that has the packages of python-requirements.txt. */
export const PYTHON = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "proofmark/test-python/bin/python");
export const noPython = absent("the packages of test/support/install-python.sh", existsSync(PYTHON));
