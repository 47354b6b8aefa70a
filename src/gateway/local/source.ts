import type { Scope } from "../../core/config/scope.ts";
import { gatewayPrefixOf } from "../routes.ts";

const HUB_PREFIX = "hf:";
const PATH = /^(\.{0,2}[\\/]|\.{1,2}$|[a-z]:[\\/])/i;

/**
 * Whether a check's `model` runs in this process: `hf:ORG/NAME`, a path, or the name of a model's folder beside the
 * Definition. A name that has the prefix of a gateway in proofmark.yaml goes to that gateway.
 */
export function isLocalModel(model: string, { config, files }: Scope): boolean {
  if (gatewayPrefixOf(model, config.gateways) !== undefined) return false;
  return model.startsWith(HUB_PREFIX) || PATH.test(model) || files.open(`${model}/config.json`) !== undefined;
}
