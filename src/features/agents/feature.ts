import type { Feature } from "../../engine/feature.ts";
import { Root } from "./root.ts";

/** A child gets its part from the tree that opens it. */
export const agentsFeature: Feature = (context) =>
  context.request.agent ? {} : new Root(context).contribution();
