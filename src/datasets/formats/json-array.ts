import { ProofmarkError } from "../../core/errors.ts";
import { checkSize, MAX_ROW_SIZE } from "../limits.ts";

export type EmitRow = (text: string, line: number) => void;

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = [10, 32, 34, 44, 92];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [91, 93, 123, 125];

/**
 * Splits a JSON array that arrives in pieces into the text of each item, so that only one row is held in memory and
 * each has a line number. It only finds the commas between items, and leaves their validation to `JSON.parse`.
 */
export class ArraySplitter {
  private depth = 0;
  private closed = false;
  private inString = false;
  /** The characters to skip at the start of the next piece: 1 if the last one ended in a backslash. */
  private skip = 0;
  private line = 1;
  private item = "";
  /** The line on which the current item starts, or 0 between items. */
  private itemLine = 0;

  constructor(
    private readonly file: string,
    private readonly emit: EmitRow,
  ) {}

  push(piece: string): void {
    let start = 0;
    let index = this.skip;
    for (; index < piece.length; index++) {
      const char = piece.charCodeAt(index);
      if (this.inString) {
        if (char === BACKSLASH) index++;
        else if (char === QUOTE) this.inString = false;
      } else if (char <= SPACE) {
        if (char === NEWLINE) this.line++;
      } else if (this.depth === 0) {
        if (this.closed) throw this.broken("There is more text after the end of the array", this.line);
        this.depth = 1;
      } else if (this.depth === 1 && (char === COMMA || char === CLOSE_BRACKET)) {
        if (this.itemLine) this.emit(this.item + piece.slice(start, index), this.itemLine);
        [this.item, this.itemLine, this.closed] = ["", 0, char === CLOSE_BRACKET];
        if (this.closed) this.depth = 0;
      } else {
        if (!this.itemLine) [start, this.itemLine] = [index, this.line];
        if (char === QUOTE) this.inString = true;
        else if (char === OPEN_BRACKET || char === OPEN_BRACE) this.depth++;
        else if ((char === CLOSE_BRACKET || char === CLOSE_BRACE) && this.depth > 1) this.depth--;
      }
    }
    this.skip = index - piece.length;
    if (this.itemLine) this.item += piece.slice(start);
    checkSize("The row", this.item.length, MAX_ROW_SIZE, { file: this.file, line: this.itemLine });
  }

  end(): void {
    if (this.closed) return;
    if (this.itemLine) this.emit(this.item, this.itemLine);
    throw this.broken("The array is never closed, so rows may be missing", this.line);
  }

  private broken(reason: string, line: number): ProofmarkError {
    return new ProofmarkError("invalid_dataset", reason, { at: { file: this.file, line } });
  }
}
