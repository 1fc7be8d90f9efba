import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { expect } from "vitest";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";

async function withCatalog(w, status, body) {
  const asked = [];
  const answer = { status, body };
  const server = createServer((request, response) => {
    asked.push([request.url, request.headers.authorization]);
    response.writeHead(answer.status, { connection: "close" }).end(answer.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  w.defer(() => server.close());
  const provider = `model_catalog_url = "http://127.0.0.1:${server.address().port}/our/models?team=a"`;
  const { requests } = await w.model([], { provider });
  const client = await openClient(w);
  expect(await client.run("go")).toEqual({ status: "completed" });
  const warnings = client.seen.flatMap(({ type, message }) => (type === "warning" ? message : []));
  return { asked, answer, requests, client, warnings: warnings.filter((text) => text.includes("catalog")) };
}

test("a provider's catalog is fetched with its key, and describes its models", async ({ w }) => {
  const models = [
    { slug: "gpt-5.5", context_window: 54_321, base_instructions: "OUR-RULES" },
    { slug: "ours" },
  ];
  const { asked, requests, client, warnings } = await withCatalog(w, 200, JSON.stringify({ models }));
  expect(asked).toEqual([["/our/models?team=a&client_version=0.177.3", `Bearer ${w.env.MOCK_KEY}`]]);
  expect([client.thread.info.contextWindow, warnings]).toEqual([54_321, []]);
  expect(requests[0].text).toContain("OUR-RULES");
  const listing = await client.engine.request("listModels", { config: { cwd: w.cwd } });
  expect(listing.models.map(({ model }) => model)).toEqual(["gpt-5.5", "ours"]);
});

test.for([
  ["is refused", 401, '{"error":{"message":"bad key sk-test-key-0123456789"}}', /401/],
  ["is no catalog", 200, '{"models":[{"slug":1}]}', /models\.0\.slug/],
  ["is no JSON", 200, "<html>", /the top level/],
])("one that %s draws a warning, and the built-in one serves", async ([, status, body, why], { w }) => {
  const { client, warnings } = await withCatalog(w, status, body);
  expect(warnings).toEqual([expect.stringMatching(why)]);
  expect(warnings[0]).not.toContain(w.env.MOCK_KEY);
  expect(client.thread.info.contextWindow).toBe(272_000);
});

test("it is kept for five minutes for each key, and after that while its server is down", async ({ w }) => {
  const catalog = { models: [{ slug: "gpt-5.5", context_window: 54_321 }] };
  const { asked, answer } = await withCatalog(w, 200, JSON.stringify(catalog));
  const windowNow = async () => (await openClient(w)).thread.info.contextWindow;
  expect([await windowNow(), asked.length]).toEqual([54_321, 1]);

  const [file] = readdirSync(w.path("~/.tiro/cache/catalogs"));
  w.write(`~/.tiro/cache/catalogs/${file}`, JSON.stringify({ version: 1, fetchedAt: 0, catalog }));
  answer.status = 503;
  const client = await openClient(w);
  expect((await client.next("warning")).message).toContain("its last copy serves");
  expect([client.thread.info.contextWindow, asked.length]).toEqual([54_321, 2]);

  w.env.MOCK_KEY = "sk-of-another-account";
  expect(await windowNow()).toBe(272_000);
});
