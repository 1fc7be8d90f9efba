import { basename } from "node:path";
import { linkTarget } from "../base/paths.ts";
import type { Config, ProcessEnv } from "../config/config.ts";
import { type Section, taggedSection } from "./sections.ts";

export function environmentSection(config: Config, shell: string, env: ProcessEnv): Section {
  const { includeEnvironment, includeTimezone } = config.instructions;
  const facts = {
    cwd: config.cwd,
    shell: basename(shell),
    current_date: localDate(new Date()),
    timezone: includeTimezone ? timezone(env) : undefined,
  };
  const lines = Object.entries(facts).flatMap(([tag, value]) =>
    value ? `  <${tag}>${escapeXml(value)}</${tag}>` : [],
  );
  return taggedSection("user", "environment_context", includeEnvironment ? lines.join("\n") : undefined);
}

function localDate(now: Date): string {
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** `Intl` knows too, but takes longer to load than the rest of start-up's own work. */
function timezone(env: ProcessEnv): string {
  const fromLink = linkTarget("/etc/localtime")?.split("zoneinfo/")[1];
  return env.TZ || fromLink || Intl.DateTimeFormat().resolvedOptions().timeZone;
}

function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
