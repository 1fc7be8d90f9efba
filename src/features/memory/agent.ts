// The consolidation agent: a thread of its own that can write the staged copy, and nothing else.
import { TiroError } from "../../base/errors.ts";
import type { Config, ProcessEnv, ProfileEntry } from "../../config/config.ts";
import { LOCAL } from "../../config/environments.ts";
import type { Host } from "../../engine/host.ts";
import { openThread } from "../../engine/open-thread.ts";
import { openThreadModel } from "../../engine/open-thread-model.ts";
import { withoutWritable } from "../../environment/local/distrust.ts";
import { openLocalEnvironment } from "../../environment/local/local-environment.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import instructions from "./consolidate.md";
import { modelNamed, type Run } from "./run.ts";

const MAX_STEPS = 60;
const REQUEST = { start: { type: "new" }, ephemeral: true, isAttended: false, source: "feature" } as const;

/** Throws unless the agent's turn completes. Its processes have ended by the time this returns. */
export async function runAgent(run: Run, task: string): Promise<void> {
  const model = await modelNamed(run, run.settings.consolidationModel);
  // The same check as a thread of the user's gets: a token command must not come from their workspace.
  (await openThreadModel(model, run.host.env, run.confinement)).model.close();
  const config = agentConfig(run, model);
  const { installation, modelFeatures } = run.host;
  const host = { env: trustedEnv(run), installation, features: [], modelFeatures };
  // This fails if the user's own commands could have replaced the sandbox's programs.
  if (run.confinement) await requireSandbox(run.config, host);
  await requireSandbox(config, host);

  const thread = await openThread(host, config, REQUEST, { errand: { kind: "memory" } });
  const problem = await takeTurn(thread, task, run.signal);
  if (problem !== undefined) throw new TiroError(problem);
}

async function takeTurn(
  thread: ThreadHandle,
  text: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const shutDown = (): void => void thread.submit({ type: "shutdown" });
  let problem: string | undefined = "the agent was interrupted";
  signal.addEventListener("abort", shutDown);
  thread.submit(signal.aborted ? { type: "shutdown" } : { type: "input", input: [{ type: "text", text }] });
  for await (const event of thread.events) {
    if (event.type === "submissionRefused" && event.op === "input") problem = event.message;
    else if (event.type !== "turnCompleted") continue;
    else if (event.end.status === "failed") problem = event.end.error.message;
    else if (event.end.status === "completed") problem = undefined;
    shutDown();
  }
  signal.removeEventListener("abort", shutDown);
  return problem;
}

async function requireSandbox(config: Config, { env, installation }: Host): Promise<void> {
  const { environment, confinement } = openLocalEnvironment(config, env, installation);
  try {
    const enforcement = confinement && (await environment.enforcement(confinement));
    if (enforcement && enforcement.level !== "none") return;
    throw new TiroError(
      `it runs only in a sandbox, and ${enforcement?.detail ?? "there is none"}. Run \`tiro doctor\`.`,
    );
  } finally {
    await environment.close();
  }
}

/** The agent's sandbox knows nothing of the user's workspace, so it would take programs from there. */
function trustedEnv({ host, confinement }: Run): ProcessEnv {
  const set = Object.entries(host.env).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value]],
  );
  return withoutWritable(Object.fromEntries(set), confinement ? writableRoots(confinement) : []);
}

/** What the user's settings hide stays hidden. What they grant does not carry over. */
function agentConfig({ config, memory }: Run, model: Config["model"]): Config {
  const cwd = memory.folder.stagePath;
  const { permissions } = config;
  const { profile } = permissions;
  const reads = (profile?.entries ?? []).map(
    ({ path, access }): ProfileEntry => ({ path, access: access === "deny" ? "deny" : "read" }),
  );
  return {
    ...config,
    cwd,
    model,
    project: { root: cwd, isGitRepository: false, trust: undefined },
    environments: [{ id: LOCAL }],
    approvalPolicy: "never",
    sandboxPolicy: {
      type: "workspaceWrite",
      writableRoots: [],
      networkAccess: false,
      excludeSlashTmp: true,
      excludeTmpdirEnvVar: true,
    },
    permissions: {
      ...permissions,
      profile: profile && { name: profile.name, entries: [...reads, { path: cwd, access: "write" }] },
      writableGit: false,
      network: undefined,
      ruleFiles: [],
      restrictOnlyRuleFiles: [...permissions.ruleFiles, ...permissions.restrictOnlyRuleFiles],
      mayLeaveSandbox: false,
      rulesMayLeaveSandbox: false,
      reviewer: "user",
      requestPermissionsTool: false,
      additionalPermissions: false,
    },
    instructions: { ...config.instructions, base: instructions, developer: undefined, projectDocMaxBytes: 0 },
    budget: { ...config.budget, maxSteps: MAX_STEPS },
    shell: { ...config.shell, allowLogin: false },
    tools: { shell: true, terminals: false, updatePlan: false },
  };
}
