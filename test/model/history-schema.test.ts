import fc from "fast-check";
import { expect, test } from "vitest";
import { parseHistoryEntry } from "../../src/protocol/history-schema.ts";

const metadata = { internal_chat_message_metadata_passthrough: { turn_id: "t" } };

test.each([
  [
    { type: "message", id: null, role: "system", content: "rules", status: "completed", ...metadata },
    { type: "message", role: "developer", content: [{ type: "input_text", text: "rules" }] },
  ],
  [
    {
      type: "message",
      role: "assistant",
      content: [{ type: "refusal", refusal: "No." }],
      phase: "final_answer",
    },
    {
      type: "message",
      role: "assistant",
      content: [{ type: "output_text", text: "No." }],
      phase: "final_answer",
    },
  ],
  [
    { type: "message", role: "user", content: [{ type: "input_audio", file_id: "file_1" }] },
    {
      type: "message",
      role: "user",
      content: [{ type: "input_text", text: "[input_audio content omitted]" }],
    },
  ],
  [
    {
      type: "reasoning",
      id: "rs_1",
      summary: [],
      content: null,
      encrypted_content: "e",
      chat_field: "reasoning",
    },
    { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "e", chat_field: "reasoning" },
  ],
  [
    { type: "function_call_output", id: "fco_1", call_id: "c", output: "ok", ...metadata },
    { type: "function_call_output", call_id: "c", output: "ok" },
  ],
  [
    { type: "function_call_output", name: "note", output: "ok", ...metadata },
    { type: "opaque", item: { type: "function_call_output", name: "note", output: "ok" } },
  ],
  [
    { type: "compaction", encrypted_content: "e", ...metadata },
    { type: "opaque", item: { type: "compaction", encrypted_content: "e" } },
  ],
])("keeps only the known fields of %j", (item, entry) => {
  expect(parseHistoryEntry(item)).toStrictEqual(entry);
});

test.each([
  null,
  "message",
  {},
  { type: 1 },
  { type: "message", role: "tool", content: "x" },
  { type: "message", role: "user" },
  { type: "function_call", name: "f", arguments: "{}" },
  { type: "custom_tool_call_output", call_id: "c", output: 3 },
])("%j is malformed", (value) => {
  expect(parseHistoryEntry(value)).toBeUndefined();
});

test("an entry that is stored and parsed again has the same bytes", () => {
  const text = fc.string({ maxLength: 3 });
  const maybe = fc.option(text);
  const partType = fc.constantFrom(
    "input_text",
    "output_text",
    "text",
    "refusal",
    "input_image",
    "input_file",
  );
  const parts = fc.array(fc.record({ text, refusal: text, detail: maybe, image_url: text, type: partType }));
  const calls = ["function_call", "custom_tool_call", "function_call_output", "custom_tool_call_output"];
  const items = fc.record({
    extra: fc.jsonValue({ maxDepth: 1 }),
    phase: maybe,
    content: parts,
    output: fc.oneof(text, parts),
    summary: fc.option(parts),
    role: fc.constantFrom("system", "developer", "user", "assistant"),
    arguments: text,
    input: text,
    name: text,
    namespace: maybe,
    call_id: text,
    encrypted_content: maybe,
    id: maybe,
    type: fc.constantFrom("message", "reasoning", "web_search_call", ...calls),
  });
  const storesAlike = fc.property(items, (item) => {
    const entry = parseHistoryEntry(item);
    const stored = JSON.stringify(entry.type === "opaque" ? entry.item : entry);
    expect(JSON.stringify(parseHistoryEntry(JSON.parse(stored)))).toBe(JSON.stringify(entry));
  });
  fc.assert(storesAlike, { seed: 1, numRuns: 300 });
});
