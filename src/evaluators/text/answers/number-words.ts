const ONES =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const HAN_DIGITS = "零一二三四五六七八九";

/** Matches an English number under a hundred. */
export const ENGLISH_NUMBER = `(?:(?:${TENS.join("|")})(?:[- ](?:${ONES.slice(1, 10).join("|")}))?|${ONES.join("|")})\\b`;
/** Matches a Chinese or Japanese digit. */
export const HAN_DIGIT = `[${HAN_DIGITS}〇两兩]`;

/** Puts digits for the words that `ENGLISH_NUMBER` and `HAN_DIGIT` match. Scale words stay. */
export function withDigits(spelled: string): string {
  return spelled
    .replace(new RegExp(`\\b${ENGLISH_NUMBER}`, "gi"), (words) => String(englishValue(words.toLowerCase())))
    .replace(new RegExp(HAN_DIGIT, "g"), (digit) =>
      String(digit === "〇" ? 0 : HAN_DIGITS.indexOf(digit.replace(/[两兩]/, "二"))),
    )
    .replace(/[点點]| point /i, ".")
    .replace(/(?<=\.[\d ]*) (?=\d)/g, "");
}

function englishValue(words: string): number {
  const values = words
    .split(/[- ]/)
    .map((word) => (ONES.includes(word) ? ONES.indexOf(word) : 20 + 10 * TENS.indexOf(word)));
  return values.reduce((sum, value) => sum + value);
}
