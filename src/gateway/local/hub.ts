// The package has a downloader too, but that one asks the hub about a cached model, ignores proxies, and never times out.
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { messageOf, ProofmarkError } from "../../core/errors.ts";
import { type HttpResponse, sendRequest } from "../../core/http/client.ts";
import { registerSecret } from "../../core/util/redact.ts";
import type { Environment } from "../environment.ts";
import { externalWeights, lacksFile, POOLING_FILE, REQUIRED_FILES, WEIGHT_FILES } from "./folder.ts";
import type { HubModel } from "./source.ts";

const MAX_REDIRECTS = 5;
const PROGRESS_EVERY_MS = 2000;

interface Download extends HubModel {
  /** The model's name in messages. */
  model: string;
  env: Environment;
  /** How long the hub may send nothing. */
  timeoutMs: number;
}

/** The folder of a model from the hub. It is downloaded once, and appears only when it is complete. */
export async function downloadedFolder(download: Download): Promise<string> {
  const { model, repository, revision, env } = download;
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface");
  const folder = resolve(home, "proofmark", `${repository}@${encodeURIComponent(revision)}`);
  if (existsSync(folder)) return folder;
  if (/^(1|true|yes|on)$/i.test(env.HF_HUB_OFFLINE ?? "")) {
    const hint = "Unset it for one run, or name a folder.";
    throw new ProofmarkError("local_model_missing", `${model} is not cached, and HF_HUB_OFFLINE is set`, { hint });
  }
  const partial = `${folder}.${crypto.randomUUID()}.partial`;
  try {
    await saveModel(download, partial);
    await rename(partial, folder);
  } catch (error) {
    // Another process may have finished the same download first.
    if (existsSync(folder)) return folder;
    if (error instanceof ProofmarkError) throw error;
    throw new ProofmarkError("download_failed", `${model} could not be downloaded: ${messageOf(error)}`);
  } finally {
    await rm(partial, { recursive: true, force: true }).catch(() => {});
  }
  return folder;
}

async function saveModel(download: Download, folder: string): Promise<void> {
  const save = (file: string): Promise<boolean> => saveFile(download, file, join(folder, file));
  for (const weights of WEIGHT_FILES) {
    if (!(await save(weights))) continue;
    for (const file of REQUIRED_FILES) if (!(await save(file))) throw lacksFile(download.model, file);
    for (const file of [POOLING_FILE, ...externalWeights(weights)]) await save(file);
    return;
  }
  throw (await save("config.json")) ? lacksFile(download.model) : notServed(download.model, 404);
}

/** False if the model has no such file. */
async function saveFile(download: Download, file: string, path: string): Promise<boolean> {
  const { model, timeoutMs } = download;
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error(`the hub sent nothing for ${timeoutMs} ms`)), timeoutMs);
  try {
    const response = await request(download, file, silence.signal);
    if (response.status !== 200) {
      response.discard();
      if (response.status === 404) return false;
      if (response.status === 401 || response.status === 403) throw notServed(model, response.status);
      throw new Error(`the hub answered ${response.status} for ${file}`);
    }
    if (response.headers.get("content-type")?.startsWith("text/html")) {
      response.discard();
      throw new Error(`a web page came in place of ${file}`);
    }
    await mkdir(dirname(path), { recursive: true });
    await writeFile(
      path,
      withProgress(response, `${model}, ${file}`, () => timer.refresh()),
    );
    return true;
  } finally {
    clearTimeout(timer);
  }
}

/** The hub redirects to its storage, which must not get the token. */
async function request(
  { repository, revision, env }: Download,
  file: string,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "");
  const token = env.HF_TOKEN?.trim() ?? "";
  registerSecret(token);
  let url = new URL(`${endpoint}/${repository}/resolve/${encodeURIComponent(revision)}/${file}`);
  const { origin } = url;
  for (let redirects = 0; ; redirects++) {
    const headers = {
      "accept-encoding": "identity",
      ...(token && url.origin === origin && { authorization: `Bearer ${token}` }),
    };
    const response = await sendRequest(url, { method: "GET", headers, signal });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location || redirects === MAX_REDIRECTS) return response;
    response.discard();
    url = new URL(location, url);
  }
}

/** The body, with a line on standard error every few seconds and at its end. */
async function* withProgress(response: HttpResponse, name: string, onChunk: () => void): AsyncIterable<Uint8Array> {
  const total = Number(response.headers.get("content-length"));
  const size = (bytes: number): string =>
    bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`;
  let received = 0;
  let shownAt = performance.now();
  const show = (verb: string): void => {
    const ofTotal = total > received ? ` of ${size(total)}` : "";
    process.stderr.write(`${verb} ${name}: ${size(received)}${ofTotal}\n`);
    shownAt = performance.now();
  };
  if (total >= 1e6) show("Downloading");
  for await (const chunk of response.chunks()) {
    onChunk();
    received += chunk.length;
    if (performance.now() - shownAt >= PROGRESS_EVERY_MS) show("Downloading");
    yield chunk;
  }
  show("Downloaded");
}

function notServed(model: string, status: number): ProofmarkError {
  const hint = "Check its name. For a private or gated model, set HF_TOKEN.";
  return new ProofmarkError("local_model_missing", `The hub does not serve ${model} (status ${status})`, { hint });
}
