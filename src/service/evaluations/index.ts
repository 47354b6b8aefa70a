import { z } from "zod";
import { decodeText } from "../../core/config/files.ts";
import {
  deleteEvaluation,
  getDefinition,
  listDefinitions,
  listVersions,
  type StoredDefinition,
  saveDefinition,
} from "../../storage/sql/tables/definitions.ts";
import { getFile } from "../../storage/sql/tables/files.ts";
import type { Feature } from "../feature.ts";
import { numberedPageQuery, page, pageQuery, pageSchema } from "../http/paging.ts";
import { route } from "../http/route.ts";
import { LIMITS } from "../limits.ts";
import { DEFINITIONS_TOPIC } from "../topics.ts";
import { checkUpload } from "./check.ts";
import { parseDefinition } from "./parse.ts";
import { readRequest } from "./upload.ts";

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

function describe(definition: StoredDefinition): z.output<typeof versionSchema> {
  const { name, version, outline, manifest, created_at, created_by } = definition;
  const { description, subject } = outline;
  const files = manifest.files.map(([path]) => path);
  return { name, version, description, subject, files, created_at: new Date(created_at).toISOString(), created_by };
}

export const evaluations: Feature = {
  routes: [
    route({
      method: "put",
      path: "/v1/evaluations/:name",
      role: "admin",
      summary: "Store a Definition as a new version, unless it equals the latest",
      accepts: ["application/yaml", "application/json", "multipart/form-data"],
      maxBytes: LIMITS.uploadBytes,
      responses: { 200: versionSchema, 201: versionSchema },
      async handle({ c, service, caller, param, bytes }) {
        const name = param("name");
        const upload = await readRequest(await bytes(), c.req.header("content-type"));
        // Here, and not at each parse, so that a version which is stored already still opens.
        decodeText(await upload.source.bytes(), upload.label);
        const outline = await checkUpload(service, { ...upload, name, document: await parseDefinition(upload) });
        const { definition, created } = await saveDefinition(
          service,
          { name, outline, created_by: caller.name },
          upload,
        );
        service.signals.publish(DEFINITIONS_TOPIC);
        return c.json(describe(definition), created ? 201 : 200);
      },
    }),
    route({
      method: "get",
      path: "/v1/evaluations",
      role: "read",
      summary: "List the evaluations by name, each at its latest version",
      query: pageQuery,
      responses: { 200: pageSchema("evaluations", versionSchema) },
      async handle({ c, service, query: { limit, cursor } }) {
        const found = await listDefinitions(service.db, { limit: limit + 1, after: cursor });
        const { items, next } = page(found, limit, ({ name }) => name);
        return c.json({ evaluations: items.map(describe), next });
      },
    }),
    route({
      method: "get",
      path: "/v1/evaluations/:name",
      role: "read",
      summary: "Get a version of an evaluation, with its Definition as uploaded",
      query: z.strictObject({ version: z.coerce.number().int().min(1).max(1e9).optional() }),
      responses: { 200: z.object({ ...versionSchema.shape, definition: z.string() }) },
      async handle({ c, service: { db }, param, query }) {
        const stored = await getDefinition(db, param("name"), query.version);
        const source = await getFile(db, stored.name, stored.manifest.source);
        return c.json({ ...describe(stored), definition: await source.text() });
      },
    }),
    route({
      method: "get",
      path: "/v1/evaluations/:name/versions",
      role: "read",
      summary: "List an evaluation's versions, newest first",
      query: numberedPageQuery,
      responses: { 200: pageSchema("versions", versionSchema) },
      async handle({ c, service: { db }, param, query: { limit, cursor } }) {
        const { name } = await getDefinition(db, param("name"));
        const found = await listVersions(db, name, { limit: limit + 1, before: cursor });
        const { items, next } = page(found, limit, ({ version }) => version);
        return c.json({ versions: items.map(describe), next });
      },
    }),
    route({
      method: "delete",
      path: "/v1/evaluations/:name",
      role: "admin",
      summary: "Delete an evaluation's versions, files and baseline; its runs stay",
      responses: { 204: null },
      async handle({ c, service, param }) {
        await deleteEvaluation(service, param("name"));
        service.signals.publish(DEFINITIONS_TOPIC);
        return c.body(null, 204);
      },
    }),
  ],
};
