import { expect } from "vitest";
import { PLAIN } from "../model/support.ts";
import { PNG, test } from "../support/fixtures.ts";
import { call } from "../support/scripted-model.mjs";
import { wiredTurn } from "../support/wired-thread.ts";

test.for([
  ["view_image", "imageView", PNG, {}],
  ["read_file", "fileRead", "text", { slug: PLAIN.slug }],
])("%s shows an item for a file that it has read", async ([tool, type, content, options], { w }) => {
  const path = w.write("file", content);
  const { events } = await wiredTurn(
    w,
    [call(tool, { path: "file" }), call(tool, { path: "none" })],
    options,
  );
  expect(events.filter(({ item }) => item?.type === type)).toMatchObject([
    { type: "itemStarted", item: { path } },
    { type: "itemCompleted", item: { path } },
  ]);
});

test("features.view_image = false removes the tool", async ({ w }) => {
  const { requests } = await wiredTurn(w, [], { top: "features.view_image = false" });
  expect(requests[0].body.tools.map(({ name }) => name)).not.toContain("view_image");
});
