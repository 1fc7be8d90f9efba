// `[models.new_thread]` in requirements.toml: it beats every file's choice of model, and yields to one for this run.
import { describeKey, type Layer, type Warn } from "./layer.ts";
import type { Requirements } from "./requirements.ts";
import { tableOf, valueAt } from "./toml.ts";
import type { UserLayers } from "./user-layers.ts";

const PREFIX = ["models", "new_thread"];
/** An effort goes with its model, so whoever chooses one of the two gets neither default. */
const GROUPS = [["model", "model_reasoning_effort"], ["service_tier"]];

export function withNewThreadDefaults(
  user: UserLayers,
  requirements: readonly Requirements[],
  warn: Warn,
): UserLayers {
  const setting = requirements.filter(({ layer }) => "models" in layer.table);
  if (setting.length === 0) return user;
  const forThisRun = [...user.below, ...user.above].filter(
    ({ kind }) => kind === "profile" || kind === "commandLine",
  );
  const isChosen = (key: string): boolean => forThisRun.some(({ table }) => table[key] !== undefined);
  const open = GROUPS.filter((keys) => !keys.some(isChosen)).flat();
  const defaults = setting.map(({ layer }): Layer => {
    const entries = open.map((key) => [key, valueAt(layer.table, [...PREFIX, key])] as const);
    for (const [key] of entries.filter(([, value]) => value !== undefined && typeof value !== "string"))
      warn(
        `${describeKey(layer, [...PREFIX, key])} is not enforced: it must be a string. Tell whoever manages this machine.`,
      );
    const table = tableOf(entries.filter(([, value]) => typeof value === "string"));
    return { ...layer, kind: "system", prefix: PREFIX, table };
  });
  return { ...user, above: [...defaults, ...user.above] };
}
