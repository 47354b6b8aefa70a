import { BlockList, isIP } from "node:net";

/** This machine's own names. A proxy would look for them on its own machine. */
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

/** The proxy that the usual variables name for a URL. */
export function proxyFor(url: URL, env = process.env): string | undefined {
  const readVariable = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const general = readVariable("all_proxy");
  const proxy = readVariable(`${url.protocol.slice(0, -1)}_proxy`) || (/^socks/i.test(general) ? "" : general);
  if (!proxy || LOOPBACK.test(url.hostname)) return undefined;
  const exemptions = readVariable("no_proxy")
    .toLowerCase()
    .split(/[,\s]+/);
  if (exemptions.some((entry) => covers(entry, url))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** An entry of `NO_PROXY` is `*`, an address, a subnet, or a domain with its subdomains. It may name a port. */
function covers(entry: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (entry === "*" || entry === host) return true;
  const [, subnet, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (subnet) return isInSubnet(host, subnet, Number(bits));
  const [, name, port] = /^(?:\*?\.)?(.+?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return name === url.hostname || (name !== undefined && isIP(host) === 0 && host.endsWith(`.${name}`));
}

function isInSubnet(host: string, subnet: string, bits: number): boolean {
  const version = isIP(host);
  if (version === 0 || version !== isIP(subnet) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(subnet, bits, family);
  return list.check(host, family);
}
