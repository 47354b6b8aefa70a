export const Z_95 = 1.959963984540054;

export interface Moments {
  count: number;
  sum: number;
  sumOfSquares: number;
}

export function momentsOf(values: Iterable<number>): Moments {
  const moments = { count: 0, sum: 0, sumOfSquares: 0 };
  for (const value of values) {
    moments.count++;
    moments.sum += value;
    moments.sumOfSquares += value * value;
  }
  return moments;
}

/** The standard error of the mean, from the sample variance (n - 1). `undefined` for fewer than two values. */
export function standardError({ count, sum, sumOfSquares }: Moments): number | undefined {
  if (count < 2) return undefined;
  const spread = sumOfSquares - (sum * sum) / count;
  // For identical values the spread is only rounding error, which the square root would magnify.
  return spread <= 1e-10 * sumOfSquares ? 0 : Math.sqrt(spread / (count - 1) / count);
}

/**
 * Interval for the mean of values in 0..1, 95% by default. Each bound supposes that the sample missed some cases at
 * that end of the scale, and takes the variance that they would bring. For 0s and 1s this is Wilson's interval; for
 * graded values it is narrower, yet identical values never make it a point.
 */
export function meanInterval({ count, sum, sumOfSquares }: Moments, z = Z_95): [low: number, high: number] {
  const mean = sum / count;
  const square = sumOfSquares / count;
  const zSquaredPerCase = (z * z) / count;
  return [lowerBound(mean, square, zSquaredPerCase), 1 - lowerBound(1 - mean, 1 - 2 * mean + square, zSquaredPerCase)];
}

/**
 * Zeros mixed in until the mean is m leave a variance of m(top - m); this solves (mean - m)² = zSquaredPerCase × that.
 */
function lowerBound(mean: number, square: number, zSquaredPerCase: number): number {
  if (mean <= 0) return 0;
  // The limits hold in exact arithmetic; rounding can cross them when the mean is next to 0.
  const top = Math.min(1, Math.max(mean, square / mean));
  const half = Math.sqrt(zSquaredPerCase * mean * (top - mean) + (zSquaredPerCase * top) ** 2 / 4);
  return (mean * mean) / (mean + (zSquaredPerCase * top) / 2 + half);
}
