// The result of `exec` and `wait`, in the layout that code-mode models were trained on.
import { estimateTokens } from "../../base/text.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { ModelInfo } from "../../model/model.ts";
import { type ContentPart, isMedia, textOf } from "../../protocol/history.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import type { ToolResult } from "../../tools/tool.ts";
import type { Observation } from "./cell.ts";

const MAX_MEDIA = 16;
const MAX_REMARK_TOKENS = 800;

export interface OutputSetup {
  readonly cellId: string;
  readonly seconds: number;
  readonly tokenLimit: number;
  readonly model: ModelInfo;
  readonly report: Reporter;
}

export async function cellOutput(
  {
    end,
    parts,
    notes,
    notices = [],
  }: Omit<Observation, "fingerprint"> & { readonly notices?: readonly string[] },
  setup: OutputSetup,
): Promise<ToolResult["output"]> {
  const status = end ? end.status : `running with cell ID ${setup.cellId}`;
  const header = `Script ${status}\nWall time ${setup.seconds.toFixed(1)} seconds\nOutput:\n`;
  // These stand outside the cell's limit, so that no amount of output can hide them.
  const remarks = [
    notices.join("\n"),
    notes.join("\n"),
    end?.status === "failed" ? `Script error:\n${end.error}` : "",
  ]
    .filter((remark) => remark !== "")
    .map((remark) => textPart(truncateMiddle(remark, MAX_REMARK_TOKENS)));
  const body: ContentPart[] = [];
  for (const part of withinMediaLimit(withinTokenLimit(parts, setup), setup)) {
    if (part.type === "input_image") body.push(...(await sendableImage(part.image_url, setup)));
    else body.push(part.type === "input_audio" ? await sendableAudio(part.audio_url, setup) : part);
  }
  body.push(...remarks);
  return body.length > 0 ? [textPart(header), ...body] : header;
}

function withinTokenLimit(parts: readonly ContentPart[], setup: OutputSetup): readonly ContentPart[] {
  const text = textOf(parts);
  const kept = truncateMiddle(text, setup.tokenLimit);
  if (kept === text) return parts;

  const tokens = estimateTokens(Buffer.byteLength(text));
  recordCut(`${tokens} tokens are over the limit of ${setup.tokenLimit}`, setup);
  const lines = text.replace(/\n$/, "").split("\n").length;
  const warning = `Warning: truncated output (original token count: ${tokens})\nTotal output lines: ${lines}`;
  return [textPart(`${warning}\n\n${kept}`), ...parts.filter(isMedia)];
}

function withinMediaLimit(parts: readonly ContentPart[], setup: OutputSetup): readonly ContentPart[] {
  const surplus = new Set<ContentPart>(parts.filter(isMedia).slice(MAX_MEDIA));
  if (surplus.size === 0) return parts;
  const reason = `a result holds at most ${MAX_MEDIA} images and clips`;
  recordCut(reason, setup);
  return [...parts.filter((part) => !surplus.has(part)), textPart(`[${surplus.size} omitted: ${reason}]`)];
}

/** A cell can make up any bytes, and a provider that refuses them would refuse the thread from then on. */
async function sendableImage(url: string, { cellId, report }: OutputSetup): Promise<ContentPart[]> {
  const { imagePart, prepareImage } = await import("../../context/images/prepare-image.ts");
  const bytes = Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
  const image = await prepareImage(bytes, `an image from cell ${cellId}`);
  if (image.ruling) report.decide(image.ruling);
  return [...(image.url ? [imagePart(image.url)] : []), ...(image.note ? [textPart(`[${image.note}]`)] : [])];
}

async function sendableAudio(url: string, setup: OutputSetup): Promise<ContentPart> {
  const { audioOutput } = await import("../../tools/audio-output.ts");
  return audioOutput(url, `cell ${setup.cellId}`, setup);
}

function recordCut(reason: string, { report, cellId }: OutputSetup): void {
  report.decide({ kind: "output", by: "code", outcome: "cut", subject: `cell ${cellId}`, reason });
}

function textPart(text: string): ContentPart {
  return { type: "input_text", text };
}
