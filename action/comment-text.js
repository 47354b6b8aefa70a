/** GitHub documents this as the most characters in a comment. */
const MAX_LENGTH = 65_536;
const SHORTENED = "\n\nThis report was shortened to fit in a comment. The run's summary has more.";

/**
 * The verdict of the whole gate, and then the Markdown report, in which Proofmark has already escaped every text.
 * @param {{ marker: string, title: string, commit: string, runUrl: string, outcome?: import("./runner.js").Outcome }} facts
 */
export function renderComment({ marker, title, commit, runUrl, outcome }) {
  const sign = outcome ? (outcome.classification === "pass" ? "✅" : "❌") : "⏳";
  const head = [
    marker,
    `${sign} **Proofmark: ${outcome?.classification ?? "no verdict yet"}** for ${commit} in ${code(title)} ([run](${runUrl}))`,
    ...(outcome?.problem ? [code(outcome.problem)] : []),
  ].join("\n\n");
  return `${head}\n\n${fit(outcome?.report ?? "", MAX_LENGTH - head.length - 2)}`.trimEnd();
}

/** Nothing in a code span is markup or a mention. @param {string} text */
function code(text) {
  return `\`${text
    .replace(/[\s`]+/g, " ")
    .trim()
    .slice(0, 500)
    .toWellFormed()}\``;
}

/**
 * Puts the failed suites first. While the report is too long, the longest suite loses its last paragraph, so that each
 * keeps its heading and its reasons for as long as possible.
 * @param {string} report @param {number} room
 */
function fit(report, room) {
  const texts = report.split(/^(?=## )/m).map((text) => text.trim());
  texts.sort((a, b) => Number(a.startsWith("## ✅")) - Number(b.startsWith("## ✅")));
  const whole = texts.join("\n\n");
  if (whole.length <= room) return whole;
  let excess = whole.length + SHORTENED.length - room;
  while (excess > 0) {
    const lengths = texts.map((text) => (text.includes("\n\n") ? text.length : 0));
    const longest = lengths.lastIndexOf(Math.max(...lengths));
    const text = texts[longest] ?? "";
    // Once only headings are left, this drops the last of them.
    const end = text.lastIndexOf("\n\n");
    if (end < 0) texts.pop();
    else texts[longest] = text.slice(0, end);
    excess -= end < 0 ? text.length + 2 : text.length - end;
  }
  return texts.join("\n\n") + SHORTENED;
}
