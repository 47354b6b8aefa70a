import type { Selectable } from "kysely";
import { ProofmarkError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/util/hash.ts";
import { parseExactly, toJson } from "../../../core/util/long-integers.ts";
import { compareText, quote } from "../../../core/util/text.ts";
import type { Database } from "../drivers/database.ts";
import type { Db, Tables } from "../schema.ts";
import { getFile, putFile } from "./files.ts";

/** A Definition as it was sent, with the files that it refers to. */
export interface Upload {
  /** The Definition's name in messages. */
  label: string;
  source: Blob;
  files: Map<string, Blob>;
}

/** What can be known of a Definition without parsing it again. */
export interface DefinitionOutline {
  /** Its `metadata.name`, which need not be the name that it is stored under. */
  title?: string;
  description?: string;
  subject: { kind: string; ref?: string };
  monitor?: unknown;
}

/** The hashes under which the parts of an upload are stored in `files`. */
interface Manifest {
  label: string;
  source: string;
  files: [path: string, hash: string][];
}

export interface StoredDefinition extends Omit<Tables["definitions"], "manifest" | "outline"> {
  manifest: Manifest;
  outline: DefinitionOutline;
}

/** Stores an upload as the next version, unless it equals the latest one. */
export function saveDefinition(
  { db, lock }: Pick<Database, "db" | "lock">,
  { name, outline, created_by }: Pick<StoredDefinition, "name" | "outline" | "created_by">,
  upload: Upload,
): Promise<{ definition: StoredDefinition; created: boolean }> {
  return db.transaction().execute(async (tx) => {
    await lock(tx, `evaluation ${name}`);
    const put = async (blob: Blob): Promise<string> => putFile(tx, name, await blob.bytes());
    const manifest: Manifest = { label: upload.label, source: await put(upload.source), files: [] };
    for (const [path, blob] of [...upload.files].sort(([a], [b]) => compareText(a, b))) {
      manifest.files.push([path, await put(blob)]);
    }
    const hash = hashOf(manifest);
    const [latest] = await listVersions(tx, name, { limit: 1 });
    if (latest?.hash === hash) return { definition: latest, created: false };
    const row = { name, version: (latest?.version ?? 0) + 1, hash, created_at: Date.now(), created_by };
    const texts = { manifest: JSON.stringify(manifest), outline: toJson(outline) };
    await tx
      .insertInto("definitions")
      .values({ ...row, ...texts })
      .execute();
    return { definition: { ...row, manifest, outline }, created: true };
  });
}

/** The latest version, unless one is named. */
export async function getDefinition(db: Db, name: string, version?: number): Promise<StoredDefinition> {
  const [found] = await listVersions(db, name, { limit: 1, before: version && version + 1 });
  if (found && (version ?? found.version) === found.version) return found;
  const reason = `There is no evaluation ${quote(name)}${version ? ` of version ${version}` : ""}`;
  throw new ProofmarkError("not_found", reason, { hint: "Check the name.", remedy: { action: "upload_definition" } });
}

/** Newest first. */
export async function listVersions(
  db: Db,
  name: string,
  { limit, before }: { limit: number; before?: number },
): Promise<StoredDefinition[]> {
  let query = db.selectFrom("definitions").selectAll().where("name", "=", name);
  if (before) query = query.where("version", "<", before);
  return (await query.orderBy("version", "desc").limit(limit).execute()).map(fromRow);
}

/** The latest version of each evaluation, by name. */
export async function listDefinitions(
  db: Db,
  page: { limit?: number; after?: string } = {},
): Promise<StoredDefinition[]> {
  let query = db
    .selectFrom("definitions")
    .selectAll()
    .where("version", "=", ({ selectFrom }) =>
      selectFrom("definitions as all")
        .select(({ fn }) => fn.max("all.version").as("latest"))
        .whereRef("all.name", "=", "definitions.name"),
    );
  if (page.after) query = query.where("name", ">", page.after);
  if (page.limit) query = query.limit(page.limit);
  return (await query.orderBy("name").execute()).map(fromRow);
}

export async function readUpload(db: Db, { name, manifest }: StoredDefinition): Promise<Upload> {
  const files = new Map<string, Blob>();
  for (const [path, hash] of manifest.files) files.set(path, await getFile(db, name, hash));
  return { label: manifest.label, source: await getFile(db, name, manifest.source), files };
}

/** Deletes its versions, files and baseline. Its runs stay until they expire. */
export function deleteEvaluation({ db, lock }: Pick<Database, "db" | "lock">, name: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    await lock(tx, `evaluation ${name}`);
    await getDefinition(tx, name);
    await tx.deleteFrom("definitions").where("name", "=", name).execute();
    await tx.deleteFrom("baselines").where("evaluation", "=", name).execute();
    await tx.deleteFrom("files").where("evaluation", "=", name).execute();
  });
}

function fromRow(row: Selectable<Tables["definitions"]>): StoredDefinition {
  return { ...row, manifest: JSON.parse(row.manifest), outline: parseExactly(row.outline) as DefinitionOutline };
}
