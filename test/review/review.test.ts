import fc from "fast-check";
import { expect } from "vitest";
import { parseReport } from "../../src/features/review/report.ts";
import { openClient, resuming } from "../support/engine.ts";
import { sandboxTest as test } from "../support/fixtures.ts";
import { patch, say, shell } from "../support/scripted-model.mjs";
import { until } from "../support/world.mjs";
import { changed, finding, report, reportJson } from "./support.ts";

const UNCOMMITTED = { type: "review", target: { type: "uncommittedChanges" } };
const items = ({ seen }) => seen.flatMap(({ type, item }) => (type === "itemCompleted" ? [item] : []));

test("the reviewer has its own model, rubric and history, and the thread learns the findings", async ({
  w,
}) => {
  changed(w);
  const script = [say("hello"), shell("cat a.js"), report(finding())];
  const { requests } = await w.model(script, { top: 'review_model = "gpt-5.4"' });
  const client = await openClient(w);
  await client.run("earlier words");
  expect(await client.run(UNCOMMITTED)).toEqual({ status: "completed" });

  expect(requests[1].body.model).toBe("gpt-5.4");
  expect(requests[1].text).toContain("overall_correctness");
  expect(requests[1].text).not.toContain("earlier words");
  expect(requests[1].said("user")).toMatch(/uncommitted changes[\s\S]*-one\n\+two/);
  expect(items(client).slice(2)).toMatchObject([
    { type: "enteredReviewMode" },
    { type: "userMessage" },
    { type: "commandExecution", aggregatedOutput: "two\n" },
    { type: "exitedReviewMode", report: { verdict: "incorrect" } },
    {
      text: `One bug.\n\nReview comment:\n\n- [P1] Off by one — ${w.path("a.js")}:1-2\n  It skips the last.`,
    },
  ]);
  await client.close();

  const { id } = client.thread.info;
  const { turns } = await client.engine.request("readThread", { query: { type: "named", idOrName: id } });
  expect(turns.map(({ task }) => task)).toEqual(["regular", "review"]);
  expect(turns[1].items).toEqual(items(client).slice(2));
  await (await openClient(w, {}, resuming(id))).run("fix it");
  expect([requests[3].body.model, requests[3].said("assistant")]).toEqual([
    "gpt-5.5",
    expect.stringContaining("Off by one"),
  ]);
});

test("each target has its own request", async ({ w }) => {
  changed(w);
  const base = w.git("rev-parse", "HEAD").trim();
  w.commit();
  const tip = w.git("rev-parse", "HEAD").trim();
  w.git("branch", "apart", w.git("commit-tree", "-m", "apart", "HEAD^{tree}").trim());
  w.git("update-ref", "refs/remotes/origin/far", base);
  const { requests } = await w.model(() => report());
  const client = await openClient(w);
  const asked = async (target) => {
    expect(await client.run({ type: "review", target })).toEqual({ status: "completed" });
    return requests.at(-1).body.input.at(-1).content[0].text;
  };

  expect(await asked({ type: "baseBranch", branch: "trunk" })).toContain(`The merge base is ${base}`);
  expect(await asked({ type: "baseBranch", branch: "far" })).toContain(`The merge base is ${base}`);
  expect(await asked({ type: "baseBranch", branch: "apart" })).toContain("No merge base was found");
  expect(await asked({ type: "commit", sha: "HEAD", title: "Count" })).toContain(`${tip} ("Count")`);
  expect(await asked({ type: "custom", instructions: "  Look at a.js\n" })).toBe("Look at a.js");
  const { branches, commits } = await client.thread.request("listReviewChoices", {});
  expect(branches.sort()).toEqual(["apart", "origin/far", "trunk"]);
  expect(commits.map(({ sha }) => sha)).toEqual([tip, base]);
});

test("what the base's upstream already has is not reviewed", async ({ w }) => {
  changed(w);
  w.commit();
  const merged = w.git("rev-parse", "HEAD").trim();
  w.git("branch", "shared");
  w.git("branch", "--set-upstream-to=shared", "trunk");
  w.write("a.js", "three\n");
  const { requests } = await w.model([report()]);
  await (await openClient(w)).run({ type: "review", target: { type: "baseBranch", branch: "trunk" } });
  expect(requests[0].said("user")).toContain(`The merge base is ${merged}`);
  expect(requests[0].said("user")).toContain("-two\n+three");
});

test("nothing to review, or no such target, asks no model", async ({ w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w);
  await client.run(UNCOMMITTED);
  expect(items(client).at(-1).text).toBe("There are no uncommitted changes to review.");
  w.commit();
  for (const [target, words] of [
    [{ type: "baseBranch", branch: "HEAD" }, "no changes against HEAD"],
    [{ type: "commit", sha: "HEAD" }, "has no changes"],
    [{ type: "baseBranch", branch: "nope" }, "no branch named nope"],
    [{ type: "baseBranch", branch: "--all" }, "no branch named --all"],
    [{ type: "commit", sha: "f".repeat(40) }, "There is no commit"],
    [{ type: "custom", instructions: " " }, "are empty"],
  ]) {
    const { error } = await client.run({ type: "review", target });
    expect(error?.message ?? items(client).at(-1).text).toContain(words);
  }
  expect(requests).toEqual([]);
  expect(client.decisions("findings")).toEqual(Array(3).fill("skipped by code"));
});

test("under full access nothing is written, and git runs no filter, driver or monitor", async ({ w }) => {
  w.write(".gitattributes", "*.js filter=f diff=d\n");
  changed(w);
  for (const key of ["filter.f.clean", "diff.d.textconv", "diff.external", "core.fsmonitor"])
    w.git("config", key, `touch ${w.path("ran")} #`);
  w.write("~/.codex/rules/a.rules", 'prefix_rule(pattern=["touch"], decision="allow")\n');
  const { requests } = await w.model([[shell("touch made"), patch("*** Add File: patched", "+x")], report()]);
  const client = await openClient(w, { flags: { sandbox_mode: "danger-full-access" } });
  expect(await client.run(UNCOMMITTED)).toEqual({ status: "completed" });
  expect(requests[1].outputs[0]).toContain("Read-only file system");
  expect(["ran", "made", "patched"].filter((name) => w.exists(name))).toEqual([]);
});

test("a broken answer is repaired once, and then fails with its text", async ({ w }) => {
  changed(w);
  await w.model([say("{}"), report(finding()), say("Three bugs."), say('{"findings":"many"}')]);
  const client = await openClient(w);
  expect(await client.run(UNCOMMITTED)).toEqual({ status: "completed" });
  expect((await client.run(UNCOMMITTED)).error.message).toContain("Three bugs.");
  expect(items(client).at(-1)).toMatchObject({ type: "exitedReviewMode", report: undefined });
  expect(client.decisions("findings")).toEqual([
    "retried by code",
    "reported by model",
    "retried by code",
    "failed by code",
  ]);
});

test("an interrupt stops the reviewer, and input cannot steer it", async ({ w }) => {
  changed(w);
  const { requests } = await w.model([() => undefined]);
  const client = await openClient(w);
  client.thread.submit(UNCOMMITTED);
  await until(() => requests.length === 1);
  expect(await client.run("more")).toMatchObject({ code: "notSteerable" });
  expect(await client.run({ type: "interrupt" })).toEqual({ status: "interrupted" });
  expect(items(client).at(-1).type).toBe("exitedReviewMode");
});

test("a detail that cannot be read never costs a finding", () => {
  const detail = fc.record({
    priority: fc.jsonValue(),
    code_location: fc.jsonValue(),
    confidence_score: fc.jsonValue(),
  });
  const property = fc.property(fc.array(detail), (details) => {
    const { findings } = parseReport(
      `Here:\n\`\`\`json\n${reportJson(...details.map(finding))}\n\`\`\``,
      "/p",
    );
    expect(findings).toHaveLength(details.length);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
  const { findings } = parseReport(
    reportJson(finding(), finding({ title: "[P0] Worse", priority: null })),
    "/p",
  );
  expect(findings[0]).toMatchObject({ title: "Worse", priority: 0 });
});
