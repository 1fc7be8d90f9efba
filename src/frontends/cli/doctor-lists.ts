// What `tiro doctor --all` adds: each thing that shapes a thread here. It starts no server and no hook.
import { describeError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { FEATURE_DEFAULTS, isFeatureOn } from "../../config/features.ts";
import type { Check } from "../../environment/local/diagnose.ts";
import type { Client } from "../../protocol/client.ts";
import { describeProblem } from "../../protocol/extensions/skills.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";

interface Listing {
  readonly names: readonly string[];
  readonly problems?: readonly string[];
}

export async function listInUse(config: Config, request: ConfigRequest, client: Client): Promise<Check[]> {
  const params = { config: request };
  const lists: Record<string, () => Promise<Listing>> = {
    files: async () => ({ names: config.sourceFiles }),
    features: async () => ({ names: changedFeatures(config) }),
    async mcp() {
      const { servers, warnings } = await client.request("listMcpServers", params);
      return {
        names: servers.map(({ name, isEnabled }) => marked(name, isEnabled)),
        problems: warnings.filter((warning) => !config.warnings.includes(warning)),
      };
    },
    async plugins() {
      const { plugins, problems } = await client.request("listPlugins", params);
      const installed = plugins.filter(({ installedPath }) => installedPath);
      return {
        names: installed.map(({ id, enabled }) => marked(id, enabled)),
        problems: problems.map(({ message }) => message),
      };
    },
    async skills() {
      const { skills, problems } = await client.request("listSkills", params);
      return {
        names: skills.map(({ name, enabled }) => marked(name, enabled)),
        problems: problems.map(describeProblem),
      };
    },
  };
  const checks = await Promise.all(Object.entries(lists).map(([name, read]) => checksOf(name, read)));
  return checks.flat();
}

async function checksOf(name: string, read: () => Promise<Listing>): Promise<Check[]> {
  try {
    const { names, problems = [] } = await read();
    return [
      { name, status: "ok", detail: names.join(", ") || "none" },
      ...problems.map((detail): Check => ({ name, status: "warning", detail })),
    ];
  } catch (error) {
    return [{ name, status: "failed", detail: describeError(error) }];
  }
}

function changedFeatures({ layers }: Config): string[] {
  return Object.entries(FEATURE_DEFAULTS)
    .filter(([name, isUsuallyOn]) => isFeatureOn(name, layers) !== isUsuallyOn)
    .map(([name, isUsuallyOn]) => marked(name, !isUsuallyOn));
}

function marked(name: string, isOn: boolean): string {
  return isOn ? name : `${name} (off)`;
}
