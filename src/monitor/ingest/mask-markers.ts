import { type CheckSpec, dependsOnRow } from "../../evaluators/entry.ts";
import type { Masker } from "../../evaluators/safety/mask.ts";

const PLACEHOLDER = /\[proofmark:\w+\]/;

/**
 * A check that forbids `sk-`, or the pattern of a card number, must not pass because the leak was masked. So where
 * masking removes what such a check would find, this adds a marker after the placeholder that the check finds instead.
 */
export async function withMarkers(mask: Masker, checks: CheckSpec[], trusted: boolean): Promise<Masker> {
  const ofEachCheck = await Promise.all(
    checks
      .filter(leavesMarkers)
      .map(({ declaration, params, not }) => declaration.maskMarkers?.(params, { trusted, negated: not }) ?? []),
  );
  const sought = ofEachCheck.flat();
  return (text, options) => {
    const masked = mask(text, options);
    if (masked === text) return text;
    const markers = sought.filter(({ isIn }) => isIn(text) && !isIn(masked)).map(({ marker }) => marker);
    return masked.replace(PLACEHOLDER, (placeholder) => placeholder + markers.join(""));
  };
}

/** Whether masking leaves markers for this check, so that it gives the same result on the masked text. */
export function leavesMarkers(spec: CheckSpec): boolean {
  return spec.declaration.maskMarkers !== undefined && !dependsOnRow(spec);
}
