/**
 * The test averages several bets, each of which stakes this share of its wealth. Small stakes grow best when the mean
 * is near the bound, and large ones when it is far from it.
 */
const STAKES = [0.04, 0.08, 0.14, 0.22, 0.32, 0.45, 0.65, 0.9];
/** A total this close to its bound counts as on it, whatever the order of the additions. */
const ROUNDING = 1e-8;

/** Bets that the mean of a finite population of values in 0..1 is above a bound. */
class Bet {
  private readonly wealth = STAKES.map(() => 1 / STAKES.length);
  /** The sum that the unseen values must have if the mean is exactly the bound. */
  private remainingTotal: number;

  constructor(
    private unseen: number,
    bound: number,
  ) {
    this.remainingTotal = unseen * (bound + ROUNDING);
  }

  /** Returns the wealth so far. Unless the mean is above the bound, it ever reaches 1/α with a chance of at most α. */
  add(value: number): number {
    const fair = this.remainingTotal / this.unseen--;
    this.remainingTotal -= value;
    if (this.remainingTotal < 0) return Infinity;
    let total = 0;
    STAKES.forEach((stake, index) => {
      this.wealth[index] = (this.wealth[index] as number) * (1 - stake + (stake * value) / fair);
      total += this.wealth[index];
    });
    return total;
  }
}

/**
 * Says on which side of a threshold the mean of `population` values lies, from those seen so far in a random order.
 * It is the betting confidence sequence for sampling without replacement (Waudby-Smith and Ramdas), evaluated at the
 * threshold alone. However often it is asked, it names the wrong side with a chance of at most `risk`.
 */
export class SequentialMean {
  side: "above" | "below" | undefined;
  private readonly above: Bet;
  private readonly below: Bet;

  constructor(
    population: number,
    threshold: number,
    private readonly risk: number,
  ) {
    this.above = new Bet(population, threshold);
    this.below = new Bet(population, 1 - threshold);
  }

  add(value: number): void {
    if (this.side) return;
    if (this.above.add(value) >= 1 / this.risk) this.side = "above";
    else if (this.below.add(1 - value) >= 1 / this.risk) this.side = "below";
  }
}
