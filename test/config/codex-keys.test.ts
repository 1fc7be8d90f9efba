import { expect } from "vitest";
import { mergeLayers } from "../../src/config/layer.ts";
import { openClient } from "../support/engine.ts";
import { test } from "../support/fixtures.ts";
import { load } from "./load.ts";

const REQUIREMENTS = "../etc/codex/requirements.toml";

test.for([
  ["fast", undefined],
  ["priority", undefined],
  ["flex", "flex"],
])("with fast_mode off, the tier %s becomes %s", ([tier, sent], { w }) => {
  const options = { flags: { service_tier: tier }, disableFeatures: ["fast_mode"] };
  expect(load(w, options).model.serviceTier).toBe(sent);
});

test.for([
  [["features.web_search=true"], true],
  [["features.web_search_request=true", "features.web_search_cached=true"], false],
  [["features.web_search=true", "web_search=cached"], false],
])("with %j, whether a search is live is %s", async ([overrides, isLive], { w }) => {
  const { requests } = await w.model([]);
  await (await openClient(w, { overrides })).run("go");
  expect(requests[0].body.tools).toContainEqual(
    expect.objectContaining({ type: "web_search", external_web_access: isLive }),
  );
});

test.for([true, false])("in plan mode, the question tool follows its switch: %s", async (isOn, { w }) => {
  const { requests } = await w.model([]);
  const client = await openClient(w, {
    overrides: [`tools.experimental_request_user_input.enabled=${isOn}`],
  });
  await client.thread.request("configure", { mode: { name: "plan" } });
  await client.run("go");
  expect(requests[0].text.includes("request_user_input")).toBe(isOn);
});

test("a thread that has kept its provider still follows a model's prefix to another", async ({ w }) => {
  const { url } = await w.model([]);
  const providers = ["a", "b"].map((id) => `model_providers.${id}.base_url = "${url}"\n`);
  w.write("~/.codex/config.toml", `model_context_window = 9000\n${providers.join("")}`);
  const { thread } = await openClient(w, { flags: { model: "a/small" } });
  const change = async (settings) => {
    const { modelProvider, model } = await thread.request("configure", { settings });
    return `${model} on ${modelProvider}`;
  };
  expect(await change({ model: "large" })).toBe("large on a");
  expect(await change({ model: "b/small" })).toBe("small on b");
  expect(await change({ model: "large" })).toBe("large on b");
  expect(await change({ model_provider: "a" })).toBe("large on a");
});

test("requirements fix where traces go, and whether there is feedback", ({ w }) => {
  w.write("~/.codex/config.toml", "otel.log_user_prompt = true\nfeedback.enabled = true\n");
  w.write(REQUIREMENTS, 'otel.environment = "prod"\nfeedback.enabled = false\n');
  const { otel, feedback } = mergeLayers(load(w).layers);
  expect([otel, feedback]).toEqual([{ environment: "prod" }, { enabled: false }]);
});

test.for([
  ['allowed_chatgpt_workspaces = ["ours"]', 1],
  ['allowed_login_methods = ["chatgpt"]', 0],
  ['allowed_login_methods = ["chatgpt", "api"]', 0],
  ['models.new_thread.model = "m"', 0],
  ["models.new_thread.model = 1", 1],
])("the requirement %s draws %i warnings that it is not enforced", ([line, count], { w }) => {
  w.write(REQUIREMENTS, line);
  expect(load(w).warnings).toEqual(Array(count).fill(expect.stringContaining("is not enforced")));
});

test("include_environment_context_time = false leaves out the date and the time zone", async ({ w }) => {
  const { last } = await w.turn([], { top: "include_environment_context_time = false" });
  expect(last.said("user").match(/<(cwd|current_date|timezone)>/g)).toEqual(["<cwd>"]);
});
