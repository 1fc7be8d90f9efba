import type { Config } from "../../config/config.ts";
import { listKnown } from "./listing.ts";

const MAX_RECOMMENDED = 50;

/** The plugins that the user's own marketplaces offer and that are not installed. */
export function recommendations(config: Config): string | undefined {
  const { known, marketplaces } = listKnown(config);
  const added = marketplaces.filter(({ origin }) => origin).map(({ name }) => name);
  const ids = known
    .map(({ info }) => info)
    .filter(
      (info) =>
        added.includes(info.marketplace) && !info.installedPath && info.installPolicy !== "NOT_AVAILABLE",
    )
    .map(({ id }) => id);
  if (ids.length === 0) return undefined;
  const advice =
    "These plugins are not installed. If one would help, tell the user to run `tiro plugin add ID`:";
  return `${advice} ${ids.slice(0, MAX_RECOMMENDED).join(", ")}`;
}
