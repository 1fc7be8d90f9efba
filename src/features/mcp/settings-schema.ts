// One table under `[mcp_servers]`.
import * as v from "valibot";
import { httpUrl } from "../../base/urls.ts";
import {
  filledText,
  flag,
  mapOf,
  oneOf,
  orIgnored,
  table,
  text,
  texts,
  wholeNumber,
} from "../../config/schema.ts";

const POSITIVE = "a number over 0";

function positive(): v.GenericSchema<unknown, number> {
  return v.pipe(v.union([v.number(), v.bigint()], POSITIVE), v.transform(Number), v.gtValue(0, POSITIVE));
}

function approvalMode(): v.GenericSchema<unknown, "auto" | "prompt" | "writes" | "approve"> {
  return oneOf(["auto", "prompt", "writes", "approve"]);
}

function variableNames(): v.GenericSchema<unknown, string[]> {
  const named = v.pipe(
    v.object({ name: text }),
    v.transform(({ name }) => name),
  );
  return v.array(v.union([text, named], "a list of names"), "a list of names");
}

function url(): v.GenericSchema<unknown, string> {
  return v.pipe(
    text,
    v.check((given) => httpUrl(given) !== undefined, "an http or https URL"),
  );
}

function port(): v.GenericSchema<unknown, number> {
  return v.pipe(wholeNumber(0), v.maxValue(65_535, "a port"));
}

// Each is built only where its key is set, since every start reads every server.
export const serverSchema = table(() => ({
  command: filledText,
  args: texts,
  env: mapOf(text),
  env_vars: v.lazy(variableNames),
  cwd: filledText,
  url: v.lazy(url),
  bearer_token: filledText,
  bearer_token_env_var: filledText,
  http_headers: mapOf(text),
  env_http_headers: mapOf(text),
  http_headers_helper: filledText,
  http_headers_helper_env_vars: orIgnored(texts),
  tool_input_schema_max_bytes: orIgnored(wholeNumber(1)),
  scopes: texts,
  oauth_resource: v.lazy(url),
  oauth: table(() => ({ client_id: filledText, client_secret: filledText, callback_port: port() })),
  enabled: flag,
  required: flag,
  startup_timeout_sec: v.lazy(positive),
  startup_timeout_ms: v.lazy(positive),
  tool_timeout_sec: v.lazy(positive),
  enabled_tools: texts,
  disabled_tools: texts,
  omit_tools_from: texts,
  supports_parallel_tool_calls: flag,
  default_tools_approval_mode: v.lazy(approvalMode),
  tools: mapOf(
    table(() => ({ approval_mode: approvalMode(), output_token_limit: orIgnored(wholeNumber(1)) })),
  ),
}));

export type ServerValues = v.InferOutput<typeof serverSchema>;

export const sharedSchema = table(() => ({
  mcp_optional_startup_grace_ms: wholeNumber(0),
  mcp_oauth_callback_port: v.lazy(port),
  mcp_oauth_callback_url: v.lazy(url),
}));
