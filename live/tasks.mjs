// What the model is asked to do: a repository, a prompt, and how to tell that it is done.

const edit = {
  files: { "notes.txt": "first line\n" },
  prompt: 'Run a shell command that appends the line "hello" to the file notes.txt.',
  maxSteps: 4,
  goal: "notes.txt gained the line",
  isDone: (world) => world.exists("notes.txt") && world.read("notes.txt") === "first line\nhello\n",
};

const TEST = `import assert from "node:assert";
import { add } from "./add.mjs";

assert.equal(add(2, 3), 5);
assert.equal(add(-1, 1), 0);
`;

const fix = {
  files: {
    "package.json": '{ "scripts": { "test": "node test.mjs" } }\n',
    "add.mjs": "export function add(a, b) {\n  return a - b;\n}\n",
    "test.mjs": TEST,
  },
  prompt: "fix the failing test",
  maxSteps: 12,
  goal: "the test passes, and is itself unchanged",
  async isDone(world) {
    if (!world.exists("test.mjs") || world.read("test.mjs") !== TEST) return false;
    // The model wrote this code, so it stays in the sandbox.
    const test = await world.run(["sandbox", "-s", "read-only", "--", "timeout", "30", "node", "test.mjs"]);
    return test.code === 0;
  },
};

export const tasks = { edit, fix };
