import { parentPort, workerData } from "node:worker_threads";
import { type ReadYaml, readYaml } from "../../core/config/yaml.ts";
import { type StoredError, storeError, toProofmarkError } from "../../core/errors.ts";

export type Parsing = ReadYaml | StoredError;

try {
  parentPort?.postMessage(readYaml(workerData.text, workerData.file));
} catch (error) {
  parentPort?.postMessage(storeError(toProofmarkError(error, "invalid_yaml")));
}
