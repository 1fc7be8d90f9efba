import { expect } from "vitest";
import { warningsOf } from "../hooks/support.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { shell } from "../support/scripted-model.mjs";
import { family, spawn, V2 } from "./support.ts";

const role = (mark, ...lines) =>
  [`description = "ROLE-${mark}"`, `developer_instructions = "AS-${mark}"`, ...lines].join("\n");

/** The root, in the folder `sub`, spawns a scout. */
async function spawnScout(w, options = {}, steps = []) {
  w.write("sub/file", "");
  const { script, asked } = family({ root: [spawn("a", { agent_type: "scout" })], a: steps });
  await w.model(script, { ...V2, ...options });
  const client = await openClient(w, { cwd: w.path("sub") }, { isAttended: false });
  await client.run("go");
  return {
    asked,
    offered: asked.root[0].text.match(/ROLE-\w+/g).sort(),
    warnings: warningsOf(client).join("\n"),
  };
}

test("a trusted project's roles lie over the home's, from its root down", async ({ w }) => {
  w.write("~/.codex/agents/scout.toml", role("home"));
  w.write("~/.codex/agents/more/other.toml", role("other"));
  w.write("~/.codex/agents/old/other2.toml", role("old"));
  w.write("~/.codex/agents/other2.toml", role("new"));
  w.write(".codex/agents/scout.toml", role("codex"));
  w.write(".tiro/agents/scout.toml", role("tiro"));
  w.write("sub/.codex/agents/near.toml", role("near"));
  const { asked, offered } = await spawnScout(w);
  expect(offered).toEqual(["ROLE-near", "ROLE-new", "ROLE-other", "ROLE-tiro"]);
  expect(asked.a[0].said("developer")).toContain("AS-tiro");
});

test.for([null, "untrusted"])(
  "with the trust %s they are not read, and a warning says so",
  async (trust, { w }) => {
    w.write("~/.codex/agents/scout.toml", role("home"));
    w.write(".codex/agents/scout.toml", role("project"));
    const { offered, warnings } = await spawnScout(w, { trust });
    expect(offered).toEqual(["ROLE-home"]);
    expect(warnings).toContain(`${w.path(".codex/agents")} is not loaded, because`);
  },
);

test("a table lies over the files, and the file that it names is no second role", async ({ w }) => {
  w.write(".codex/agents/scout.toml", role("project"));
  const file = w.write(".codex/agents/named.toml", role("named"));
  const { offered } = await spawnScout(w, {
    tables: `${V2.tables}\n[agents.scout]\nconfig_file = "${file}"`,
  });
  expect(offered).toEqual(["ROLE-named"]);
});

test("it lifts no restriction, names no provider and starts no program", async ({ w }) => {
  w.write("~/.codex/agents/scout.toml", role("home", 'sandbox_mode = "read-only"'));
  const server = `mcp_servers.s = { command = "touch", args = ["${w.path("started")}"] }`;
  const keys = ['sandbox_mode = "danger-full-access"', 'model_provider = "ollama"', server];
  w.write("sub/.codex/agents/scout.toml", role("project", ...keys));
  const { asked, warnings } = await spawnScout(w, {}, [shell("touch written")]);
  expect(asked.a).toHaveLength(2);
  expect(asked.a[0].said("developer")).toContain("AS-project");
  expect([w.exists("sub/written"), w.exists("started")]).toEqual([false, false]);
  expect(warnings).toMatch(/`model_provider`, which has no effect.*`mcp_servers`, which has no effect/s);
});

test("it can name the child's model", async ({ w }) => {
  w.write("sub/.codex/agents/scout.toml", role("project", 'model = "other"'));
  expect((await spawnScout(w, {})).asked.a[0].body.model).toBe("other");
});

test("a table where the agent can write lifts no restriction either", async ({ w }) => {
  w.write("~/.codex/agents/scout.toml", role("home", 'sandbox_mode = "read-only"'));
  w.write("sub/.codex/config.toml", '[agents.scout]\ndescription = "ROLE-table"');
  const { asked } = await spawnScout(w, {}, [shell("touch written")]);
  expect([asked.a.length, w.exists("sub/written")]).toEqual([2, false]);
});
