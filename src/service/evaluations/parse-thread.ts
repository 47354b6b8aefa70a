import { type ReadYaml, readYaml } from "../../core/config/yaml.ts";
import { type StoredError, storeError, toProofmarkError } from "../../core/errors.ts";

export type Parsing = ReadYaml | StoredError;

declare const self: Worker;

self.onmessage = ({ data: { text, file } }) => {
  try {
    self.postMessage(readYaml(text, file));
  } catch (error) {
    self.postMessage(storeError(toProofmarkError(error, "invalid_yaml")));
  }
};
