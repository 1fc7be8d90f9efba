// Every plugin that is installed or on offer.
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { PluginInfo, PluginList } from "../../protocol/extensions/plugins.ts";
import { readManifest } from "./manifest.ts";
import type { Offer } from "./marketplace-file.ts";
import { findMarketplaces } from "./marketplaces.ts";
import { configuredNames, type PluginId, parseId, pluginSettings } from "./settings.ts";
import { type Copy, findCopy } from "./store.ts";

export interface Known {
  readonly info: PluginInfo;
  readonly offer: Offer | undefined;
  /** The installed copy, or else the files in its marketplace. */
  readonly copy: Copy | undefined;
}

export interface Listing extends Omit<PluginList, "plugins"> {
  readonly known: readonly Known[];
}

export function listKnown(config: Config): Listing {
  const found = findMarketplaces(config);
  const problems = [...found.problems];
  const offers = new Map<string, Offer>(
    found.marketplaces.flatMap(({ name, offers }) =>
      offers.map((offer) => [`${offer.name}@${name}`, offer] as const),
    ),
  );

  const known = [...new Set([...configuredNames(config, "plugins"), ...offers.keys()])].flatMap((written) => {
    // A broken plugin stays in the list, so that it can be removed or installed again.
    function attempt<Result>(read: () => Result): Result | undefined {
      try {
        return read();
      } catch (error) {
        problems.push({
          path: config.homes.tiro,
          message: `The plugin ${written} is broken. ${describeError(error)}`,
        });
        return undefined;
      }
    }
    const id = attempt(() => parseId(written));
    return id ? [describe(id, offers.get(written), config, attempt)] : [];
  });
  const marketplaces = found.marketplaces.map(({ name, root, file, origin }) => ({
    name,
    root,
    file,
    origin,
  }));
  return { marketplaces, known, problems };
}

function describe(
  id: PluginId,
  offer: Offer | undefined,
  config: Config,
  attempt: <Result>(read: () => Result) => Result | undefined,
): Known {
  const settings = attempt(() => pluginSettings(config, id.id));
  const installed = settings && attempt(() => findCopy(config.homes, id));
  const offered =
    offer?.source.type === "local" ? { root: offer.source.path, entry: offer.entry } : undefined;
  const copy = installed ?? offered;
  const { version, description } = (copy && attempt(() => readManifest(copy))) ?? offer ?? {};
  const info: PluginInfo = {
    ...id,
    version: version ?? null,
    description: description ?? null,
    installedPath: installed?.root ?? null,
    enabled: installed !== undefined && settings?.enabled !== false,
    source: offer?.source ?? null,
    installPolicy: offer?.installPolicy ?? "AVAILABLE",
    authPolicy: offer?.authPolicy ?? "ON_INSTALL",
  };
  return { info, offer, copy };
}

/** The one that an id or a name stands for. */
export function pick(known: readonly Known[], wanted: string, whenNone: string): Known {
  const [first, ...others] = known.filter(({ info }) => info.id === wanted || info.name === wanted);
  if (!first) throw new TiroError(whenNone);
  if (others.length === 0) return first;
  const ids = [first, ...others].map(({ info }) => info.id).join(", ");
  throw new TiroError(`Several plugins are named ${wanted}. Give one of: ${ids}`);
}
