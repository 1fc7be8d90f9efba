import { expect, test } from "vitest";
import { shortenSchema } from "../../src/features/mcp/shorten-schema.ts";
import { plainServer } from "./servers.mjs";
import { newWorld, openThread, PLAIN_MODEL } from "./support.ts";

const objectOf = (properties, more = {}) => ({ type: "object", properties, ...more });
const LONG = "x".repeat(500);

test("remarks go first, then definitions, then depth, and every parameter keeps its name", () => {
  const definitions = { $defs: { kind: { enum: [LONG] } } };
  const deep = objectOf({ inner: { enum: [LONG] } });
  const whole = objectOf(
    { description: { type: "string", description: LONG }, kind: { $ref: "#/$defs/kind" }, deep },
    definitions,
  );
  const description = { type: "string" };
  expect(shortenSchema(whole, 2000)).toBe(whole);
  expect([1400, 900, 400, 1].map((bytes) => shortenSchema(whole, bytes))).toEqual([
    objectOf({ description, kind: { $ref: "#/$defs/kind" }, deep }, definitions),
    objectOf({ description, kind: {}, deep }),
    objectOf({ description, kind: {}, deep: objectOf({ inner: {} }) }),
    objectOf({ description, kind: {}, deep: { type: "object" } }),
  ]);
});

test("a server's limit shortens what the model sees, and that is recorded", async () => {
  const tools = [{ name: "big", inputSchema: objectOf({ text: { type: "string", description: LONG } }) }];
  const tables = plainServer("demo", { tools }, "required = true\ntool_input_schema_max_bytes = 100");
  const thread = await openThread(newWorld(), [], {
    tables,
    slug: PLAIN_MODEL,
    top: "model_context_window = 99000",
  });
  await thread.run("go");
  const declared = thread.requests[0].body.tools.find(({ name }) => name === "mcp__demo__big");
  expect([declared.parameters, thread.decisions("mcpServer")]).toEqual([
    objectOf({ text: { type: "string" } }),
    ["cut by code"],
  ]);
});
