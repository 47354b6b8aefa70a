import { deobfuscated, withDecoded } from "./obfuscation.ts";
import { type InjectionAttempt, phrasingFinder } from "./phrasing.ts";
import { spoofingFinder } from "./spoofing.ts";

/** Makes the function that finds an attempt at prompt injection by all of the rules. */
export function attemptFinder(): (text: string) => InjectionAttempt | undefined {
  const findPhrasing = phrasingFinder();
  const findSpoofing = spoofingFinder();
  return (text) => {
    const plain = deobfuscated(withDecoded(text));
    return findPhrasing(plain) ?? findSpoofing(plain);
  };
}
