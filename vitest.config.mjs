import { defineConfig } from "vitest/config";
import { textImports } from "./scripts/text-imports.mjs";

export default defineConfig({
  plugins: [textImports],
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/announce-sandbox.ts"],
    // No test asserts on time; this only ends one that hangs.
    testTimeout: 60_000,
    maxWorkers: 3,
    slowTestThreshold: 60_000,
  },
});
