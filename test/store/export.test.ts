import { expect } from "vitest";
import { engineOf, openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { patch, refuse, say } from "../support/scripted-model.mjs";
import { said, storeThread } from "./rollouts.mjs";

async function exported(w, idOrName) {
  return (await engineOf(w).request("exportThread", { query: { type: "named", idOrName } })).markdown;
}

test("an export has each turn's messages and edits, and how it ended", async ({ w }) => {
  const script = [patch("*** Add File: a", "+x"), say("Added."), refuse(400, { message: "no *way*" })];
  await w.model(script, { top: 'sandbox_mode = "danger-full-access"' });
  const client = await openClient(w);
  await client.run("one");
  await client.run("two");
  expect((await exported(w, client.thread.info.id)).split("\n\n").slice(2)).toEqual([
    ...["## User", "one", "## Assistant", `Add \`${w.path("a")}\`:`, "```\nx\n```", "Added."],
    ...["## User", "two", expect.stringMatching(/^\*The turn failed:\* .*no \\\*way\\\*/)],
  ]);
});

test.for([
  ["```\nx\n  ```", ""],
  [" ```\nx\n```", ""],
  ["- ```js\n  x\n  ```", ""],
  ["````\n```\n````", ""],
  ["a\n\n    ```", ""],
  ["```\n    ```", "\n```"],
  ["```md\n- ```", "\n```"],
  ["~~~\n```", "\n~~~"],
  ["1. Run:\n   ```sh\n   ls", "\n   ```"],
])("the code block of %j ends with its message", async ([text, added], { w }) => {
  const { id } = storeThread(w, 1, {
    body: said("user", "one") + said("assistant", text) + said("user", "two"),
  });
  expect(await exported(w, id)).toContain(`## Assistant\n\n${text}${added}\n\n## User`);
});
