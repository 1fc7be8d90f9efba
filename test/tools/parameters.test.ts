import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { call, say } from "../support/scripted-model.mjs";

const parametersOf = ({ body }) =>
  Object.keys(body.tools.find(({ name }) => name === "exec_command").parameters.properties);

test("exec_command takes command and cwd for cmd and workdir", async ({ w }) => {
  w.write("inner/file", "");
  const script = [call("exec_command", { command: "pwd", cwd: "inner" }), say("ok")];
  const run = await w.turn(script, { sandbox: "danger-full-access" });
  expect(run.last.output).toContain(`Output:\n${w.path("inner")}\n`);
});

test("a model that was not trained on exec_command is shown only the parameters that can help it", async ({
  w,
}) => {
  const plain = await w.turn([say("ok")], { slug: "small" });
  expect(parametersOf(plain.last)).toEqual(["cmd", "workdir", "tty", "yield_time_ms"]);
  const reviewed = await w.turn([say("ok")], { slug: "small", args: ["--approve-for-me"] });
  expect(parametersOf(reviewed.last)).toContain("sandbox_permissions");
  const trained = await w.turn([say("ok")]);
  expect(parametersOf(trained.last)).toEqual(expect.arrayContaining(["login", "sandbox_permissions"]));
});
