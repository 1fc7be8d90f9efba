import fs from "node:fs";
import { createServer } from "node:net";
import { expect } from "vitest";
import { askEditor } from "../../src/frontends/tui/ide/ask-editor.ts";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";
import { openUi, seesAtRest } from "./support.ts";
import { ctrl } from "./terminal.mjs";

const selection = { start: { line: 1, character: 0 }, end: { line: 2, character: 4 } };
/** In the form that Codex takes, with more selected than a prompt may carry. */
const ideContext = {
  activeFile: {
    label: "a.js",
    path: "src/a.js",
    selection,
    activeSelectionContent: `const chosen ${"語".repeat(20_000)}`,
  },
  openTabs: [{ label: "b.js", path: "src/b.js" }],
};

function framed(message) {
  const bytes = Buffer.from(`size${JSON.stringify(message)}`);
  bytes.writeUInt32LE(bytes.length - 4);
  return bytes;
}

const withContext = ({ requestId }) =>
  Buffer.concat([
    framed({ type: "broadcast" }),
    framed({ type: "response", requestId, resultType: "success", result: { ideContext } }),
  ]);

async function startEditor(w, answer = withContext) {
  fs.mkdirSync(w.path("~/.codex/ipc"), { mode: 0o700 });
  const [path, asked] = [w.path("~/.codex/ipc/ipc.sock"), []];
  const server = createServer((socket) =>
    socket
      .on("error", () => {})
      .once("data", (bytes) => {
        asked.push(JSON.parse(bytes.subarray(4)));
        socket.end(answer(asked.at(-1)));
      }),
  );
  await new Promise((resolve) => server.listen(path, resolve));
  w.defer(() => server.close());
  return { path, asked };
}

test("/ide adds the editor's selection to a prompt, and a lost editor loses no prompt", async ({ w }) => {
  const { requests } = await w.model([say("Seen."), say("Blind."), say("Off.")]);
  const ui = await openUi(w, [], { rows: 50 });
  await ui.enter("/ide");
  await ui.sees("Cannot ask the editor", "─\n› /ide");
  const { path, asked } = await startEditor(w);
  ui.type(ctrl("u"));
  await ui.enter("/ide on");
  await ui.sees("Each prompt now tells", "editor on · ");
  await ui.enter("explain");
  await seesAtRest(ui, "Seen.");
  expect(requests[0].said("user")).toMatch(
    /src\/b.js\nIn view: src\/a.js\nSelected, lines 2 to 3:\nconst chosen/,
  );
  expect(asked[1]).toMatchObject({ method: "ide-context", params: { workspaceRoot: w.cwd } });

  fs.rmSync(path);
  await ui.enter("again");
  await seesAtRest(ui, "Blind.", "goes without it");
  await ui.enter("/ide");
  await ui.sees("no longer tell of your editor", /─\n {2}gpt-5.5/);
});

test.for([
  ["no window", ({ requestId }) => framed({ type: "response", requestId, resultType: "error" })],
  ["hung up", () => framed({ type: "response", requestId: "another" })],
  ["over 8 MiB", () => Buffer.from("\x7f\x7f\x7f\x7f")],
])("an editor's bad answer is told as: %s", async ([cause, answer], { w }) => {
  await expect(askEditor((await startEditor(w, answer)).path, w.cwd)).rejects.toThrow(cause);
});

test("a socket in a folder that others can write is not asked", async ({ w }) => {
  const { path, asked } = await startEditor(w);
  fs.chmodSync(w.path("~/.codex/ipc"), 0o777);
  await expect(askEditor(path, w.cwd)).rejects.toThrow("not yours alone");
  expect(asked).toEqual([]);
});
