import type { Feature } from "../../engine/feature.ts";
import { settleCutPatches } from "../../environment/local/cut-patches.ts";

/** No thread starts work on files that a killed Tiro left half patched. */
export const patchRecoveryFeature: Feature = async ({ config, report }) => {
  for (const ruling of await settleCutPatches(config.homes.tiro)) {
    report.decide(ruling);
    report.warn(ruling.reason);
  }
  return {};
};
