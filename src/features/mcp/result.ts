// What the model, a cell and the front end get of a result.
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { tokensOfText } from "../../context/tokens.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { McpToolResult } from "../../protocol/extensions/mcp.ts";
import type { ContentPart } from "../../protocol/history.ts";
import type { McpToolCallItem } from "../../protocol/items.ts";
import type { SavedOutput } from "../../store/saved-output.ts";
import { audioOutput } from "../../tools/audio-output.ts";
import { imageOutput } from "../../tools/image-output.ts";
import { excerptOf } from "../../tools/shell/command-output.ts";
import type { ToolContext, ToolResult } from "../../tools/tool.ts";
import { encryptedParts, isEncrypted } from "./encrypted.ts";
import { digest } from "./names.ts";

/** A megabyte, as for a command's item. */
const ITEM_TOKENS = 262_144;
const MOST_MEDIA = 20;

const Binary = v.object({ uri: v.string(), mimeType: v.optional(v.string(), "binary"), blob: v.string() });
const Block = v.variant("type", [
  v.object({ type: v.literal("text"), text: v.string() }),
  v.object({ type: v.picklist(["image", "audio"]), mimeType: v.string(), data: v.string() }),
  v.object({
    type: v.literal("resource"),
    resource: v.union([v.object({ uri: v.string(), text: v.string() }), Binary]),
  }),
]);

interface Medium {
  readonly type: "image" | "audio";
  readonly url: string;
}

type Piece = string | Medium;

interface Showing {
  readonly context: ToolContext;
  readonly saved: SavedOutput;
  readonly subject: string;
  readonly durationMs: number;
  /** The user's limit for this tool. */
  readonly tokenLimit: number | undefined;
}

export async function showResult(result: McpToolResult, showing: Showing): Promise<ToolResult> {
  const { context, subject, durationMs } = showing;
  const pieces = piecesOf(result);
  const texts = pieces.filter((piece) => typeof piece === "string");
  const text = [...(result.isError ? ["The tool reported an error."] : []), ...texts].join("\n");
  // A cell gets all of it, and looks at `isError` itself.
  if (context.isNested) return { output: text, value: result };

  const media = pieces.filter((piece) => typeof piece !== "string");
  const shown = `Wall time: ${(durationMs / 1000).toFixed(4)} seconds\nOutput:\n${await cut(text, limitOf(showing), showing)}`;
  const encrypted = encryptedParts(
    result.content,
    await standInFor(result, shown, showing),
    subject,
    context,
  );
  const parts = [...encrypted, ...(await mediaParts(media, subject, context))];
  return {
    output: parts.length > 0 ? [{ type: "input_text", text: shown }, ...parts] : shown,
    fingerprint:
      encrypted.length > 0
        ? null
        : [text, ...media.map(({ url }) => `${url.length} ${digest(url.slice(-1000))}`)].join(),
    ...(showing.tokenLimit && { tokenLimit: limitOf(showing) }),
    ...(result.isError && { isError: true }),
  };
}

export function resultForItem({
  content,
  structuredContent = null,
  _meta,
}: McpToolResult): McpToolCallItem["result"] {
  const whole = JSON.stringify({ content, structuredContent });
  const text = truncateMiddle(whole, ITEM_TOKENS);
  if (text !== whole) return { content: [{ type: "text", text }], structuredContent: null };
  const hasRoom = _meta !== undefined && tokensOfText(whole + JSON.stringify(_meta)) <= ITEM_TOKENS;
  return { content, structuredContent, ...(hasRoom && { _meta }) };
}

function piecesOf({ content, structuredContent }: McpToolResult): Piece[] {
  const pieces = content.filter((block) => !isEncrypted(block)).map(pieceOf);
  if (structuredContent === undefined || structuredContent === null || content.some(isEncrypted))
    return pieces;
  const others = pieces.filter((piece) => typeof piece !== "string" || !repeats(piece, structuredContent));
  return [JSON.stringify(structuredContent), ...others];
}

/** Beside encrypted blocks, the structured content is only for a model that cannot read them. */
async function standInFor(
  { content, structuredContent }: McpToolResult,
  shown: string,
  showing: Showing,
): Promise<string> {
  if (structuredContent === undefined || structuredContent === null || !content.some(isEncrypted)) return "";
  const pieces = content.filter((block) => !isEncrypted(block)).map(pieceOf);
  if (pieces.some((piece) => typeof piece === "string" && repeats(piece, structuredContent))) return "";
  // Were the whole over its limit, the history's own cut could take an encrypted part with it.
  const room = Math.max(limitOf(showing) - tokensOfText(shown), 0);
  return cut(JSON.stringify(structuredContent), room, showing);
}

function pieceOf(given: unknown): Piece {
  const parsed = v.safeParse(Block, given);
  if (!parsed.success) return JSON.stringify(given);
  const block = parsed.output;
  if (block.type === "text") return block.text;
  if (block.type !== "resource")
    return { type: block.type, url: `data:${block.mimeType};base64,${block.data}` };

  const { resource } = block;
  if (!("blob" in resource)) return `${resource.uri}:\n${resource.text}`;
  const { uri, mimeType, blob } = resource;
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return { type, url: `data:${mimeType};base64,${blob}` };
  const bytes = Buffer.from(blob, "base64");
  return type === "text" ? `${uri}:\n${bytes}` : `[${uri} omitted: ${bytes.length} bytes of ${mimeType}]`;
}

/** Servers send the same value as text too, for older clients. Some wrap it in an object with one key. */
function repeats(text: string, structured: unknown): boolean {
  const inner = typeof structured === "object" && structured !== null ? Object.values(structured) : [];
  const forms = inner.length === 1 ? [structured, ...inner] : [structured];
  if (forms.includes(text)) return true;
  try {
    const value: unknown = JSON.parse(text);
    return forms.some((form) => isDeepStrictEqual(form, value));
  } catch {
    return false;
  }
}

/** A result that filled the window would only be compacted away. */
function limitOf({ tokenLimit, context: { model } }: Showing): number {
  return tokenLimit ? Math.min(tokenLimit, Math.floor(model.contextWindow / 2)) : model.toolOutputTokenLimit;
}

async function cut(text: string, limit: number, { context, saved, subject }: Showing): Promise<string> {
  const excerpt = await excerptOf(text, limit, saved);
  if (excerpt.wasCut)
    context.report.decide({
      kind: "output",
      by: "code",
      outcome: "cut",
      subject,
      reason: `the result is over ${limit} tokens`,
    });
  return excerpt.text;
}

async function mediaParts(
  media: readonly Medium[],
  subject: string,
  context: ToolContext,
): Promise<ContentPart[]> {
  const { report } = context;
  const parts: ContentPart[] = [];
  for (const { type, url } of media.slice(0, MOST_MEDIA))
    parts.push(
      type === "image" ? await imageOutput(url, subject, report) : audioOutput(url, subject, context),
    );
  if (media.length <= MOST_MEDIA) return parts;
  const what = media.some(({ type }) => type === "audio") ? "images and clips" : "images";
  const reason = `only the first ${MOST_MEDIA} of ${media.length} ${what} are shown`;
  report.decide({ kind: "output", by: "code", outcome: "cut", subject, reason });
  return [...parts, { type: "input_text", text: `[${reason}]` }];
}
