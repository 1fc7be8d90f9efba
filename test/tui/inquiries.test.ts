// The dialogs of an inquiry, drawn as text and given keys in this process.
import { stripVTControlCharacters as plain } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { Asker } from "../../src/frontends/tui/asker.ts";
import { Keymap } from "../../src/frontends/tui/keys/keymap.ts";
import { KeyReader } from "../../src/frontends/tui/terminal/keys.ts";
import { KEYS } from "./terminal.mjs";

const QUESTIONS = {
  type: "questions",
  questions: [
    {
      id: "db",
      header: "Store",
      question: "Which one?",
      options: [{ label: "SQLite", description: "One file" }],
    },
    { id: "name", header: "Name", question: "Called what?", options: [{ label: "app", description: "" }] },
  ],
};

function ask(inquiry, mode = "default") {
  const answers = [];
  let dialog;
  const ui = {
    lastKeyAt: -1,
    keymap: new Keymap(),
    refresh() {},
    open: (make, { signal }) =>
      new Promise((resolve) => {
        signal.addEventListener("abort", () => resolve(undefined));
        dialog = make(resolve);
      }),
  };
  const thread = { info: { mode }, submit: ({ answer }) => answers.push(answer) };
  const asker = new Asker(ui, thread, { add() {} }, () => {});
  asker.follow({ type: "inquiryRequested", requestId: "1", inquiry });
  const reader = new KeyReader({
    key: (key) => dialog.key(ui.keymap.single(key, dialog.contexts ?? ["editor"])),
  });
  const patience = { timeout: 30_000, interval: 1 };
  return {
    ui,
    asker,
    answers,
    answer: () => vi.waitUntil(() => answers[0], patience),
    /** Waits for `text` in the dialog, and types `keys`. */
    async on(text, keys = "") {
      await vi.waitFor(() => expect(plain(dialog.render(80, 24, true).join("\n"))).toContain(text), patience);
      reader.read(keys);
    },
  };
}

test("a question is answered by a choice or in the user's own words", async () => {
  const { on, answer } = ask(QUESTIONS);
  await on("Store  1 of 2\n\n  Which one?\n\n› 1 SQLite          One file", KEYS.enter);
  await on("Called what?", "2");
  await on("enter confirm", "shop\r");
  expect(await answer()).toEqual({ type: "questions", answers: { db: ["SQLite"], name: ["shop"] } });
});

test("a choice takes a note, Left goes back a question, and Ctrl+] leaves one out", async () => {
  const { on, answer } = ask(QUESTIONS);
  await on("Which one?", KEYS.enter);
  await on("← back", "\x1b[D");
  await on("Which one?", KEYS.tab);
  await on("A note on SQLite", "in memory\r");
  await on("Called what?", "\x1d");
  expect(await answer()).toEqual({ type: "questions", answers: { db: ["SQLite", "user_note: in memory"] } });
});

test("the model is told that nobody answered, unless a key came or it is planning", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const [silent, present, planning] = [ask(QUESTIONS), ask(QUESTIONS), ask(QUESTIONS, "plan")];
  await vi.dynamicImportSettled();
  expect(silent.asker.countdown).toBeUndefined();
  await vi.advanceTimersByTimeAsync(90_000);
  expect(silent.asker.countdown).toBe(30);
  present.ui.lastKeyAt = performance.now();
  await vi.advanceTimersByTimeAsync(30_000);
  expect(silent.answers).toEqual([{ type: "refused", message: expect.stringContaining("Nobody answered") }]);
  expect([...present.answers, ...planning.answers]).toEqual([]);
});

test("a server's form is filled in field by field, and checked", async () => {
  const properties = {
    port: { type: "integer", title: "Port", maximum: 99 },
    note: { type: "string" },
    tls: { type: "boolean", default: false },
    tags: { type: "array", items: { enum: ["a", "b"] } },
  };
  const { on, answer } = ask({
    type: "elicitation",
    server: "db",
    message: "Connect",
    schema: { properties, required: ["port"] },
  });
  await on("The server db asks", "y");
  await on("Port", "800\r");
  await on("The most is 99.", `${KEYS.backspace}\r`);
  await on("note  optional", KEYS.enter);
  await on("› 2 No", KEYS.enter);
  await on("[ ] b", "2");
  await on("[x] b", "3");
  expect(await answer()).toEqual({
    type: "elicitation",
    action: "accept",
    content: { port: 80, tls: false, tags: ["b"] },
  });
});

test("a list in a form starts with its defaults ticked", async () => {
  const properties = { tags: { type: "array", items: { enum: ["a", "b"] }, default: ["b", "other"] } };
  const { on, answer } = ask({ type: "elicitation", server: "db", message: "Tag", schema: { properties } });
  await on("The server db asks", "y");
  await on("[x] b", "3");
  expect(await answer()).toMatchObject({ content: { tags: ["b"] } });
});

test("a server's address is shown in full, and can be declined", async () => {
  const { on, answer } = ask({
    type: "elicitation",
    server: "db",
    message: "Sign in",
    url: "https://example.test/a?b",
  });
  await on("https://example.test/a?b", "n");
  expect(await answer()).toEqual({ type: "elicitation", action: "decline" });
});
