import { test as base } from "vitest";
import { whyNoSandbox } from "./announce-sandbox.ts";
import { World } from "./world.mjs";

/** A test that gets a scratch machine of its own as `w`. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  w: async ({}, use) => {
    const world = new World();
    await use(world);
    world.close();
  },
});

const noSandbox = whyNoSandbox();

/** A test that needs the real sandbox. Without one it skips and says why, but fails in CI. */
export const sandboxTest = test.extend({
  sandbox: [
    async ({ task, skip }, use) => {
      if (noSandbox && process.env.CI) throw new Error(`"${task.name}" ${noSandbox}`);
      if (noSandbox) skip(noSandbox);
      await use(true);
    },
    { auto: true },
  ],
});

/** One pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
