// The keys of config.toml that Tiro uses, and the values that each allows.
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import { SANDBOX_MODES } from "../protocol/policies.ts";
import { describeKey, type Layer, mergeLayers, originOf } from "./layer.ts";
import { isTable } from "./toml.ts";

// A message completes "KEY must be ...". Only `oneOf` quotes the value, because any other may be a token.
const text = v.string("a string");
const filledText = v.pipe(text, v.nonEmpty("a string that is not empty"));
const texts = v.array(v.string("a list of strings"), "a list of strings");
const flag = v.boolean("true or false");
const anyTable = v.custom<Record<string, unknown>>(isTable, "a table");

function wholeNumber(least: number) {
  const message = `a whole number, ${least} or more`;
  const numeric = v.union([v.number(), v.bigint()], message);
  return v.pipe(numeric, v.transform(Number), v.integer(message), v.minValue(least, message));
}

function oneOf<const Options extends readonly string[]>(options: Options, alternative = "") {
  const allowed = options.map((option) => `"${option}"`).join(", ");
  return v.picklist(options, ({ input }) => {
    const found = typeof input === "string" ? `, not ${JSON.stringify(input)}` : "";
    return `one of ${allowed}${alternative}${found}`;
  });
}

function table<const Entries extends v.ObjectEntries>(entries: Entries) {
  return v.pipe(anyTable, v.partial(v.object(entries)));
}

function mapOf<const Value extends v.GenericSchema>(value: Value, key: v.GenericSchema<string> = text) {
  // `v.record` would silently drop an entry with a name such as "prototype".
  return v.pipe(
    anyTable,
    v.transform((entries) => new Map<string, unknown>(Object.entries(entries))),
    v.map(key, value),
    v.transform((map): Record<string, v.InferOutput<Value>> => Object.fromEntries(map)),
  );
}

export function isHttpUrl(url: string): boolean {
  return /^https?:\/\//i.test(url) && URL.canParse(url);
}

export function isHeaderValue(value: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(value);
}

const url = v.pipe(text, v.check(isHttpUrl, "a URL that starts with http:// or https://"));
const headerName = v.pipe(text, v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "a valid HTTP header name"));
const headerValue = v.pipe(text, v.check(isHeaderValue, "one line of plain text"));
const variableName = v.pipe(text, v.regex(/^[^=\0]+$/, "the name of an environment variable"));
const variableValue = v.pipe(text, v.excludes("\0", "a string without NUL characters"));

const approvalName = oneOf(["untrusted", "on-request", "on-failure", "never"], " or a `granular` table");
const approvalSwitch = v.optional(flag, false);
const approvalSwitches = v.object({
  sandbox_approval: approvalSwitch,
  rules: approvalSwitch,
  mcp_elicitations: approvalSwitch,
  request_permissions: approvalSwitch,
  skill_approval: approvalSwitch,
});
const granularApproval = v.object({ granular: v.pipe(anyTable, approvalSwitches) });

const provider = table({
  name: text,
  base_url: url,
  wire_api: oneOf(["responses", "chat"]),
  env_key: variableName,
  env_key_instructions: text,
  experimental_bearer_token: text,
  requires_openai_auth: flag,
  auth: anyTable,
  query_params: mapOf(text),
  http_headers: mapOf(headerValue, headerName),
  env_http_headers: mapOf(variableName, headerName),
  request_max_retries: wholeNumber(0),
  stream_max_retries: wholeNumber(0),
  stream_idle_timeout_ms: wholeNumber(1),
});

const environmentPolicy = table({
  inherit: oneOf(["all", "core", "none"]),
  ignore_default_excludes: flag,
  exclude: texts,
  include_only: texts,
  filters: mapOf(oneOf(["include", "exclude"])),
  set: mapOf(variableValue, variableName),
});

/** These keys decide which other layers there are, so they are read first. */
export const profileSchema = table({ profile: filledText });
export const projectsSchema = table({
  project_root_markers: texts,
  projects: mapOf(table({ trust_level: oneOf(["trusted", "untrusted"]) })),
});

export const settingsSchema = table({
  model: filledText,
  model_provider: filledText,
  model_providers: mapOf(provider),
  oss_provider: filledText,
  openai_base_url: v.lazy((input) => (input === "" ? text : url)),
  model_reasoning_effort: filledText,
  model_reasoning_summary: oneOf(["auto", "concise", "detailed", "none"]),
  model_verbosity: oneOf(["low", "medium", "high"]),
  service_tier: text,
  model_context_window: wholeNumber(1),
  tool_output_token_limit: wholeNumber(0),
  model_catalog_json: filledText,

  approval_policy: v.lazy((input) =>
    isTable(input) && "granular" in input ? granularApproval : approvalName,
  ),
  sandbox_mode: oneOf(Object.values(SANDBOX_MODES)),
  sandbox_workspace_write: table({
    writable_roots: v.array(
      v.pipe(v.string("a list of paths"), v.nonEmpty("a list of paths")),
      "a list of paths",
    ),
    network_access: flag,
    writable_git: flag,
    exclude_slash_tmp: flag,
    exclude_tmpdir_env_var: flag,
  }),

  instructions: text,
  model_instructions_file: filledText,
  developer_instructions: text,
  include_permissions_instructions: flag,
  include_environment_context: flag,
  include_environment_context_time: flag,
  project_doc_max_bytes: wholeNumber(0),
  project_doc_fallback_filenames: texts,

  allow_login_shell: flag,
  background_terminal_max_timeout: wholeNumber(0),
  shell_environment_policy: environmentPolicy,
  tools: table({ update_plan: table({ enabled: flag }) }),
  features: table({ shell_tool: flag }),
  hide_agent_reasoning: flag,
  show_raw_agent_reasoning: flag,
});

export type Settings = v.InferOutput<typeof settingsSchema>;
export type ProjectsSettings = v.InferOutput<typeof projectsSchema>;
export type ProviderSettings = v.InferOutput<typeof provider>;
export type EnvironmentPolicy = v.InferOutput<typeof environmentPolicy>;

/** Only the merged value is judged, so a higher layer can replace one that Tiro does not accept. */
export function readSettings<Schema extends v.GenericSchema>(
  schema: Schema,
  layers: readonly Layer[],
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, mergeLayers(layers), { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = (issue.path ?? []).flatMap(({ key }) => (typeof key === "string" ? [key] : []));
  throw new TiroError(`${describeKey(originOf(layers, path), path)} must be ${issue.message}.`);
}
