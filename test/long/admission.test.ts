import { expect } from "vitest";
import { openClient, resuming } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";
import { processesWith, until } from "../support/world.mjs";
import { expectExtends } from "./support.ts";

const COMPLETED = { status: "completed" };
const mail = (text, wakes) => ({ type: "mail", mail: { role: "user", text, wakes } });
const waitingFor = (name) => `until [ -e ${name} ]; do sleep 0.02; done; echo "got ${name}"`;

test("the user's command is a turn of its own: unsandboxed, with no request, and told at the next", async ({
  w,
}) => {
  const { requests } = await w.model([], { top: 'sandbox_mode = "read-only"' });
  const client = await openClient(w);
  const command = "touch ~/mine; echo '</user_shell_command>'; exit 3";
  expect(await client.run({ type: "shell", command })).toEqual(COMPLETED);
  expect([w.exists("~/mine"), requests.length]).toEqual([true, 0]);
  expect(client.seen.findLast(({ item }) => item).item).toMatchObject({ source: "userShell", exitCode: 3 });
  await client.run("and?");
  expect(requests[0].said("user")).toMatch(
    /<environment_context>[\s\S]*<user_shell_command>\n<command>\ntouch.*\n<\/command>\n<result>\nExit code: 3\nDuration: .*\nOutput:\n<\\\/user_shell_command>\n[\s\S]*and\?$/,
  );
});

test("in a running turn it joins that turn, and the model sees it at its next step", async ({ w }) => {
  let client;
  const first = async () => {
    client.thread.submit({ type: "shell", command: "echo mine-$((6*7))" });
    await until(() => client.seen.some(({ item }) => item?.exitCode === 0));
    return call("update_plan", { plan: [] });
  };
  const { requests } = await w.model([first]);
  client = await openClient(w);
  await client.run("go");
  expect(client.seen.filter(({ type }) => type === "turnStarted")).toHaveLength(1);
  expect(requests[1].body.input.at(-1).content[0].text).toContain("mine-42");
});

test("input during the user's command is answered, and an interrupt ends the command", async ({ w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  client.thread.submit({ type: "shell", command: waitingFor(w.path("never")) });
  await until(() => processesWith(w.path("never")).length > 0);
  client.send("meanwhile");
  await until(() => requests.length === 1);
  expect(await client.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  expect(processesWith(w.path("never"))).toEqual([]);
  expect((await client.run({ type: "shell", command: " " })).message).toBe("The command is empty.");
});

test("mail that wakes starts a turn, but not in plan mode, where it goes before the next input", async ({
  w,
}) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  expect(await client.run(mail("wake-up", true))).toEqual(COMPLETED);
  await client.thread.request("configure", { mode: { name: "plan" } });
  client.thread.submit(mail("held", true));
  await client.run("my-input");
  expect(requests).toHaveLength(2);
  expect(requests[1].said("user")).toMatch(/wake-up\nheld\nmy-input$/);
});

test("mail that wakes keeps a turn going, and other mail does not", async ({ w }) => {
  let client;
  const posting = (op) => async () => {
    client.thread.submit(op);
    await client.thread.request("listProcesses", {});
    return say("ok");
  };
  const { requests } = await w.model([posting(mail("urgent", true)), posting(mail("quiet"))]);
  client = await openClient(w);
  await client.run("go");
  expect(requests).toHaveLength(2);
  await client.run("next");
  expect(requests[2].said("user")).toMatch(/go\nurgent\nquiet\nnext$/);
});

test("during a drain a running turn can be steered, and no new one starts", async ({ w }) => {
  const { requests } = await w.model([() => {}]);
  const client = await openClient(w);
  client.send("go");
  await until(() => requests.length === 1);
  client.engine.drain();
  expect(await client.run("steer")).toEqual(COMPLETED);
  for (const op of ["new", { type: "compact" }, { type: "shell", command: "true" }])
    expect(await client.run(op)).toMatchObject({ code: "draining" });
});

test("a rewind drops turns from the conversation, keeps them in a branch, and holds after a resume", async ({
  w,
}) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  for (const op of ["one", "two", { type: "compact" }, "three"]) await client.run(op);
  const beforeTurnId = client.seen.filter(({ type }) => type === "turnStarted")[1].turnId;
  const { branchThreadId } = await client.thread.request("rewind", {
    beforeTurnId,
    conversation: true,
    files: false,
  });
  await client.run("other");
  expectExtends(requests.at(-1), requests[0]);
  await client.close();

  await (await openClient(w, {}, resuming(client.thread.info.id))).run("later");
  expect(requests.at(-1).said("user")).toMatch(/>\none\nother\nlater$/);
  await (await openClient(w, {}, resuming(branchThreadId))).run("back");
  expect(requests.at(-1).said("user")).toMatch(/one\ntwo\n[\s\S]*three\nback$/);
});

test("a fork can stop before a turn", async ({ w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  for (const prompt of ["one", "two"]) await client.run(prompt);
  const beforeTurnId = client.seen.findLast(({ type }) => type === "turnStarted").turnId;
  const start = { type: "fork", query: { type: "named", idOrName: client.thread.info.id }, beforeTurnId };
  await (await openClient(w, {}, { start })).run("other");
  expect(requests.at(-1).said("user")).toMatch(/>\none\nother$/);
});
