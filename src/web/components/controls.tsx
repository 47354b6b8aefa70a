import { formatCount } from "../../reports/format.ts";
import { visible } from "./text.tsx";

export const PAGE_SIZE = 50;

/** One page of a longer list. */
export interface ListPage<Item> {
  items: Item[];
  /** Counts from 1. */
  number: number;
  size: number;
  total: number;
}

/** A page number that is out of range, or is not a number, gives the nearest page. */
export function paginate<Item>(all: Item[], requested: string | undefined, size = PAGE_SIZE): ListPage<Item> {
  const number = Math.max(1, Math.min(Math.trunc(Number(requested)) || 1, Math.ceil(all.length / size)));
  return { items: all.slice((number - 1) * size, number * size), number, size, total: all.length };
}

/** The footer of a list that has more than one page. */
export function Pager({ page, hrefOf }: { page: ListPage<unknown>; hrefOf(number: number): string }) {
  const { number, size, total } = page;
  if (total <= size) return null;
  const [first, last] = [(number - 1) * size + 1, Math.min(total, number * size)];
  return (
    <footer>
      <PreviousNext
        position={`${formatCount(first)}–${formatCount(last)} of ${formatCount(total)}`}
        previous={number > 1 && hrefOf(number - 1)}
        next={last < total && hrefOf(number + 1)}
      />
    </footer>
  );
}

/** A link's address, or nothing when there is nowhere to go. */
type OptionalHref = string | false | undefined;

export function PreviousNext({
  position,
  previous,
  next,
}: {
  position: string;
  previous: OptionalHref;
  next: OptionalHref;
}) {
  return (
    <nav class="stepper" aria-label="Pages">
      <span>{position}</span>
      <StepButton href={previous} rel="prev" label="Previous" />
      <StepButton href={next} rel="next" label="Next" />
    </nav>
  );
}

function StepButton({ href, rel, label }: { href: OptionalHref; rel: string; label: string }) {
  if (!href)
    return (
      <span class="button" aria-disabled="true">
        {label}
      </span>
    );
  return (
    <a class="button" rel={rel} href={href}>
      {label}
    </a>
  );
}

export type SelectOption = [value: string, label: string];

interface SelectProps {
  name: string;
  label: string;
  options: SelectOption[];
  selected?: string;
}

/** A selected value that is not among the options is added to them, so that the form never hides a filter in force. */
export function Select({ name, label, options, selected = "" }: SelectProps) {
  const isOffered = options.some(([value]) => value === selected);
  const all: SelectOption[] = isOffered ? options : [...options, [selected, selected]];
  return (
    <label>
      <span>{label}</span>
      <select name={name}>
        {all.map(([value, text]) => (
          <option value={value} selected={value === selected}>
            {visible(text)}
          </option>
        ))}
      </select>
    </label>
  );
}
