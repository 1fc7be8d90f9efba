import { describeError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Check } from "../../environment/local/diagnose.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import { type Paint, painterFor, printJsonLine } from "../terminal-text.ts";
import type { Arguments } from "./arguments.ts";
import { configRequest } from "./config-request.ts";

const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

export async function doctorCommand(args: Arguments, engine: Engine): Promise<number> {
  const checks = await runChecks(args, engine);
  if (args.has("json")) {
    printJsonLine({ checks });
  } else {
    const paint = painterFor(process.stdout, args.value("color"));
    process.stdout.write(checks.map((check) => describe(check, paint)).join(""));
  }
  return checks.some(({ status }) => status === "failed") ? 1 : 0;
}

async function runChecks(args: Arguments, engine: Engine): Promise<Check[]> {
  const request = configRequest(args);
  let config: Config;
  try {
    config = engine.readConfig(request);
  } catch (error) {
    return [{ name: "config", status: "failed", detail: describeError(error) }];
  }

  const rules = await engine.countRules(config).then(
    (count): Check => ({ name: "rules", status: "ok", detail: `${count} loaded` }),
    (error: unknown): Check => ({ name: "rules", status: "failed", detail: describeError(error) }),
  );
  return [...configChecks(config), keyCheck(config), rules, ...(await engine.diagnoseSandbox(config))];
}

function configChecks({ warnings, project, sandboxPolicy, permissions }: Config): Check[] {
  const sandbox = permissions.profile
    ? `the profile ${permissions.profile.name}`
    : SANDBOX_MODES[sandboxPolicy.type];
  const detail = `${project.root} is ${project.trust ?? "not marked as trusted"}, and commands get ${sandbox}`;
  return [
    { name: "config", status: "ok", detail },
    ...warnings.map((warning): Check => ({ name: "config", status: "warning", detail: warning })),
  ];
}

/** The provider is not contacted. */
function keyCheck({ model: { provider } }: Config): Check {
  if (provider.auth.type === "missing")
    return { name: "key", status: "warning", detail: provider.auth.message };
  if (provider.auth.type === "command")
    return { name: "key", status: "ok", detail: `a command supplies one for ${provider.id} (not run)` };
  const detail =
    provider.auth.type === "none" ? `${provider.id} needs none` : `one is set for ${provider.id} (not tried)`;
  return { name: "key", status: "ok", detail };
}

function describe({ name, status, detail, fix }: Check, paint: Paint): string {
  const advice = fix ? `${printable(`Fix: ${fix}`).replace(/^/gm, " ".repeat(9))}\n` : "";
  return `${paint(COLOURS[status], status.padEnd(8))} ${paint("bold", name)}: ${printable(detail)}\n${advice}`;
}
