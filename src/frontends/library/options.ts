// Checks what the host program passes, which may be plain JavaScript.
import { resolve } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { InputOp } from "../../protocol/events.ts";
import type { UserInput } from "../../protocol/items.ts";
import { checked, JsonObjectSchema } from "../common/check.ts";
import type * as api from "./api.ts";

const text = v.optional(v.string());

// Strict, because a misspelt `sandbox` must not quietly give a wider one.
const ThreadOptionsSchema = v.strictObject({
  cwd: text,
  model: text,
  sandbox: v.optional(v.picklist(["read-only", "workspace-write", "danger-full-access"])),
  approvalPolicy: v.optional(v.picklist(["untrusted", "on-request", "never"])),
  profile: text,
  config: v.optional(JsonObjectSchema),
  instructions: text,
  ephemeral: v.optional(v.boolean()),
  tools: v.optional(
    v.array(
      v.object({
        name: v.string(),
        description: v.string(),
        inputSchema: JsonObjectSchema,
        run: v.function(),
      }),
    ),
  ),
  onApproval: v.optional(v.function()),
  onQuestion: v.optional(v.function()),
});

const TurnOptionsSchema = v.strictObject({
  signal: v.optional(v.instance(AbortSignal)),
  outputSchema: v.optional(JsonObjectSchema),
});

const InputSchema = v.array(
  v.union(
    [v.string(), v.object({ image: v.string() }), v.object({ audio: v.string() })],
    "text or { image } or { audio }",
  ),
);

export function checkThreadOptions(options: api.ThreadOptions): void {
  checked("The thread's options", ThreadOptionsSchema, options);
}

export function inputOp(input: api.Input, options: api.TurnOptions): InputOp {
  const { outputSchema } = checked("The turn's options", TurnOptionsSchema, options);
  const parts = checked("The input", InputSchema, Array.isArray(input) ? input : [input]);
  if (parts.every((part) => typeof part === "string" && part.trim() === ""))
    throw new TiroError("The input is empty. Pass the task as text.");
  return { type: "input", input: parts.map(userInput), outputSchema };
}

function userInput(part: string | { image: string } | { audio: string }): UserInput {
  if (typeof part === "string") return { type: "text", text: part };
  if ("audio" in part) {
    if (part.audio.startsWith("data:")) return { type: "audio", url: part.audio };
    return { type: "localAudio", path: resolve(part.audio) };
  }
  if (part.image.startsWith("data:")) return { type: "image", url: part.image };
  return { type: "localImage", path: resolve(part.image) };
}
