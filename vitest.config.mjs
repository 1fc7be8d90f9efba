import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { textImports } from "./scripts/text-imports.mjs";

const TESTS = "test/**/*.test.ts";
const SOAK = "test/soak/*.test.ts";
const CHANGES_ITS_PROCESS = /\bvi\.|setFlagsFromString|process\.(chdir|umask|env\.\w+ =)/;

const root = new URL(".", import.meta.url);
const needOwnProcess = readdirSync(new URL("test", root), { recursive: true })
  .map((name) => `test/${name}`)
  .filter((path) => path.endsWith(".test.ts"))
  .filter((path) => CHANGES_ITS_PROCESS.test(readFileSync(new URL(path, root), "utf8")));

// No test asserts on time; the time limit only ends one that hangs.
const project = (test) => ({
  plugins: [textImports],
  test: { testTimeout: 120_000, maxWorkers: 3, ...test },
});

export default defineConfig({
  test: {
    globalSetup: ["test/support/announce-sandbox.ts"],
    slowTestThreshold: 60_000,
    projects: [
      // Loading the engine anew for each file would take an eighth of the run.
      project({ name: "shared", include: [TESTS], exclude: [...needOwnProcess, SOAK], isolate: false }),
      project({ name: "alone", include: needOwnProcess }),
      // It comes last, since its twenty processes at once would starve the other tests.
      project({ name: "soak", include: [SOAK], sequence: { groupOrder: 1 } }),
    ],
  },
});
