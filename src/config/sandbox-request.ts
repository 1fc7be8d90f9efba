// Which sandbox mode or permission profile the settings ask for, among the profiles that are allowed.
import { describeSetting, originOf } from "./layer.ts";
import { brokenLimit, type Choice, enforce, placeOf, profileLimits, type SandboxMode } from "./limits.ts";
import type { Sources } from "./sources.ts";

export const FULL_ACCESS_PROFILE = ":danger-full-access";

const PROFILE_OF_MODE = {
  "read-only": ":read-only",
  "workspace-write": ":workspace",
  "danger-full-access": FULL_ACCESS_PROFILE,
  "external-sandbox": FULL_ACCESS_PROFILE,
} as const satisfies Record<SandboxMode, string>;

/** With both, the mode comes from a higher layer: it rules, and the profile adds only its restrictions. */
export interface SandboxRequest {
  readonly mode: Choice<SandboxMode> | undefined;
  readonly profile: Choice<string> | undefined;
  /** Requirements list the profiles, so `[sandbox_workspace_write]` must not widen one. */
  readonly isFixed: boolean;
}

export function sandboxRequest(sources: Sources, writesByDefault: boolean): SandboxRequest {
  const { settings, layers, requirements, warn } = sources;
  const last = layers.findLast(({ table }) => "sandbox_mode" in table || "default_permissions" in table);
  const written = last === originOf(layers, ["default_permissions"]) ? undefined : settings.sandbox_mode;
  let mode = written && { value: written, place: placeOf(layers, "sandbox_mode") };
  let profile = chosenProfile(sources);

  if (mode === undefined && profile === undefined) {
    mode = { value: writesByDefault ? "workspace-write" : "read-only", place: undefined };
    if (settings.permissions && originOf(layers, ["permissions"])?.kind !== "required") {
      warn(
        `${describeSetting(layers, ["permissions"])} has no effect until \`default_permissions\` or -P names a profile.`,
      );
    }
  }

  const limits = profileLimits(requirements);
  if (limits.length === 0) return { mode, profile, isFixed: false };

  profile &&= { ...profile, value: enforce(profile, limits, warn) };
  if (mode === undefined) return { mode, profile, isFixed: true };
  const asProfile = { value: PROFILE_OF_MODE[mode.value], place: mode.place };
  if (brokenLimit(asProfile.value, limits) === undefined) {
    return profile
      ? { mode, profile, isFixed: true }
      : { mode: undefined, profile: asProfile, isFixed: true };
  }
  const preferred = profile ? [profile.value] : [];
  const preferring = limits.map((limit) => ({ ...limit, allowed: [...preferred, ...limit.allowed] }));
  const fallback = { value: enforce<string>(asProfile, preferring, warn), place: profile?.place };
  return { mode: undefined, profile: fallback, isFixed: true };
}

function chosenProfile({ settings, layers, requirements }: Sources): Choice<string> | undefined {
  const key = "default_permissions";
  if (settings[key] !== undefined) return { value: settings[key], place: placeOf(layers, key) };
  const required = requirements.findLast(({ values }) => values[key] !== undefined);
  const value = required?.values[key];
  return required && value ? { value, place: placeOf([required.layer], key) } : undefined;
}
