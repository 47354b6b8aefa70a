import { isRecord } from "../../core/config/validate.ts";
import { locate } from "../../core/config/yaml.ts";
import { type Location, ProofmarkError } from "../../core/errors.ts";
import { asText } from "../../core/model/case.ts";
import { compileTemplate, type Template, type Variables } from "../../core/sandbox/template.ts";
import { readJson } from "../../core/util/json.ts";
import { toJson } from "../../core/util/long-integers.ts";
import { registerSecret } from "../../core/util/redact.ts";
import { fillFromEnvironment, maskSecrets } from "../resolve/secrets.ts";
import type { SpecOf } from "../spec.ts";

export type BotEndpoint = Pick<SpecOf<"bot">, "url" | "method" | "headers" | "request" | "response">;

export interface RenderedRequest {
  url: URL;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string;
}

export interface RequestTemplate {
  /** The variables that its templates read. */
  uses: Set<string>;
  /** `defaultBody` is sent when there is no request template. */
  render(variables: Variables, defaultBody?: unknown): RenderedRequest;
}

/** Only a trusted Definition or the operator describes an endpoint, so these templates may read the environment. */
export async function compileRequest(endpoint: BotEndpoint, at?: Location): Promise<RequestTemplate> {
  const uses = new Set<string>();
  const env: Record<string, string> = {};
  const compile = async (written: string, place = at, encode?: (text: string) => string): Promise<Template> => {
    const source = fillFromEnvironment(written, place, (value, name) => {
      env[name] = value;
      return `{{ _env.${name} | raw }}`;
    });
    const template = await compileTemplate(source, { trusted: true, at: place, escape: encode });
    for (const name of template.uses) uses.add(name);
    return template;
  };

  const literalUrl = URL.parse(endpoint.url ?? "");
  maskSecrets([...Object.entries(endpoint.headers ?? {}), ...(literalUrl?.searchParams ?? [])]);
  registerSecret(literalUrl?.password ?? "");
  const url = await compile(endpoint.url ?? "", at, encodeForUrl);
  const headers = await Promise.all(
    Object.entries(endpoint.headers ?? {}).map(
      async ([name, value]) =>
        [name, await compile(asText(value), locate(endpoint.headers, name), encodeForHeader)] as const,
    ),
  );
  const body = await compileJson(asStructure(endpoint.request, at), at, compile);
  return {
    uses,
    render(rowVariables, defaultBody) {
      const variables = { ...rowVariables, _env: env };
      const filled = toHeaders(
        headers.map(([name, value]) => [name, value.render(variables)]),
        at,
      );
      const sent = encodeBody(body(variables) ?? defaultBody, filled);
      return { url: toUrl(url.render(variables), at), headers: filled, body: sent };
    },
  };
}

/** Each string in the value is a template of its own, so that a row's text cannot change the structure around it. */
async function compileJson(
  value: unknown,
  at: Location | undefined,
  compile: (source: string, at?: Location) => Promise<Template>,
): Promise<(variables: Variables) => unknown> {
  if (typeof value === "string") return (await compile(value, at)).evaluate;
  if (!isRecord(value) && !Array.isArray(value)) return () => value;
  const parts = await Promise.all(
    Object.entries(value).map(async ([key, part]) => {
      const place = locate(value, Array.isArray(value) ? Number(key) : key) ?? at;
      if (key.startsWith("{")) {
        const hint = 'Put it in quotes, like "{{ input }}".';
        throw new ProofmarkError("invalid_template", "YAML reads an unquoted {{ }} as a mapping", { at: place, hint });
      }
      const fill = await compileJson(part, place, compile);
      // A variable that has no value yet, such as the first turn's session, leaves its key out.
      return [key, part === null ? fill : (variables: Variables) => fill(variables) ?? undefined] as const;
    }),
  );
  return Array.isArray(value)
    ? (variables) => parts.map(([, fill]) => fill(variables))
    : (variables) => Object.fromEntries(parts.map(([key, fill]) => [key, fill(variables)]));
}

/** A body pasted as JSON text becomes that structure, so that row text cannot break out of its string. */
function asStructure(request: unknown, at?: Location): unknown {
  if (typeof request !== "string" || !/^\s*(\[|\{\s*")/.test(request)) return request;
  const json = readJson(request, true);
  if (json) return json.value;
  const hint = 'Put each template in quotes, as in {"messages": "{{ messages }}"}; a lone one keeps its type.';
  throw new ProofmarkError("invalid_template", "The bot's request is not JSON", { at, hint });
}

/** JSON, unless the subject's own content type asks for a form or for text. */
function encodeBody(body: unknown, headers: Record<string, string>): string | undefined {
  if (body === undefined) return undefined;
  const type = headers["content-type"]?.toLowerCase();
  if (type === undefined) headers["content-type"] = "application/json";
  if (type?.startsWith("text/") && typeof body === "string") return body;
  if (!type?.startsWith("application/x-www-form-urlencoded") || !isRecord(body)) return toJson(body);
  const fields = Object.entries(body).filter(([, value]) => value !== undefined);
  return String(new URLSearchParams(fields.map(([key, value]): [string, string] => [key, asText(value)])));
}

function encodeForUrl(text: string): string {
  return encodeURIComponent(text.toWellFormed());
}

function encodeForHeader(text: string): string {
  return text.replace(/[^\x20-\x7e]+/g, encodeForUrl);
}

/** The error messages leave the URL out, since it may hold a secret. */
function toUrl(text: string, at?: Location): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    const hint = "Write it like https://example.com/chat.";
    throw new ProofmarkError("invalid_value", "The subject's url is not an http or https URL", { at, hint });
  }
  // A row's value of `.` or `..` would lead to another path, however it was encoded.
  if (/^[^?#]*\/\.\.?(?:[/?#]|$)/.test(text)) {
    const hint = "Send that value in the query or the body.";
    throw new ProofmarkError("invalid_value", 'A URL path cannot have "." or ".." as a part', { at, hint });
  }
  return url;
}

/** A header whose value is empty is left out. */
function toHeaders(entries: [string, string][], at?: Location): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, written] of entries) {
    if (written === "") continue;
    const value = written.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t\x20-\x7e\x80-\xff]/.test(value)) {
      throw new ProofmarkError("invalid_value", `The header "${name}" holds a character that HTTP forbids`, { at });
    }
    headers[name.toLowerCase()] = value;
  }
  return headers;
}
