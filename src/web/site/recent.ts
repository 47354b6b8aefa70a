/** Keeps the few values that were last asked for, each for as long as its `version` stands. */
export class Recent<Value> {
  private readonly entries = new Map<string, { version: string; value: Value }>();

  constructor(private readonly capacity: number) {}

  get(key: string, version: string, make: () => Value): Value {
    const known = this.entries.get(key);
    const entry = known?.version === version ? known : { version, value: make() };
    this.entries.delete(key);
    this.entries.set(key, entry);
    if (this.entries.size > this.capacity) this.entries.delete(this.entries.keys().next().value as string);
    return entry.value;
  }
}
