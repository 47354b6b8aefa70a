/**
 * The least value in `low..high` at which `holds`, by bisection. It must hold from there on; `high` if it never does.
 */
export function leastWhere(holds: (value: number) => boolean, low: number, high: number): number {
  for (let step = 0; step < 60; step++) {
    const middle = (low + high) / 2;
    if (holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}
