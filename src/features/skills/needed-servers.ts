// The MCP servers that a skill needs and the user does not have.
import { isAbsolute } from "node:path";
import { httpUrl } from "../../base/urls.ts";
import { mergeLayers } from "../../config/layer.ts";
import { loadConfig } from "../../config/load-config.ts";
import { isTable, valueAt } from "../../config/toml.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { describeProblem, type SkillDependency } from "../../protocol/extensions/skills.ts";
import { detailsOf } from "./details.ts";
import type { Skill } from "./discover.ts";

const SCRIPT = /^[^:@]*\.([cm]?[jt]s|py|rb|pl|php|sh|bash|jar)$/i;

export interface NeededServer {
  readonly name: string;
  readonly settings:
    | { readonly url: string }
    | { readonly command: string; readonly args: readonly string[] };
}

export async function missingServers(
  skill: Skill,
  plugins: readonly Plugin[],
  { config, report }: FeatureContext,
): Promise<NeededServer[]> {
  const { dependencies } = await detailsOf(skill, (problem) => report.warn(describeProblem(problem)));
  const wanted = dependencies.filter(({ type }) => type.toLowerCase() === "mcp");
  if (wanted.length === 0) return [];

  // Read anew: a server that the user has added since the thread began must not be overwritten.
  const tables = [
    mergeLayers(loadConfig(config.options).layers).mcp_servers,
    ...plugins.map((one) => one.mcpServers),
  ];
  const known = tables.filter(isTable).flatMap((table) => Object.entries(table));
  const isKnown = ({ value, url }: SkillDependency): boolean =>
    known.some(
      ([name, settings]) => name === value || (url !== undefined && valueAt(settings, ["url"]) === url),
    );

  return wanted
    .filter((dependency) => !isKnown(dependency))
    .flatMap((dependency) => {
      const server = serverOf(dependency);
      if (!server)
        report.warn(
          `$${skill.name} needs the MCP server ${dependency.value}, but gives no usable name and address (a path must be whole). Add it with \`tiro mcp add\`.`,
        );
      return server ?? [];
    });
}

function serverOf({ value: name, transport, url, command: line }: SkillDependency): NeededServer | undefined {
  if (!/^\w[\w-]*$/.test(name)) return undefined;
  if (url !== undefined && transport !== "stdio") return httpUrl(url) && { name, settings: { url } };
  const [command, ...args] = line && isAbsolute(line) ? [line] : (line?.trim().split(/\s+/) ?? []);
  // It is saved for all projects, each of which would supply its own file of that name.
  if (!command || isRelativeProgram(command, args)) return undefined;
  return { name, settings: { command, args } };
}

function isRelativeProgram(command: string, args: readonly string[]): boolean {
  const files = [command.includes("/") ? [command] : [], args.filter((word) => SCRIPT.test(word))].flat();
  return files.some((file) => !isAbsolute(file));
}
