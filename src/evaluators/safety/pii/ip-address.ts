import { type Finding, findingAt, matchesOf } from "../finding.ts";
import { wordSet, wordsBefore } from "./wording.ts";

const V4 = /\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}\b/g;
const V6_HINT = /::|:[\da-f]{1,4}:[\da-f]{1,4}:[\da-f]{1,4}:/i;
const V6 = /\b[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?:\.\d{1,3}){0,3}/gi;

const NETWORK_WORDS = wordSet(`ip ips ipv address addresses addr adresse dirección host dns gateway ping proxy router
  resolver nameserver client http https ssh login connect connected connection`);
const VERSION_WORDS = wordSet(`version versions versión ver v release released build firmware upgrade upgraded update
  updated patch driver section chapter clause paragraph oid chrome edg safari firefox`);

export function findIpAddresses(text: string): Finding[] {
  const found = matchesOf(V4, text).filter((match) => isV4(text, match));
  const all = V6_HINT.test(text) ? found.concat(matchesOf(V6, text).filter((match) => isV6(text, match))) : found;
  return all.map((match) => findingAt("ip_address", match));
}

function isV4(text: string, { 0: value, index }: RegExpExecArray): boolean {
  const octets = value.split(".").map(Number);
  const first = octets[0] as number;
  // Loopback addresses, 0.0.0.0 and network masks identify nobody.
  if (octets.join(".") !== value || Math.max(...octets) > 255 || [0, 127, 255].includes(first)) return false;
  if (/(?:\d\.|[=>~^]=|[$€£])$/.test(text.slice(Math.max(0, index - 2), index))) return false;
  if (/^(?:\.\d|-[a-z])/.test(text.slice(index + value.length, index + value.length + 2))) return false;
  const words = wordsBefore(text, index).slice(0, 4);
  const cue = words.findIndex((word) => NETWORK_WORDS.has(word) || VERSION_WORDS.has(word));
  if (NETWORK_WORDS.has(words[cue] ?? "")) return true;
  if (cue === 0 || (cue > 0 && first < 32)) return false;
  // Four small numbers are far more often a version, unless they lie in the private 10.x range.
  return first === 10 || Math.max(...octets) >= 32;
}

function isV6(text: string, match: RegExpExecArray): boolean {
  match[0] = match[0].replace(/([^:]):$/, "$1");
  const { 0: value, index } = match;
  if (/\w/.test(text.charAt(index + value.length))) return false;
  // A slice such as [100::2], a path such as abc::def and a fingerprint all parse, but have no such group.
  const hasFullGroup = /\b(?=[a-f]{0,3}\d)[\da-f]{4}:/i.test(value) && !/^1\d{3}::\d*$/.test(value);
  return hasFullGroup && URL.canParse(`http://[${value}]`);
}
