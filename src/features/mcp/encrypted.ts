// Blocks of a result that only OpenAI's servers can read.
import * as v from "valibot";
import { BYTES_PER_TOKEN } from "../../base/text.ts";
import type { ContentPart } from "../../protocol/history.ts";
import type { ToolContext } from "../../tools/tool.ts";

/** They cannot be cut, and are longer than what they hide. So they may be this many times a result's limit. */
const ALLOWANCE = 2;
const PLACEHOLDER = "[encrypted content, which this model cannot read]";

const Encrypted = v.object({
  type: v.literal("text"),
  text: v.string(),
  _meta: v.object({ "codex/encryptedContent": v.literal(true) }),
});

export function isEncrypted(block: unknown): block is v.InferOutput<typeof Encrypted> {
  return v.is(Encrypted, block);
}

/** `standIn` reaches only a model that does not get the blocks, whenever that turns out. */
export function encryptedParts(
  content: readonly unknown[],
  standIn: string,
  subject: string,
  context: ToolContext,
): ContentPart[] {
  const texts = content.filter(isEncrypted).map(({ text }) => text);
  const limit = context.model.toolOutputTokenLimit * BYTES_PER_TOKEN * ALLOWANCE;
  const length = texts.reduce((sum, text) => sum + text.length + PLACEHOLDER.length, 0);
  const withStandIn = (note: string): string => (standIn ? `${note}\n${standIn}` : note);
  if (length <= limit)
    return texts.map((encrypted, index) => ({
      type: "input_text",
      text: index === texts.length - 1 ? withStandIn(PLACEHOLDER) : PLACEHOLDER,
      encrypted,
    }));

  const reason = `its encrypted content is over ${limit} characters, and is left out`;
  context.report.decide({ kind: "output", by: "code", outcome: "cut", subject, reason });
  return [{ type: "input_text", text: withStandIn(`[${reason}]`) }];
}
