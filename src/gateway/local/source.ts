import { resolve } from "node:path";
import type { Config } from "../../core/config/config.ts";
import type { Scope } from "../../core/config/scope.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { gatewayPrefixOf } from "../routes.ts";

const HUB_PREFIX = "hf:";
const HUB_NAME = /^hf:(\w[\w.-]*\/\w[\w.-]*)(?:@(\w[\w./-]*))?$/;
const PATH = /^(\.{0,2}[\\/]|\.{1,2}$|[a-z]:[\\/])/i;

/** A model on Hugging Face's hub. */
export interface HubModel {
  repository: string;
  revision: string;
}

/** Whether the name alone says that the model is local. One with the prefix of a gateway goes to that gateway. */
export function hasLocalName(model: string, { gateways, local_models }: Config): boolean {
  if (Object.hasOwn(local_models, model)) return true;
  return model.startsWith(HUB_PREFIX) && gatewayPrefixOf(model, gateways) === undefined;
}

/** Whether a check's `model` runs on this machine: `hf:ORG/NAME`, an entry of `local_models`, or a folder. */
export function isLocalModel(model: string, { config, files }: Scope): boolean {
  if (hasLocalName(model, config)) return true;
  if (gatewayPrefixOf(model, config.gateways) !== undefined) return false;
  return PATH.test(model) || files.open(`${model}/config.json`) !== undefined;
}

/** Where a local model's files are. A Definition that is not trusted gets only what `local_models` lists. */
export function sourceOf(model: string, { config, files, trusted }: Scope): HubModel | { folder: string } {
  const listed = Object.hasOwn(config.local_models, model) ? config.local_models[model] : undefined;
  if (listed !== undefined) return parse(listed, config.files.directory);
  if (trusted || (model.startsWith(HUB_PREFIX) && Object.values(config.local_models).includes(model))) {
    return parse(model, files.directory);
  }
  const hint = "Use an entry of local_models in the operator's proofmark.yaml.";
  throw new ProofmarkError("not_allowed", `This Definition may not load the model ${quote(model)}`, { hint });
}

function parse(model: string, directory = "."): HubModel | { folder: string } {
  if (!model.startsWith(HUB_PREFIX)) return { folder: resolve(directory, model) };
  const [, repository, revision = "main"] = HUB_NAME.exec(model) ?? [];
  if (repository) return { repository, revision };
  const hint = "Write hf:ORG/NAME, hf:ORG/NAME@REVISION, or the path of a folder without hf:.";
  throw new ProofmarkError("invalid_value", `${quote(model)} is not the name of a model on the hub`, { hint });
}
