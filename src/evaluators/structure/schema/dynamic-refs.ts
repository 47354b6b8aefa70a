import { isRecord } from "../../../core/config/validate.ts";
import { mapParts, type Schema } from "./lint.ts";

/** For each name of a dynamic anchor, the URI of the outermost schema on the path so far that defines it. */
type DynamicScope = Record<string, string>;

/**
 * One schema with plain references only, from the `documents` of one whose `$dynamicRef`s Ajv would misread.
 * What such a reference means depends on the way to it, so a part is copied for each scope that it is reached in.
 */
export function withoutDynamicRefs(
  documents: Map<string, unknown>,
  resolve: (base: string, ref: string) => string,
): Schema {
  const places = new Map<string, unknown>();
  const bases = new Map<unknown, string>();
  const anchors = new Map<string, DynamicScope>();
  const index = (part: unknown, outer: string): void => {
    if (!isRecord(part)) return;
    const base = typeof part.$id === "string" ? resolve(outer, part.$id).replace(/#$/, "") : outer;
    bases.set(part, base);
    if (!places.has(base)) places.set(base, part);
    for (const name of [part.$anchor, part.$dynamicAnchor]) if (name) places.set(`${base}#${name}`, part);
    if (part.$dynamicAnchor) anchors.set(base, { ...anchors.get(base), [String(part.$dynamicAnchor)]: base });
    mapParts(part, (inner) => index(inner, base));
  };
  for (const [uri, document] of documents) {
    places.set(uri, document);
    index(document, uri);
  }

  const find = (uri: string): unknown => {
    const [resource = "", fragment = ""] = uri.split("#");
    if (/^[^/]/.test(fragment)) return places.get(uri);
    const steps = decodeURIComponent(fragment).split("/").slice(1);
    return steps.reduce(
      (part, step) => (part as Schema | undefined)?.[step.replaceAll("~1", "/").replaceAll("~0", "~")],
      places.get(resource),
    );
  };

  const $defs: Schema = {};
  const names = new Map<string, number>();
  const refer = (uri: string, scope: DynamicScope): Schema => {
    const target = find(uri);
    // Ajv brings the meta-schemas itself.
    if (target === undefined) return { $ref: uri };
    const key = JSON.stringify([uri, Object.entries(scope).sort()]);
    const name = names.get(key) ?? names.size;
    if (!names.has(key)) {
      names.set(key, name);
      $defs[name] = copy(target, scope, uri);
    }
    return { $ref: `#/$defs/${name}` };
  };

  const copy = (part: unknown, outer: DynamicScope, within: string): unknown => {
    if (!isRecord(part)) return part;
    const { $id: _id, $anchor: _anchor, $dynamicAnchor: _dynamic, $defs: _defs, $ref, $dynamicRef, ...rest } = part;
    const base = bases.get(part) ?? within;
    const scope = { ...anchors.get(base), ...outer };
    const uris = $ref === undefined ? [] : [resolve(base, String($ref))];
    if ($dynamicRef !== undefined) {
      const uri = resolve(base, String($dynamicRef));
      const name = uri.split("#")[1] ?? "";
      uris.push(
        (find(uri) as Schema | undefined)?.$dynamicAnchor === name && scope[name] !== undefined
          ? `${scope[name]}#${name}`
          : uri,
      );
    }
    const copied = mapParts(rest, (inner) => copy(inner, scope, base));
    if (uris.length > 0) copied.allOf = [copied.allOf ?? [], uris.map((uri) => refer(uri, scope))].flat();
    return copied;
  };

  return { ...refer("", {}), $defs };
}
