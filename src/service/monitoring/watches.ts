import { ProofmarkError } from "../../core/errors.ts";
import { quote } from "../../core/util/text.ts";
import { NO_ROWS } from "../../datasets/dataset.ts";
import type { Evaluation } from "../../engine/evaluation.ts";
import { Privacy } from "../../monitor/ingest/privacy.ts";
import { Scorer } from "../../monitor/score/scorer.ts";
import { type Settings, settingsOf } from "../../monitor/settings.ts";
import { getDefinition, listDefinitions, type StoredDefinition } from "../../storage/sql/tables/definitions.ts";
import type { Feed } from "../../storage/sql/tables/samples.ts";
import { readDefinition, toUntrusted } from "../evaluations/load.ts";
import type { Service } from "../service.ts";

/** One version of a monitored Definition, with what this process has set up for it. */
export class Watch {
  readonly name: string;
  readonly privacy = remembered(async () => Privacy.create(await this.evaluation(), this.settings));
  /** With no cache of judges' replies: they quote the traffic, and would outlive it. */
  readonly scorer = remembered(async () => Scorer.create(await this.evaluation(), this.settings));
  /** When its clock and schedule next need a look. */
  tendAt = 0;

  constructor(
    private readonly service: Service,
    readonly definition: StoredDefinition,
    readonly settings: Settings,
  ) {
    this.name = definition.name;
  }

  /** Of a monitor that has a source. */
  get feed(): Feed {
    return { evaluation: this.name, source: String(this.settings.traffic) };
  }

  private async evaluation(): Promise<Evaluation> {
    return toUntrusted(this.service, await readDefinition(this.service, this.definition), NO_ROWS);
  }
}

/** By name. A process has one service. */
const known = new Map<string, { hash: string; watch: Watch | undefined }>();

/** The monitors as they are stored now, by name. */
export async function listWatches(service: Service): Promise<Watch[]> {
  const definitions = await listDefinitions(service.db);
  const names = new Set(definitions.map(({ name }) => name));
  for (const name of known.keys()) if (!names.has(name)) known.delete(name);
  return definitions.flatMap((definition) => watchOf(service, definition) ?? []);
}

export async function getWatch(service: Service, name: string): Promise<Watch> {
  const watch = watchOf(service, await getDefinition(service.db, name));
  if (watch) return watch;
  throw new ProofmarkError("not_found", `The evaluation ${quote(name)} has no monitor`, {
    hint: "Give it spec.monitor.",
  });
}

function watchOf(service: Service, definition: StoredDefinition): Watch | undefined {
  const { name, hash, outline } = definition;
  if (known.get(name)?.hash !== hash) {
    const settings = settingsOf(name, outline);
    known.set(name, { hash, watch: settings && new Watch(service, definition, settings) });
  }
  return known.get(name)?.watch;
}

/** Made once; a failure is tried again. */
function remembered<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make().catch((error) => {
      made = undefined;
      throw error;
    });
    return made;
  };
}
