// The parameters that several requests share.
import * as v from "valibot";
import type { ConfigRequest, ThreadQuery } from "./requests.ts";

const text = v.optional(v.string());
const texts = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());

export const ConfigRequestSchema: v.GenericSchema<unknown, ConfigRequest> = v.object({
  cwd: v.string(),
  overrides: texts,
  flags: v.optional(v.record(v.string(), v.unknown())),
  profile: text,
  readOnlyByDefault: flag,
  permissionProfile: text,
  ignoreRules: flag,
  enableFeatures: texts,
  disableFeatures: texts,
  extraWritableRoots: texts,
  environments: texts,
  oss: v.optional(v.object({ provider: text })),
  provider: text,
  local: flag,
  strict: flag,
  ignoreUserConfig: flag,
});

export const ThreadQuerySchema: v.GenericSchema<unknown, ThreadQuery> = v.variant("type", [
  v.object({ type: v.literal("named"), idOrName: v.string() }),
  v.object({ type: v.literal("latest"), cwd: text }),
]);
