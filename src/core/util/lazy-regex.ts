/** A regular expression that is built on first use, since a long one or a Unicode property is slow to compile. */
export function lazyRegex(source: string, flags = "u"): () => RegExp {
  let regex: RegExp | undefined;
  return () => {
    regex ??= new RegExp(source, flags);
    return regex;
  };
}
