import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { say } from "../support/scripted-model.mjs";

test("doctor --all lists what is in use, and --ascii escapes the rest", async ({ w }) => {
  const tables = '[mcp_servers."büro"]\ncommand = "x"\nenabled = false\n[mcp_servers.broken]\nargs = []';
  await w.model([], { top: "features.goals = false", tables });
  const { stdout } = await w.run(["doctor", "--all", "--ascii"]);
  expect(stdout).toContain(`files: ${w.path("~/.codex/config.toml")}\nok       features: goals (off)\n`);
  expect(stdout).toMatch(
    /mcp: b\\u\{fc\}ro \(off\)\nwarning +mcp: .*broken.*\nok +plugins: none\nok +skills: none/,
  );
});

test("review --worktree reviews a checkout of its own, and reports paths from its root", async ({ w }) => {
  w.write("a.txt", "committed\n");
  w.commit();
  w.write("a.txt", "unfinished\n");
  const { requests } = await w.model((request) => {
    const absolute_file_path = `${/<cwd>(.*)<\/cwd>/.exec(request.said("user"))[1]}/a.txt`;
    const code_location = { absolute_file_path, line_range: { start: 1, end: 1 } };
    const findings = [{ title: "Wrong", body: "It is.", priority: 1, confidence_score: 1, code_location }];
    return say(
      JSON.stringify({ findings, overall_correctness: "patch is incorrect", overall_explanation: "" }),
    );
  });
  const { stdout } = await w.run(["review", "--worktree", "--commit", "HEAD", "--format", "sarif"]);
  expect(requests[0].said("user")).toContain(`<cwd>${w.path("~/.tiro/worktrees")}`);
  expect(JSON.parse(stdout).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    "a.txt",
  );
  expect((await w.run(["review", "--worktree", "--uncommitted"])).stderr).toContain(
    "cannot be used together",
  );
});

test("debug clear-memories needs no --force", async ({ w }) => {
  w.write("~/.tiro/memories/memory_summary.md", "remembered");
  expect(await w.run(["debug", "clear-memories"])).toMatchObject({ code: 0 });
  expect(w.exists("~/.tiro/memories/memory_summary.md")).toBe(false);
});
