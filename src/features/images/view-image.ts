import { resolve } from "node:path";
import { describeError } from "../../base/errors.ts";
import { imagePart, prepareImage } from "../../context/images/prepare-image.ts";
import { type ToolContext, ToolError, type ToolResult } from "../../tools/tool.ts";

export async function viewImage(
  name: string,
  callId: string,
  context: ToolContext,
  signal: AbortSignal,
): Promise<ToolResult> {
  const path = resolve(context.cwd, name);
  const image = await prepareImage(await readImage(path, context), path, signal);
  if (image.ruling) context.report.decide(image.ruling);
  if (image.url === undefined) throw new ToolError(`unable to process image: ${image.ruling.reason}`);
  const item = { type: "imageView", id: callId, path } as const;
  context.report.emit({ type: "itemStarted", item });
  context.report.emit({ type: "itemCompleted", item });

  // Whoever reads positions off the image needs to know its scale.
  const notes = image.ruling ? [{ type: "input_text", text: `[${image.note}]` } as const] : [];
  return {
    output: [imagePart(image.url), ...notes],
    value: { image_url: image.url },
  };
}

async function readImage(path: string, { environment, confinement }: ToolContext): Promise<Buffer> {
  if (await environment.files.isFolder(path)) throw new ToolError(`image path \`${path}\` is not a file`);
  const file = await environment.files.read(path, confinement).catch((error: unknown) => {
    throw new ToolError(`unable to read image at \`${path}\`: ${describeError(error)}`);
  });
  if (!file) throw new ToolError(`unable to locate image at \`${path}\`: No such file or directory`);
  return file.bytes;
}
