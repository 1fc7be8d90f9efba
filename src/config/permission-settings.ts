// The values of the permission keys that config.toml and requirements.toml share.
import * as v from "valibot";
import { anyTable, filledText, flag, mapOf, oneOf, table, text, wholeNumber } from "./schema.ts";
import { isTable } from "./toml.ts";

export const approvalPolicy = v.lazy((input) => {
  if (isTable(input) && "granular" in input) return granularApproval();
  return v.pipe(
    oneOf(["untrusted", "on-request", "on-failure", "never"], " or a `granular` table"),
    v.transform((name) => (name === "on-failure" ? "on-request" : name)),
  );
});

function granularApproval() {
  const approvalSwitch = v.optional(flag, false);
  const switches = v.object({
    sandbox_approval: approvalSwitch,
    rules: approvalSwitch,
    mcp_elicitations: approvalSwitch,
    request_permissions: approvalSwitch,
    skill_approval: approvalSwitch,
  });
  return v.object({ granular: v.pipe(anyTable, switches) });
}

export const reviewer = v.lazy(() =>
  v.pipe(
    oneOf(["user", "auto_review", "guardian_subagent"]),
    v.transform((name) => (name === "user" ? "user" : "auto_review")),
  ),
);

export const autoReview = table(() => ({
  model: filledText,
  policy: text,
  timeout_ms: wholeNumber(1),
  scorer_model: filledText,
  max_score_lag: wholeNumber(0),
}));

/** A URL would match no host, and so would quietly deny nothing. */
export const hostPattern = v.lazy(() =>
  v.pipe(text, v.regex(/^[^\s/]+$/, "a host pattern such as example.com or *.example.com, not a URL")),
);

/** The keys that every network table has, wherever it stands. */
export function networkEntries() {
  return {
    enabled: flag,
    domains: mapOf(oneOf(["allow", "deny"]), hostPattern),
    unix_sockets: mapOf(oneOf(["allow", "deny", "none"])),
    allow_local_binding: flag,
    allow_upstream_proxy: flag,
    dangerously_allow_all_unix_sockets: flag,
  };
}

export const network = table(() => ({
  ...networkEntries(),
  mode: oneOf(["full", "limited"]),
  enable_socks5: flag,
}));

const access = v.lazy(() => oneOf(["read", "write", "deny", "none"]));

export const profileName = v.lazy(() =>
  v.pipe(text, v.regex(/^[^:]/, "a name without a leading colon, which marks the built-in profiles")),
);

export const permissionProfile = table(() => ({
  extends: filledText,
  workspace_roots: mapOf(flag),
  filesystem: v.pipe(
    anyTable,
    v.objectWithRest(
      { glob_scan_max_depth: v.optional(wholeNumber(1)) },
      v.lazy((input) => (isTable(input) ? mapOf(access) : access)),
    ),
  ),
  network,
}));

export type NetworkSettings = v.InferOutput<typeof network>;
export type ProfileSettings = v.InferOutput<typeof permissionProfile>;
