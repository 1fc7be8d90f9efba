import fc from "fast-check";
import { expect, test } from "vitest";
import * as anthropic from "../../src/model/anthropic/wire.ts";
import { PLAIN_TRAITS } from "../../src/model/catalog/catalog.ts";
import * as chat from "../../src/model/chat/wire.ts";
import * as responses from "../../src/model/responses/wire.ts";
import { outputFor, textMessage } from "../../src/protocol/history.ts";
import { say, shell } from "../support/scripted-model.mjs";
import { requestWith } from "./support.ts";

const command = shell("ls");
const ENTRIES = [
  textMessage("user", "世界"),
  textMessage("developer", "note"),
  say("Hi"),
  say(""),
  { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: "hm" }] },
  { type: "opaque", item: { type: "compaction" } },
  command,
  outputFor(command, "ok"),
];

test.each([
  ["responses", responses],
  ["chat", chat],
  ["anthropic", anthropic],
])("a %s body never depends on the requests before or after it", (wireApi, { createWire }) => {
  const provider = { id: "p", baseUrl: "", wireApi };
  const newWire = () => createWire({ ...PLAIN_TRAITS, slug: "m", contextWindow: 8000, provider });
  const edit = fc.record({ drop: fc.nat(3), add: fc.array(fc.constantFrom(...ENTRIES), { maxLength: 5 }) });
  const isIndependent = fc.property(
    fc.array(edit),
    fc.constantFrom("", "Be brief."),
    (edits, instructions) => {
      const wire = newWire();
      let history = [];
      const steps = edits.map(({ drop, add }) => {
        history = [...history.slice(0, Math.max(0, history.length - drop)), ...add];
        const request = requestWith({ history, instructions });
        return { request, body: wire.encode(request) };
      });
      for (const { request, body } of steps) {
        const text = Buffer.concat(body).toString();
        expect(text).toBe(Buffer.concat(newWire().encode(request)).toString());
        expect(JSON.parse(text).model).toBe("m");
      }
    },
  );
  fc.assert(isIndependent, { seed: 1, numRuns: 200 });
});
