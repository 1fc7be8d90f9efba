import { NOT_INLINE, omitAudio, prepareAudio } from "../context/audio/prepare-audio.ts";
import { bytesOfDataUrl } from "../context/images/prepare-image.ts";
import type { ContentPart } from "../protocol/history.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { ToolContext } from "./tool.ts";

/** A clip that `source` returned, or else a note of why it is left out. */
export function audioOutput(
  dataUrl: string,
  source: string,
  { model, report }: { readonly model: ToolContext["model"]; readonly report: Pick<Reporter, "decide"> },
): ContentPart {
  const name = `audio from ${source}`;
  const bytes = bytesOfDataUrl(dataUrl);
  const { part, ruling } = bytes ? prepareAudio(bytes, name, model) : omitAudio(name, NOT_INLINE);
  if (ruling) report.decide(ruling);
  return part;
}
