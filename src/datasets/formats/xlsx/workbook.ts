// An .xlsx file is a zip of XML parts. We read the parts ourselves because the libraries that turn a sheet into rows
// give a blank for an error or an uncomputed formula, and a blank cell skips its check.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { checkSize, MAX_WORKBOOK_SIZE } from "../../limits.ts";
import { type NumberFormat, numberFormat } from "./number-format.ts";
import { parseXml, RichText } from "./xml.ts";

/** What a workbook's sheets have in common. */
export interface Workbook {
  sheets: Sheet[];
  sharedStrings: string[];
  /** The format of each cell style. */
  formats: NumberFormat[];
  /** The program that wrote it computes no formulas, and leaves that to the spreadsheet that opens it. */
  awaitsCalculation: boolean;
}

/** A sheet of cells, not yet parsed. */
export interface Sheet {
  name: string;
  isHidden: boolean;
  xml: Uint8Array;
}

/** Unpacks a workbook, and reads all but its sheets. */
export function openWorkbook(bytes: Uint8Array): Workbook {
  const parts = unpack(bytes);
  const path = linksOf("", parts).find(({ type }) => type === "officeDocument")?.path;
  if (!path || !parts[path]) throw new Error("It holds no workbook");
  const links = linksOf(path, parts);
  const partOf = (wanted: string): Uint8Array | undefined =>
    parts[links.find(({ type }) => type === wanted)?.path ?? ""];
  const sheets: Sheet[] = [];
  let countsFrom1904 = false;
  let awaitsCalculation = false;
  parseXml(parts[path], {
    open(element, attributes) {
      const { name = "", id, state = "visible", date1904, fullCalcOnLoad } = attributes();
      if (element === "workbookPr") countsFrom1904 ||= isTrue(date1904);
      if (element === "calcPr") awaitsCalculation = isTrue(fullCalcOnLoad);
      const link = element === "sheet" && links.find((each) => each.id === id && each.type === "worksheet");
      if (!link) return;
      const xml = parts[link.path];
      if (!xml) throw new Error(`The sheet "${name}" is missing`);
      sheets.push({ name, isHidden: state !== "visible", xml });
    },
  });
  const formats = readFormats(partOf("styles"), countsFrom1904);
  return { sheets, sharedStrings: readSharedStrings(partOf("sharedStrings")), formats, awaitsCalculation };
}

type Parts = Record<string, Uint8Array | undefined>;

function unpack(bytes: Uint8Array): Parts {
  let size = 0;
  return unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(?:xml|rels)$/.test(name)) return false;
      size += originalSize;
      checkSize(
        "The unpacked workbook",
        size,
        MAX_WORKBOOK_SIZE,
        undefined,
        "Save it as CSV, which has no such limit.",
      );
      return true;
    },
  });
}

/** The parts that a part refers to. */
function linksOf(path: string, parts: Parts): { id?: string; type: string; path: string }[] {
  const folder = posix.dirname(path);
  const links: ReturnType<typeof linksOf> = [];
  parseXml(parts[posix.join(folder, "_rels", `${posix.basename(path)}.rels`)], {
    open(_element, attributes) {
      const { Id: id, Type: type = "", Target: target = "" } = attributes();
      links.push({ id, type: posix.basename(type), path: posix.resolve("/", folder, target).slice(1) });
    },
  });
  return links;
}

function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true";
}

function readSharedStrings(xml: Uint8Array | undefined): string[] {
  const strings: string[] = [];
  const text = new RichText();
  parseXml(xml, {
    open: (element) => text.open(element),
    text: (piece) => text.add(piece),
    close(element) {
      text.close(element);
      if (element === "si") strings.push(text.take());
    },
  });
  return strings;
}

function readFormats(xml: Uint8Array | undefined, countsFrom1904: boolean): NumberFormat[] {
  const codes = new Map<string | undefined, string | undefined>();
  const formats: NumberFormat[] = [];
  let section = "";
  parseXml(xml, {
    open(element, attributes) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(element)) section = element;
      const { numFmtId: id = "0", formatCode } = attributes();
      if (section === "numFmts" && element === "numFmt") codes.set(id, formatCode);
      if (section === "cellXfs" && element === "xf")
        formats.push(numberFormat(codes.get(id) ?? Number(id), countsFrom1904));
    },
  });
  return formats;
}
