import { getOrCreate } from "../util/collections.ts";
/** Built-in declarations by kind. A run uses few, and building their schemas is slow, so each loads when asked for. */
export class Catalogue<Declaration> {
  private readonly loaded = new Map<string, Declaration>();

  constructor(private readonly loaders: Record<string, () => { declaration: Declaration }>) {}

  get(kind: string): Declaration | undefined {
    const load = Object.hasOwn(this.loaders, kind) ? this.loaders[kind] : undefined;
    return load && getOrCreate(this.loaded, kind, () => load().declaration);
  }

  keys(): string[] {
    return Object.keys(this.loaders);
  }

  values(): Declaration[] {
    return this.keys().flatMap((kind) => this.get(kind) ?? []);
  }
}
