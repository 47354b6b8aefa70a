import type { Attachment, Case } from "../core/model/case.ts";
import type { Variables } from "../core/sandbox/template.ts";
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

/** A message's content: plain text, unless it has files, or `media` that are content parts already. */
export async function contentWithFiles(
  text: string,
  files: Attachment[] = [],
  media: ContentPart[] = [],
): Promise<string | ContentPart[]> {
  if (files.length === 0 && media.length === 0) return text;
  const parts = [...media, ...(await fileParts(files))];
  return text === "" ? parts : [{ type: "text", text }, ...parts];
}

/** The variables that a row gives a template. `vars.city` is also available as `city`. */
export function rowVariables({ vars, context, messages }: Case, input: string): Variables {
  const passages = context?.map(({ id, text }) => (id === undefined ? text : `[${id}] ${text}`));
  return { ...(messages && { messages }), ...vars, vars, input, context: passages };
}
