import { basename, extname } from "node:path";
import { type Files, openFile } from "../core/config/files.ts";
import { type Location, ProofmarkError } from "../core/errors.ts";
import type { Attachment } from "../core/model/case.ts";
import { checkSize, MAX_ATTACHMENT_SIZE } from "./limits.ts";
import { hashContent } from "./stream.ts";

const MEDIA_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".pdf": "application/pdf",
};

/** The images and PDFs that a dataset's rows refer to. Each is opened and hashed once. */
export class Attachments {
  private readonly opened = new Map<string, Attachment>();

  constructor(private readonly files: Files) {}

  async open(paths: string[], at: Location | undefined): Promise<Attachment[]> {
    const attachments: Attachment[] = [];
    for (const path of paths) attachments.push(this.opened.get(path) ?? (await this.read(path, at)));
    return attachments;
  }

  hashes(): string[] {
    return Array.from(this.opened.values(), ({ hash }) => hash);
  }

  private async read(path: string, at: Location | undefined): Promise<Attachment> {
    const mediaType = MEDIA_TYPES[extname(path).toLowerCase()];
    if (!mediaType) {
      const hint = `A row's files end in ${Object.keys(MEDIA_TYPES).join(", ")}; text goes in context.`;
      throw new ProofmarkError("invalid_row", `${path} is not an image or a PDF`, { at, hint });
    }
    const content = openFile(this.files, path, at);
    checkSize(path, content.size, MAX_ATTACHMENT_SIZE, at);
    const attachment = { name: basename(path), mediaType, content, hash: await hashContent(content) };
    this.opened.set(path, attachment);
    return attachment;
  }
}
