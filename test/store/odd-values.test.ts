import { expect } from "vitest";
import { replay } from "../../src/store/replay.ts";
import { readRollout } from "../../src/store/rollout-reader.ts";
import { test } from "../support/fixtures.ts";

const META = '{"type":"session_meta","payload":{"id":"01900000-0000-7000-8000-000000000001","cwd":"/"}}';
const NO_TEXT = '{"toString":null}';

test.for([
  ["nesting without end", `{"type":"event_msg","payload":{"a":${"[".repeat(20_000)}${"]".repeat(20_000)}}}`],
  ["an object for a time", `{"timestamp":${NO_TEXT},"type":"event_msg","payload":{}}`],
  ["an object for an ordinal", `{"ordinal":${NO_TEXT},"type":"event_msg","payload":{}}`],
])("a line with %s is skipped as damaged", ([, line], { w }) => {
  const { lines, warnings } = readRollout(w.write("rollout.jsonl", `${META}\n${line}\n`));
  expect([lines.length, warnings]).toEqual([0, [expect.stringContaining("(line 2)")]]);
});

test("a feature's state whose key is no text is passed over", () => {
  const line = { type: "tiro_state", payload: { key: JSON.parse(NO_TEXT), value: 1 } };
  expect(replay([line]).featureState.size).toBe(0);
});
