// The settings that requirements fix. They become the topmost layers.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../base/errors.ts";
import { describeKey, type Layer, locateKey, originOf, type Warn } from "./layer.ts";
import type { Requirements } from "./requirements.ts";
import { isTable, type KeyPath, tableWith, tableWithout, valueAt } from "./toml.ts";

const REVIEWER_KEYS = ["model", "policy", "timeout_ms", "scorer_model", "max_score_lag"];
const FEATURE_ALIASES = new Map([
  ["auto_review", "guardian_approval"],
  ["request_permissions", "exec_permission_approvals"],
]);

interface FixedSetting {
  readonly layer: Layer;
  /** Its key in the requirements file. */
  readonly written: KeyPath;
  /** Its key in config.toml. */
  readonly path: KeyPath;
  readonly value: unknown;
}

export function withRequiredSettings(
  chosen: readonly Layer[],
  requirements: readonly Requirements[],
  warn: Warn,
): readonly Layer[] {
  const fixed = requirements.flatMap(fixedSettings);
  let below = chosen;
  for (const setting of fixed) {
    const { layer, written, path, value } = setting;
    checkAgreement(setting, fixed);
    const origin = originOf(chosen, path);
    if (origin && !agrees(valueAt(origin.table, path), value)) {
      warn(`${describeKey(origin, path)} is ignored, because ${describeKey(layer, written)} fixes it.`);
    }
    // A table, such as a provider or a profile, is required as a whole: no other layer may add a key to it.
    if (isTable(value)) below = below.map((other) => ({ ...other, table: tableWithout(other.table, path) }));
  }
  return [...below, ...fixed.map(({ layer, path, value }) => ({ ...layer, table: tableWith(path, value) }))];
}

function fixedSettings({ layer }: Requirements): FixedSetting[] {
  const namesIn = (key: string): string[] => Object.keys(layer.table[key] ?? {});
  const fix = (written: KeyPath, path = written): FixedSetting => {
    return { layer, written, path, value: valueAt(layer.table, written) };
  };
  const profiles = namesIn("permissions").filter((name) => name !== "filesystem" && name !== "network");
  const features = ["features", "feature_requirements"].flatMap((key) =>
    namesIn(key).map((name) => fix([key, name], ["features", FEATURE_ALIASES.get(name) ?? name])),
  );
  return [
    fix(["allow_login_shell"]),
    fix(["model_provider"]),
    fix(["model_catalog_json"]),
    fix(["otel"]),
    fix(["cli_auth_credentials_store"]),
    fix(["feedback", "enabled"]),
    fix(["guardian_policy_config"], ["auto_review", "policy"]),
    ...REVIEWER_KEYS.map((key) => fix(["auto_review", key])),
    ...namesIn("model_providers").map((id) => fix(["model_providers", id])),
    ...profiles.map((name) => fix(["permissions", name])),
    ...features,
  ].filter(({ value }) => value !== undefined);
}

/** A feature may be written as a table, whose `enabled` is its switch. */
function agrees(chosen: unknown, required: unknown): boolean {
  if (typeof required === "boolean" && isTable(chosen)) return (chosen.enabled ?? true) === required;
  return isDeepStrictEqual(chosen, required);
}

function checkAgreement({ layer, written, path, value }: FixedSetting, all: readonly FixedSetting[]): void {
  const rival = all.find(
    (other) => isDeepStrictEqual(other.path, path) && !isDeepStrictEqual(other.value, value),
  );
  if (rival === undefined) return;
  throw new TiroError(
    `${describeKey(layer, written)} conflicts with ${locateKey(rival.layer, rival.written)}. Make the two agree.`,
  );
}
