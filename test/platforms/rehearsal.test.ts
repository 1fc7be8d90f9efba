import { expect } from "vitest";
import { rehearse } from "../../scripts/rehearsal.mjs";
import { test } from "../support/fixtures.ts";

test.for(["codex", "tiro"])("the build starts nothing on a machine with /etc/%s", async (name, { w }) => {
  w.write(`../etc/${name}/managed_config.toml`, "");
  const command = w.write("command.cjs", `require("node:fs").writeFileSync("${w.path("ran")}", "");`);
  await expect(rehearse(command, w.path("../etc"))).rejects.toThrow(`/etc/${name}`);
  expect(w.exists("ran")).toBe(false);
});
