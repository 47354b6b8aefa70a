/** The proxy that the usual variables name for a URL. The rules are Bun's, so that both runtimes choose alike. */
export function proxyFor(url: URL): string | undefined {
  const proxy = readVariable(url.protocol === "https:" ? "https_proxy" : "http_proxy");
  if (!proxy || isExempt(url)) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** Each entry of `NO_PROXY` is `*`, a host with its port, or a domain, which covers its subdomains. */
function isExempt({ host, hostname }: URL): boolean {
  return readVariable("no_proxy")
    .toLowerCase()
    .split(",")
    .map((entry) => entry.trim().replace(/^\./, ""))
    .some((entry) => entry === "*" || entry === host || (entry !== "" && `.${hostname}`.endsWith(`.${entry}`)));
}

function readVariable(name: string): string {
  return process.env[name] || process.env[name.toUpperCase()] || "";
}
