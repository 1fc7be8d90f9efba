import { readFileSync } from "node:fs";
import { sandboxTest } from "../support/fixtures.ts";
import { processesWith, TIRO, World } from "../support/world.mjs";

/** A test with a second scratch machine, `far`, that has a home and a project of its own. */
export const test = sandboxTest.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  far: async ({}, use) => {
    const far = new World();
    await use(far);
    far.close();
  },
});

export const SERVER = `'${process.execPath}' '${TIRO}' exec-server`;
export const ON_BOX = { environments: ["box"] };
export const ON_BOTH = { environments: ["box", "local"] };
export const ESCALATED = { sandbox_permissions: "require_escalated" };

export function environmentTable(command, cwd, name = "box") {
  return `[environments.${name}]\ncommand = ${JSON.stringify(command)}\ncwd = ${JSON.stringify(cwd)}\n`;
}

/** Reaches `far` over plain stdio, and passes on every variable that it is given. `before` is shell text. */
export function box(far, before = "") {
  const script = `export HOME='${far.home}'; echo $$ > "$HOME/pid"\n${before}\nexec ${SERVER}`;
  return environmentTable(["sh", "-c", script], far.cwd);
}

export const serverPid = (far) => Number(far.read("~/pid"));

export function isAlive(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A command that never ends, and whether it is running. */
export function sleeper() {
  const seconds = `9${String(Math.random()).slice(2, 10)}`;
  return { cmd: `sleep ${seconds}`, isRunning: () => processesWith(`sleep\0${seconds}`).length > 0 };
}

export const promptOf = (request) =>
  request.body.input.flatMap(({ content = [] }) => content.map(({ text }) => text)).join("\n");
