import type { ConfigRequest } from "../requests.ts";

export type PluginSource =
  | { readonly type: "local"; readonly path: string }
  /** `path` is the plugin's folder in the repository. */
  | {
      readonly type: "git";
      readonly url: string;
      readonly path?: string;
      readonly ref?: string;
      readonly sha?: string;
    }
  | {
      readonly type: "npm";
      readonly package: string;
      readonly version: string | null;
      readonly registry: string | null;
    };

export interface PluginInfo {
  /** `NAME@MARKETPLACE`. */
  readonly id: string;
  readonly name: string;
  readonly marketplace: string;
  readonly version: string | null;
  readonly description: string | null;
  /** Null unless it is installed. */
  readonly installedPath: string | null;
  readonly enabled: boolean;
  /** Null if no marketplace offers it now. */
  readonly source: PluginSource | null;
  readonly installPolicy: "AVAILABLE" | "NOT_AVAILABLE" | "INSTALLED_BY_DEFAULT";
  readonly authPolicy: "ON_INSTALL" | "ON_USE";
}

export interface MarketplaceInfo {
  readonly name: string;
  readonly root: string;
  /** Its marketplace.json. */
  readonly file: string;
  /** Null for one that was found in the home folder or the project, and not added. */
  readonly origin: { readonly sourceType: "local" | "git"; readonly source: string } | null;
}

export interface PluginList {
  readonly marketplaces: readonly MarketplaceInfo[];
  readonly plugins: readonly PluginInfo[];
  readonly problems: readonly { readonly path: string; readonly message: string }[];
}

export interface PluginContents {
  readonly plugin: PluginInfo;
  readonly servers: readonly string[];
  readonly hookFiles: readonly string[];
  readonly warnings: readonly string[];
}

export interface MarketplaceUpgrade {
  readonly selectedMarketplaces: readonly string[];
  readonly upgradedRoots: readonly string[];
  readonly errors: readonly { readonly marketplaceName: string; readonly message: string }[];
}

interface Configured {
  readonly config: ConfigRequest;
}

/** `plugin` is an id, or a name that only one plugin has. */
type AboutPlugin = Configured & { readonly plugin: string };

export interface PluginRequests {
  listPlugins: { params: Configured; result: PluginList };
  /** What a plugin brings. That is unknown for one that is neither installed nor in its marketplace's folder. */
  readPlugin: { params: AboutPlugin; result: PluginContents };
  installPlugin: { params: AboutPlugin; result: PluginContents };
  /** A copy in Codex's home is only turned off; `keptPath` then names it. */
  removePlugin: {
    params: AboutPlugin;
    result: { readonly plugin: PluginInfo; readonly keptPath: string | null };
  };
  setPluginEnabled: { params: AboutPlugin & { readonly enabled: boolean }; result: PluginInfo };
  addMarketplace: {
    params: Configured & {
      readonly source: string;
      readonly ref?: string;
      readonly sparsePaths?: readonly string[];
    };
    result: {
      readonly marketplaceName: string;
      readonly installedRoot: string;
      readonly alreadyAdded: boolean;
      /** What came of each plugin that it marks `INSTALLED_BY_DEFAULT`, in words. */
      readonly notes?: readonly string[];
    };
  };
  removeMarketplace: {
    params: Configured & { readonly name: string };
    result: { readonly marketplaceName: string; readonly installedRoot: string | null };
  };
  /** Fetches one marketplace again, or all that come from git, and installs their installed plugins anew. */
  upgradeMarketplaces: { params: Configured & { readonly name?: string }; result: MarketplaceUpgrade };
}

export function describePlugins(plugins: readonly PluginInfo[]): string[] {
  if (plugins.length === 0) return ["There are no plugins. Start with: tiro plugin marketplace add SOURCE"];
  return plugins.map(({ id, version, description, installedPath, enabled }) => {
    const whenInstalled = enabled ? "on" : "off";
    return [id, version, `(${installedPath ? whenInstalled : "not installed"})`, description]
      .filter(Boolean)
      .join("  ");
  });
}
