// A spreadsheet stores dates, times and percentages as numbers, and only a cell's format tells them apart.
import { format, getFormatDateInfo, getFormatFromId, getFormatInfo, isValidFormat } from "numfmt";

/** Gives the text of a cell from the number that it stores. */
export type NumberFormat = (stored: string) => string;

const DAYS_FROM_1900_TO_1904 = 1462;
/** The built-in formats that are dates in East Asian and Thai editions, where the file does not spell them out. */
const LOCAL_DATES = [27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81];
/** Formats that pad a code with zeros, such as `00000`, `000-00-0000` and `"INV-"0000`. */
const PADDED_CODE = /^[^.,#?;]*00[^.,#?;]*$/;

/** The 15 digits that a spreadsheet shows at most, which leave out the noise of binary fractions. */
export function plainNumber(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

/**
 * Reads numbers in a format, given by its code or as the id of a built-in one. The format counts where it changes what
 * a number means. Rounding, grouping and currency signs do not, and look different in each country.
 */
export function numberFormat(codeOrId: string | number, countsFrom1904: boolean): NumberFormat {
  const code = typeof codeOrId === "string" ? codeOrId : builtInCode(codeOrId);
  if (!code || !isValidFormat(code)) return plainNumber;
  const { type, isDate, isPercent } = getFormatInfo(code);
  if (isDate) return dateFormat(code, countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0);
  if (isPercent) return (stored) => `${plainNumber(String(Number(stored) * 100))}%`;
  if (type === "fraction") return (stored) => format(code, Number(stored)).trim().replace(/\s+/g, " ");
  if (!PADDED_CODE.test(code) || type === "scientific") return plainNumber;
  return (stored) => {
    const plain = plainNumber(stored);
    return /^\d{1,15}$/.test(plain) ? format(code, Number(plain), { nbsp: false }).trim() : plain;
  };
}

function builtInCode(id: number): string | undefined {
  return LOCAL_DATES.includes(id) ? "yyyy-mm-dd" : getFormatFromId(id);
}

/** Dates are written as in ISO 8601, whatever order the sheet shows. A time of day or a duration is as it is shown. */
function dateFormat(code: string, offset: number): NumberFormat {
  const { year, month, day, hours } = getFormatDateInfo(code);
  if (!year && !month && !day) return (stored) => format(code, Number(stored), { nbsp: false });
  return (stored) => {
    const text = format("yyyy-mm-dd hh:mm:ss", Number(stored) + offset, { nbsp: false });
    return hours && !text.endsWith(" 00:00:00") ? text : text.replace(/ .*/, "");
  };
}
