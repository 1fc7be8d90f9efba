import { basename } from "node:path";
import { linkTarget } from "../base/paths.ts";
import { escapeXml } from "../base/text.ts";
import type { Config, ProcessEnv } from "../config/config.ts";
import { LOCAL } from "../config/environments.ts";
import type { Environment } from "../environment/environment.ts";
import { type Section, taggedSection } from "./sections.ts";

interface Place {
  readonly config: Config;
  readonly environment: Environment;
}

export function environmentSection(
  config: Config,
  places: readonly [Place, ...Place[]],
  env: ProcessEnv,
): Section {
  const { includeEnvironment, includeTime } = config.instructions;
  const [primary] = places;
  const isOnlyHere = places.length === 1 && primary.environment.id === LOCAL;
  const time = includeTime ? { current_date: localDate(new Date()), timezone: timezone(env) } : {};
  const lines = [
    ...(isOnlyHere ? elements(factsOf(primary), "  ") : places.flatMap(environmentElement)),
    ...elements(time, "  "),
  ];
  return taggedSection("user", "environment_context", includeEnvironment ? lines.join("\n") : undefined);
}

function environmentElement(place: Place, index: number): string[] {
  const { id, platform } = place.environment;
  return [
    `  <environment id="${id}"${index === 0 ? ' primary="true"' : ""}>`,
    ...elements({ ...factsOf(place), os: platform }, "    "),
    "  </environment>",
  ];
}

function factsOf({ config, environment }: Place): Record<string, string> {
  return { cwd: config.cwd, shell: basename(environment.shell) };
}

function elements(facts: Readonly<Record<string, string | undefined>>, indent: string): string[] {
  return Object.entries(facts).flatMap(([tag, value]) =>
    value ? `${indent}<${tag}>${escapeXml(value)}</${tag}>` : [],
  );
}

function localDate(now: Date): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `Intl` knows too, but takes longer to load than the rest of start-up's own work. */
function timezone(env: ProcessEnv): string {
  const fromLink = linkTarget("/etc/localtime")?.split("zoneinfo/")[1];
  return env.TZ || fromLink || Intl.DateTimeFormat().resolvedOptions().timeZone;
}
