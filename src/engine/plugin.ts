// What a plugin brings. The features that act on it get it from where they are wired.
import type { Config } from "../config/config.ts";
import type { FeatureContext } from "./feature.ts";

export interface Plugin {
  /** `NAME@MARKETPLACE`. */
  readonly id: string;
  readonly name: string;
  /** A real path. Every path below lies inside it. */
  readonly root: string;
  /** Where it may keep data. The folder may not exist yet. */
  readonly dataFolder: string;
  readonly skillFolders: readonly string[];
  /** Claude Code's commands, which are offered as skills: Markdown files, or folders of them. */
  readonly commandPaths: readonly string[];
  /** Unchecked tables as in `[mcp_servers]`, with the plugin's variables filled in and the user's settings on top. */
  readonly mcpServers: Readonly<Record<string, unknown>>;
  /** The id of each of those servers that is an app, by its name. */
  readonly appIds: ReadonlyMap<string, string>;
  /** Unchecked tables of events, as under `hooks` in a hooks.json. `file` is relative to the root. */
  readonly hooks: readonly { readonly file: string; readonly events: unknown }[];
  /** A hash of all its files. */
  fingerprint(): Promise<string>;
}

/** The enabled plugins. One that is broken is left out, with a warning. */
export type LoadPlugins = (config: Config, warn: (message: string) => void) => Promise<readonly Plugin[]>;

/** A thread's plugins, which are loaded again when its config changes: another folder may turn on others. */
export function currentPlugins(
  load: LoadPlugins,
  context: Pick<FeatureContext, "config" | "report">,
): () => Promise<readonly Plugin[]> {
  let latest: { readonly config: Config; readonly plugins: Promise<readonly Plugin[]> } | undefined;
  return () => {
    const { config, report } = context;
    if (latest?.config !== config) latest = { config, plugins: load(config, report.warn) };
    return latest.plugins;
  };
}
