/** A number held exactly, so that 0.1 + 0.2 and twenty-digit integers compare as they do on paper. */
export interface Rational {
  numerator: bigint;
  /** Always positive. */
  denominator: bigint;
}

/** The Rational of a whole number. */
export function integer(value: bigint | number | string): Rational {
  return { numerator: BigInt(value), denominator: 1n };
}

/** The exact sum. */
export function plus(a: Rational, b: Rational): Rational {
  return {
    numerator: a.numerator * b.denominator + b.numerator * a.denominator,
    denominator: a.denominator * b.denominator,
  };
}

/** The exact product. */
export function times(a: Rational, b: Rational): Rational {
  return { numerator: a.numerator * b.numerator, denominator: a.denominator * b.denominator };
}

/** A power with a whole exponent. The base must be positive if the exponent is negative. */
export function power({ numerator, denominator }: Rational, exponent: number): Rational {
  const size = BigInt(Math.abs(exponent));
  const [over, under] = exponent < 0 ? [denominator, numerator] : [numerator, denominator];
  return { numerator: over ** size, denominator: under ** size };
}

/** The value times a power of ten. */
export function shifted(value: Rational, places: number): Rational {
  return places === 0 ? value : times(value, power(integer(10), places));
}

/** Whether two numbers differ by no more than the tolerance. */
export function isWithin(a: Rational, b: Rational, tolerance = integer(0)): boolean {
  const gap = a.numerator * b.denominator - b.numerator * a.denominator;
  return (gap < 0n ? -gap : gap) * tolerance.denominator <= tolerance.numerator * a.denominator * b.denominator;
}
