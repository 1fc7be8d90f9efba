import { imagePart, prepareDataUrl } from "../context/images/prepare-image.ts";
import type { ContentPart } from "../protocol/history.ts";
import type { Reporter } from "../protocol/reporter.ts";

/** An image that `tool` returned, made fit for the model, or else a note of why it is left out. */
export async function imageOutput(
  dataUrl: string,
  tool: string,
  report: Pick<Reporter, "decide">,
): Promise<ContentPart> {
  const { url, ruling, note } = await prepareDataUrl(dataUrl, `an image from ${tool}`);
  if (ruling) report.decide(ruling);
  return url ? imagePart(url) : { type: "input_text", text: `[${note}]` };
}
