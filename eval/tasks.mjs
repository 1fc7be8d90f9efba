// A task is a TOML file: a `prompt`, the `files` to repair, the `tests` that judge them, the `test` command,
// and a reference `fix` that the model never sees.
import fs from "node:fs";
import { basename } from "node:path";
import { parse } from "smol-toml";

const FOLDER = new URL("tasks/", import.meta.url);
const TEST_SECONDS = "30";

export function loadTasks() {
  return fs
    .readdirSync(FOLDER)
    .sort()
    .map((file) => ({
      name: basename(file, ".toml"),
      ...parse(fs.readFileSync(new URL(file, FOLDER), "utf8")),
    }));
}

export function promptOf(task) {
  return `${task.prompt} Check your work with \`${task.test}\`, and leave the tests as they are.`;
}

/** Every task lies at the same path, so that a server can reuse the start of the prompt. */
export function setUp(world, task) {
  for (const folder of [world.cwd, world.path("~/.tiro/sessions")]) {
    fs.rmSync(folder, { recursive: true, force: true });
  }
  for (const [name, text] of Object.entries({ ...task.files, ...task.tests })) world.write(name, text);
  world.git("init", "-q");
  world.commit();
}

/** Restores the task's tests, and runs them. The model wrote the code, so it stays in the sandbox. */
export async function passes(world, task) {
  for (const [name, text] of Object.entries(task.tests)) {
    // The model may have left a link in the test's place.
    fs.rmSync(world.path(name), { recursive: true, force: true });
    world.write(name, text);
  }
  const command = ["timeout", TEST_SECONDS, "sh", "-c", task.test];
  const { code } = await world.run(["sandbox", "-s", "workspace-write", "--", ...command]);
  return code === 0;
}

/** What is wrong with the task itself, if anything. */
export async function flawOf(world, task) {
  setUp(world, task);
  if (await passes(world, task)) return "passes with no fix";
  for (const edit of task.fix) world.write(edit.file, world.read(edit.file).split(edit.old).join(edit.new));
  return (await passes(world, task)) ? undefined : "fails with its reference fix";
}
