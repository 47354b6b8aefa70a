import type { TextSpan } from "../../../core/sandbox/regex.ts";
import { type Finding, findingAt, matchesOf } from "../finding.ts";
import { wordSet } from "../word-set.ts";
import { hasUnit, isInThousands, isRoundAmount, namesQuantity } from "./amount.ts";
import { headerReader, labelOf, wordsBefore } from "./wording.ts";

const V4 = /\b\d{1,3}\.\d{1,3}\.\d{1,3}\.\d{1,3}\b/g;
const V6_HINT = /::|:[\da-f]{1,4}:[\da-f]{1,4}:[\da-f]{1,4}:/i;
const V6 = /\b[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}(?:\.\d{1,3}){0,3}/gi;

const NETWORK_WORDS = wordSet(`ip ips ipv address addresses addr adresse dirección host dns gateway ping proxy router
  resolver nameserver client http https ssh login connect connected connection`);
/** These are too common to make a number an address, but speak against an amount. */
const TRAFFIC_WORDS = wordSet(
  "server from attacker visitor source origin peer remote zugriff angriff anfrage verbindung rechner acceso ataque conexión accesso acesso",
);
const VERSION_WORDS = wordSet(`version versions versión ver v release released build firmware upgrade upgraded update
  updated patch driver section chapter clause paragraph oid chrome edg safari firefox`);
/** Programs whose versions have four parts. They are also said to have addresses, so they count only right before. */
const PRODUCTS = wordSet("windows chromium opera excel outlook oracle java sdk framework json nvidia bios");
/** As in "WSL 2.1.55.0" and "opencv-python-4.9.0.80", but not "Blocked 5.9.12.77". */
const AFTER_NAME = /[A-Z][\w.+#]*(?<!ed|ing|\.)\*{0,2} [*`]{0,2}$|[a-z]-$/;

export function findIpAddresses(text: string): Finding[] {
  const headerOver = headerReader(text);
  const found = matchesOf(V4, text).filter((match) => isV4(text, match, headerOver));
  const all = V6_HINT.test(text) ? found.concat(matchesOf(V6, text).filter((match) => isV6(text, match))) : found;
  return all.map((match) => findingAt("ip_address", match));
}

function isV4(text: string, { 0: value, index }: RegExpExecArray, headerOver: (value: TextSpan) => string[]): boolean {
  const octets = value.split(".").map(Number);
  const first = octets[0] as number;
  // Loopback addresses, 0.0.0.0 and network masks identify nobody.
  if (octets.join(".") !== value || Math.max(...octets) > 255 || [0, 127, 255].includes(first)) return false;
  const span = { start: index, end: index + value.length };
  const after = text.slice(span.end, span.end + 12);
  if (/(?:\d\.|[=>~^]=|[$€£^])$/.test(text.slice(Math.max(0, index - 2), index))) return false;
  if (/^(?:\.\d|-[a-z]|\.(?:jar|zip|tar|tgz|exe|msi|dll|nupkg|whl|deb|rpm)\b)/.test(after)) return false;
  const header = headerOver(span);
  const isCue = (word: string): boolean => NETWORK_WORDS.has(word) || VERSION_WORDS.has(word);
  const sentence = header.some(isCue) || namesQuantity(header) ? header : wordsBefore(text, index);
  const words = sentence.slice(0, 4);
  const cue = words.findIndex(isCue);
  const isNetworkCue = NETWORK_WORDS.has(words[cue] ?? "");
  if (isNetworkCue && cue === 0) return true;
  if (isInThousands(value) && hasUnit(text, span)) return false;
  if (isNetworkCue || value.startsWith("192.168.") || /^(?::\d{2,5}|\/[1-3]?\d)\b/.test(after)) return true;
  const isAboutNetwork = sentence.some((word) => NETWORK_WORDS.has(word) || TRAFFIC_WORDS.has(word));
  if (isInThousands(value) && !isAboutNetwork && (namesQuantity(sentence) || isRoundAmount(value, sentence)))
    return false;
  const isPlace = /^(?:on|server)$/.test(words[0] ?? "") && first === 10;
  if (cue === 0 || (cue > 0 && first < 32 && !isPlace) || labelOf(words) === "version") return false;
  if (PRODUCTS.has(words[0] ?? "") && /\w $/.test(text.slice(index - 2, index))) return false;
  // Any other name is a program's only if few addresses have such numbers: about one in two hundred.
  const isMostlySmall = first < 32 && first !== 10 && octets.filter((octet) => octet >= 32).length <= 1;
  if (isMostlySmall && !isAboutNetwork && AFTER_NAME.test(text.slice(Math.max(0, index - 30), index))) return false;
  if (/^ ?(?:版|버전|sürüm|\(version)/.test(after)) return false;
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
