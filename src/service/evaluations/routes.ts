import { z } from "zod";
import { decodeText } from "../../core/config/files.ts";
import { ProofmarkError } from "../../core/errors.ts";
import { DEFINITION_PART } from "../../core/model/api.ts";
import {
  deleteEvaluation,
  getDefinition,
  listDefinitions,
  listVersions,
  type StoredDefinition,
  saveDefinition,
  type Upload,
} from "../../storage/sql/tables/definitions.ts";
import { getFile } from "../../storage/sql/tables/files.ts";
import { readBytes } from "../http/body.ts";
import { numberedPageQuery, pageQuery, pageSchema, toPage } from "../http/paging.ts";
import { apiRoute, createRouter, json, raw } from "../http/route.ts";
import { LIMITS, requireAtMost } from "../limits.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";

const versionSchema = z
  .object({
    name: z.string(),
    version: z.int(),
    description: z.string().optional(),
    subject: z.object({ kind: z.string(), ref: z.string().optional() }),
    files: z.array(z.string()),
    created_at: z.iso.datetime(),
    created_by: z.string().describe("The name of the token."),
  })
  .meta({ id: "EvaluationVersion" });

function describeVersion(definition: StoredDefinition): z.output<typeof versionSchema> {
  const { name, version, outline, manifest, created_at, created_by } = definition;
  const { description, subject } = outline;
  const files = manifest.files.map(([path]) => path);
  return { name, version, description, subject, files, created_at: new Date(created_at).toISOString(), created_by };
}

export const evaluationRoutes = createRouter()
  .openapi(
    apiRoute("admin", {
      method: "put",
      path: "/v1/evaluations/{name}",
      summary: "Store a Definition as a new version, unless it equals the latest",
      request: { body: raw("The Definition", "application/yaml", "application/json", "multipart/form-data") },
      responses: {
        200: json(versionSchema, "It equals the latest version"),
        201: json(versionSchema, "The new version"),
      },
    }),
    async (c) => {
      const { service, caller } = c.var;
      const name = c.req.param("name");
      const upload = await readUploadBody(await readBytes(c.req.raw, LIMITS.uploadBytes), c.req.header("content-type"));
      // The encoding is checked only here, and not at each parse, so that a version which is already stored still opens.
      decodeText(await upload.source.bytes(), upload.label);
      const outline = await service.threads.setup.run("checkUpload", { name, upload });
      const { definition, created } = await saveDefinition(service, { name, outline, created_by: caller.name }, upload);
      service.signals.publish(DEFINITIONS_TOPIC);
      return c.json(describeVersion(definition), created ? 201 : 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/evaluations",
      summary: "List the evaluations by name, each at its latest version",
      request: { query: pageQuery },
      responses: { 200: json(pageSchema({ evaluations: z.array(versionSchema) }), "A page of evaluations") },
    }),
    async (c) => {
      const { limit, cursor } = c.req.valid("query");
      const found = await listDefinitions(c.var.service.db, { limit: limit + 1, after: cursor });
      const { items, next } = toPage(found, limit, ({ name }) => name);
      return c.json({ evaluations: items.map(describeVersion), next }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/evaluations/{name}",
      summary: "Get a version of an evaluation, with its Definition as uploaded",
      request: { query: z.strictObject({ version: z.coerce.number().int().min(1).max(1e9).optional() }) },
      responses: { 200: json(z.object({ ...versionSchema.shape, definition: z.string() }), "The version") },
    }),
    async (c) => {
      const { db } = c.var.service;
      const stored = await getDefinition(db, c.req.param("name"), c.req.valid("query").version);
      const source = await getFile(db, stored.name, stored.manifest.source);
      return c.json({ ...describeVersion(stored), definition: await source.text() }, 200);
    },
  )
  .openapi(
    apiRoute("read", {
      method: "get",
      path: "/v1/evaluations/{name}/versions",
      summary: "List an evaluation's versions, newest first",
      request: { query: numberedPageQuery },
      responses: { 200: json(pageSchema({ versions: z.array(versionSchema) }), "A page of versions") },
    }),
    async (c) => {
      const { db } = c.var.service;
      const { limit, cursor } = c.req.valid("query");
      const { name } = await getDefinition(db, c.req.param("name"));
      const found = await listVersions(db, name, { limit: limit + 1, before: cursor });
      const { items, next } = toPage(found, limit, ({ version }) => version);
      return c.json({ versions: items.map(describeVersion), next }, 200);
    },
  )
  .openapi(
    apiRoute("admin", {
      method: "delete",
      path: "/v1/evaluations/{name}",
      summary: "Delete an evaluation's versions, files and baseline; its runs stay",
      responses: { 204: { description: "It is deleted" } },
    }),
    async (c) => {
      const { service } = c.var;
      await deleteEvaluation(service, c.req.param("name"));
      service.signals.publish(DEFINITIONS_TOPIC);
      return c.body(null, 204);
    },
  );

/** The body is the Definition itself, or a form with a `definition` part and each file under its path. */
async function readUploadBody(bytes: Uint8Array<ArrayBuffer>, contentType = ""): Promise<Upload> {
  if (/urlencoded/i.test(contentType) && hasLostLineBreaks(bytes)) {
    const hint = "curl's -d removes line breaks: send the file with --data-binary.";
    throw new ProofmarkError("invalid_yaml", "The Definition is all on one line", { hint });
  }
  if (!/^multipart\/form-data/i.test(contentType)) {
    return { label: DEFINITION_PART, source: new Blob([bytes]), files: new Map() };
  }
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData().catch(() => {
    throw new ProofmarkError("invalid_request", "The body is not a valid multipart form");
  });
  const definition = form.get(DEFINITION_PART);
  if (definition === null) throw new ProofmarkError("invalid_request", `The form has no part "${DEFINITION_PART}"`);
  const files = new Map<string, Blob>();
  for (const [path, content] of form) {
    if (files.has(path)) throw new ProofmarkError("invalid_request", `The form has the part "${path}" twice`);
    files.set(path, new Blob([content]));
    requireAtMost("the files of an upload", files.size - 1, LIMITS.files);
  }
  const source = files.get(DEFINITION_PART) as Blob;
  files.delete(DEFINITION_PART);
  return { label: (typeof definition !== "string" && definition.name) || DEFINITION_PART, source, files };
}

/** A Definition on a single line must be JSON, or YAML in braces. */
function hasLostLineBreaks(bytes: Uint8Array): boolean {
  return !bytes.includes("\n".charCodeAt(0)) && /^\s*[^\s{]/.test(new TextDecoder().decode(bytes.subarray(0, 100)));
}
