import { describeError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import type { Check } from "../../environment/local/diagnose.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import { type Paint, painterFor, printJsonLine } from "../terminal-text.ts";
import type { Arguments } from "./arguments.ts";
import { configRequest } from "./config-request.ts";

const PROVIDER_PATIENCE_MS = 15_000;
const COLOURS = { ok: "green", warning: "yellow", failed: "red" } as const;

export async function doctorCommand(args: Arguments, engine: Engine): Promise<number> {
  const checks = await runChecks(args, engine);
  if (args.has("json")) {
    printJsonLine({ checks });
  } else {
    const paint = painterFor(process.stdout, args.has("no-color") ? "never" : args.value("color"));
    const lines = args.has("summary")
      ? [...checks.map((check) => `${heading(check, paint)}\n`), tally(checks)]
      : checks.map((check) => describe(check, paint));
    process.stdout.write(args.has("ascii") ? inAscii(lines.join("")) : lines.join(""));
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

  if (args.has("network-only"))
    return [...configChecks(config), keyCheck(config), await providerCheck(config)];

  const rules = await engine.countRules(config).then(
    (count): Check => ({ name: "rules", status: "ok", detail: `${count} loaded` }),
    (error: unknown): Check => ({ name: "rules", status: "failed", detail: describeError(error) }),
  );
  const inUse = args.has("all")
    ? await (await import("./doctor-lists.ts")).listInUse(config, request, engine)
    : [];
  return [
    ...configChecks(config),
    keyCheck(config),
    rules,
    ...inUse,
    ...(await engine.diagnoseSandbox(config)),
  ];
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

/** Asking for the list of models costs nothing, and tries the route, the certificate and the key. */
async function providerCheck({ model: { provider }, options }: Config): Promise<Check> {
  const name = "provider";
  if (provider.auth.type === "missing") return { name, status: "failed", detail: "not tried without a key" };
  const { listServed } = await import("../../model/catalog/served-models.ts");
  return listServed({ provider, env: options.env }, PROVIDER_PATIENCE_MS).then(
    (): Check => ({ name, status: "ok", detail: `${provider.id} answers` }),
    (error: unknown): Check => {
      const detail = `cannot list the models of ${provider.id}: ${describeError(error)}`;
      return { name, status: "failed", detail };
    },
  );
}

function heading({ name, status }: Check, paint: Paint): string {
  return `${paint(COLOURS[status], status.padEnd(8))} ${paint("bold", name)}`;
}

function describe(check: Check, paint: Paint): string {
  const advice = check.fix ? `${printable(`Fix: ${check.fix}`).replace(/^/gm, " ".repeat(9))}\n` : "";
  return `${heading(check, paint)}: ${printable(check.detail)}\n${advice}`;
}

function tally(checks: readonly Check[]): string {
  const counts = Object.keys(COLOURS).map(
    (status) => `${checks.filter((check) => check.status === status).length} ${status}`,
  );
  return `${counts.join(", ")}\n`;
}

function inAscii(text: string): string {
  return text.replace(/\P{ASCII}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
