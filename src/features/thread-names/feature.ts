import { once } from "../../base/async.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Namer } from "./namer.ts";

export const threadNamesFeature: Feature = (context) => {
  let namer: Namer | undefined;
  const load = once(async () => {
    namer = new (await import("./namer.ts")).Namer(context);
    return namer.handlers;
  });
  return { requests: load, close: async () => namer?.close() };
};
