import { LOCAL } from "../../config/environments.ts";
import type { Feature } from "../../engine/feature.ts";
import { settleCutPatches } from "../../environment/local/cut-patches.ts";

/** No thread starts work on files that a killed Tiro left half patched. */
export const patchRecoveryFeature: Feature = async ({ config, sites, report }) => {
  const here = sites.find(({ environment }) => environment.id === LOCAL);
  const workspace = here && { cwd: here.config.cwd, confinement: here.confinement };
  for (const ruling of await settleCutPatches(config.homes.tiro, workspace)) {
    report.decide(ruling);
    report.warn(ruling.reason);
  }
  return {};
};
