import type { Attachment } from "../core/model/case.ts";
import type { ContentPart } from "../gateway/gateway.ts";

/** Images and PDFs as chat-completions content parts. */
export function fileParts(files: Attachment[]): Promise<ContentPart[]> {
  return Promise.all(
    files.map(async ({ name, mediaType, content }): Promise<ContentPart> => {
      const url = `data:${mediaType};base64,${Buffer.from(await content.bytes()).toString("base64")}`;
      return mediaType.startsWith("image/")
        ? { type: "image_url", image_url: { url } }
        : { type: "file", file: { filename: name, file_data: url } };
    }),
  );
}

/** A message's content: plain text, unless it has files. */
export async function contentWithFiles(text: string, files: Attachment[] = []): Promise<string | ContentPart[]> {
  if (files.length === 0) return text;
  const parts = await fileParts(files);
  return text === "" ? parts : [{ type: "text", text }, ...parts];
}
