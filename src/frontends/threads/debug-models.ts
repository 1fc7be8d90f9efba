import type { Engine } from "../../engine/engine.ts";
import { BUNDLED_MODELS } from "../../model/catalog/bundled.ts";
import type { Arguments } from "../cli/arguments.ts";
import { providerRequest } from "../cli/config-request.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";

/** Codex's scripts read a model's name from `slug`. */
export async function debugModels(args: Arguments, engine: Engine): Promise<number> {
  if (args.has("bundled")) {
    printJsonLine({ models: BUNDLED_MODELS });
    return 0;
  }
  const listing = await engine.request("listModels", { config: providerRequest(args, undefined) });
  const { hidden = [], warnings } = listing;
  const models = [...listing.models, ...hidden];
  warnings.forEach(printWarning);
  printJsonLine({ models: models.map((model) => ({ slug: model.model, ...model })) });
  return models.length === 0 && warnings.length > 0 ? 1 : 0;
}
