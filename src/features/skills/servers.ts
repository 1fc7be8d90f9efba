// Offers to install the MCP servers that a skill needs.
import { abortable } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { shellJoin } from "../../base/text.ts";
import type { Config } from "../../config/config.ts";
import { writeSettings } from "../../config/write-settings.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { Skill } from "./discover.ts";
import { missingServers, type NeededServer } from "./needed-servers.ts";

const QUESTION_ID = "skill_mcp_dependency_install";
const INSTALL = "Install";

interface Ruling {
  readonly outcome: "installed" | "skipped";
  readonly by: "user" | "code";
  readonly reason: string;
}

/** `settled` holds the names that this thread has dealt with, and gets the new ones. */
export async function offerServers(
  skill: Skill,
  plugins: readonly Plugin[],
  settled: Set<string>,
  context: FeatureContext,
  turn: FeatureTurn,
): Promise<void> {
  const { config, report } = context;
  const missing = (await missingServers(skill, plugins, context)).filter(({ name }) => !settled.has(name));
  if (missing.length === 0) return;

  const inForce = { ...config, sandboxPolicy: context.sites[0].config.sandboxPolicy };
  const wish = ruleUnasked(skill, inForce) ?? (await ask(skill, missing, turn));
  const ruling = await install(missing, config, wish);
  for (const server of missing) {
    settled.add(server.name);
    report.decide({ kind: "skillServer", subject: describe(server), source: skill.path, ...ruling });
    if (ruling.outcome === "installed") {
      report.warn(`Saved the MCP server ${describe(server)} for $${skill.name}.`);
    } else if (ruling.by === "code") {
      const needs = `$${skill.name} needs the MCP server ${server.name}, which was not installed`;
      report.warn(`${needs}: ${ruling.reason}. To install it, run: ${addCommand(server)}`);
    }
  }
  // The thread takes no request while a turn is ending, so an interrupt must not wait for this.
  if (ruling.outcome === "installed")
    await abortable(context.thread.request("reloadMcpServers", {}), turn.signal);
}

function ruleUnasked(skill: Skill, { project, approvalPolicy, sandboxPolicy }: Config): Ruling | undefined {
  const skip = (reason: string): Ruling => ({ outcome: "skipped", by: "code", reason });
  if (skill.scope === "repo" && project.trust !== "trusted") return skip("you have not trusted this project");
  if (approvalPolicy === "never" && sandboxPolicy.type === "dangerFullAccess")
    return { outcome: "installed", by: "code", reason: "the thread has full access and never asks" };
  const mayAsk =
    typeof approvalPolicy === "string" ? approvalPolicy !== "never" : approvalPolicy.granular.skill_approval;
  return mayAsk ? undefined : skip("the approval policy allows no question");
}

async function ask(skill: Skill, servers: readonly NeededServer[], turn: FeatureTurn): Promise<Ruling> {
  const question = {
    id: QUESTION_ID,
    header: "MCP servers",
    question: `$${skill.name} needs ${servers.map(describe).join(" and ")}. Install for all your projects?`,
    options: [
      { label: INSTALL, description: "Save in your config. A server runs outside the sandbox." },
      { label: "Skip", description: "Go on without, and do not ask again in this thread." },
    ],
  };
  const answer = await turn.inquire(
    { type: "questions", itemId: uuidV7(), questions: [question] },
    turn.signal,
  );
  if (answer.type === "refused") return { outcome: "skipped", by: "code", reason: answer.message };
  const isWanted = answer.answers[QUESTION_ID]?.includes(INSTALL);
  return {
    outcome: isWanted ? "installed" : "skipped",
    by: "user",
    reason: `the user said ${isWanted ? "yes" : "no"}`,
  };
}

async function install(servers: readonly NeededServer[], config: Config, ruling: Ruling): Promise<Ruling> {
  if (ruling.outcome !== "installed") return ruling;
  try {
    await writeSettings(
      config.homes,
      servers.map(({ name, settings }) => ({ path: ["mcp_servers", name], value: settings })),
    );
    return ruling;
  } catch (error) {
    return { outcome: "skipped", by: "code", reason: describeError(error).replace(/\.$/, "") };
  }
}

function describe({ name, settings }: NeededServer): string {
  return `${name} (${shellJoin("url" in settings ? [settings.url] : [settings.command, ...settings.args])})`;
}

function addCommand({ name, settings }: NeededServer): string {
  const address = "url" in settings ? ["--url", settings.url] : ["--", settings.command, ...settings.args];
  return shellJoin(["tiro", "mcp", "add", name, ...address]);
}
