import { printable } from "../../base/printable.ts";
import type { Engine } from "../../engine/engine.ts";
import type { ModelSummary } from "../../protocol/requests.ts";
import { printJsonLine, printWarning } from "../terminal-text.ts";
import type { Arguments } from "./arguments.ts";
import { inColumns } from "./columns.ts";
import { providerRequest } from "./config-request.ts";

const HEADINGS = ["PROVIDER", "MODEL", "WINDOW", "IMAGES", "INPUT", "CACHED", "OUTPUT", "LISTED BY"];
const FOOTER = "Prices are US dollars for a million tokens. For another provider, pass --provider ID.";

export async function modelsCommand(args: Arguments, engine: Engine): Promise<number> {
  const request = providerRequest(args, undefined);
  const config = engine.readConfig(request);
  const { models, hidden = [], warnings } = await engine.request("listModels", { config: request });
  [...config.warnings, ...warnings].forEach(printWarning);
  if (args.has("json")) {
    printJsonLine({ models: [...models, ...hidden.map((model) => ({ ...model, isHidden: true }))] });
  } else {
    process.stdout.write(inColumns([HEADINGS, ...models.map(cellsOf)]));
    process.stderr.write(`${FOOTER}\n`);
  }
  return models.length === 0 && warnings.length > 0 ? 1 : 0;
}

function cellsOf({
  provider,
  model,
  contextWindow,
  acceptsImages,
  prices,
  isServed,
}: ModelSummary): string[] {
  const seesImages = acceptsImages ? "yes" : "no";
  return [
    provider,
    model,
    contextWindow?.toLocaleString("en-US") ?? "unknown",
    acceptsImages === null ? "unknown" : seesImages,
    ...[prices?.input, prices?.cachedInput, prices?.output].map((price) => String(price ?? "unknown")),
    isServed ? "server" : "catalog",
  ].map((cell) => printable(cell).replace(/\s/g, " "));
}
