// What `tiro doctor` learns about the sandbox, by running commands in it.
import { describeError } from "../../base/errors.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { type SandboxProbe, shortfallOf } from "../../sandbox/sandbox.ts";
import { BOUNDARY_CHECKS, type Finding, type NamedCheck, TOOL_CHECKS } from "./diagnose-checks.ts";
import { type Installation, ownCode } from "./installation.ts";
import { LocalProcesses } from "./local-processes.ts";
import { Testbed } from "./testbed.ts";

export interface Check extends Finding {
  readonly name: string;
}

export async function diagnoseSandbox(
  config: Config,
  env: ProcessEnv,
  installation: Installation,
): Promise<Check[]> {
  const { confinement } = resolvePolicy(config, env, ownCode(installation, config.cwd));
  const processes = new LocalProcesses({ config, env, installation, confinement });
  try {
    const probe = await processes.probe();
    const checks = [...(probe.sandbox ? BOUNDARY_CHECKS : []), ...TOOL_CHECKS];
    return [{ name: "sandbox", ...tier(probe, confinement) }, ...(await runChecks(checks, processes, probe))];
  } finally {
    await processes.close();
  }
}

function tier({ sandbox, obstacle }: SandboxProbe, confinement: Confinement | undefined): Finding {
  const fix = obstacle && { fix: obstacle.fix };
  if (!sandbox) {
    return { status: confinement ? "failed" : "warning", detail: `none, because ${obstacle.cause}`, ...fix };
  }
  const shortfall = confinement && shortfallOf({ sandbox }, confinement);
  const name = obstacle ? `${sandbox.name}, because ${obstacle.cause}` : sandbox.name;
  const detail = [name, confinement ? shortfall?.detail : "your settings do not use it"]
    .filter(Boolean)
    .join("; ");
  if (shortfall?.level === "none") return { status: "failed", detail, ...fix };
  return { status: shortfall || obstacle ? "warning" : "ok", detail, ...fix };
}

async function runChecks(
  checks: readonly NamedCheck[],
  processes: LocalProcesses,
  probe: SandboxProbe,
): Promise<Check[]> {
  let testbed: Testbed;
  try {
    testbed = new Testbed(processes, probe.sandbox);
  } catch (error) {
    const detail = `none can be made: ${describeError(error)}`;
    return [{ name: "scratch folder", status: "failed", detail, fix: "Point TMPDIR at a writable folder" }];
  }

  const results: Check[] = [];
  for (const [name, check] of checks) {
    const finding = await check(testbed).catch(
      (error: unknown): Finding => ({ status: "failed", detail: describeError(error).replace(/\.$/, "") }),
    );
    results.push({ name, ...finding });
  }
  testbed.close();
  return results;
}
