// Validates every message of a full app-server run against the schema that Codex generates.
// Usage: npm run build && node scripts/check-app-server-schema.mjs [PATH_OF_CODEX]
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Ajv from "ajv";
import { installCodex } from "../bench/codex.mjs";
import { fullRun } from "../test/app-server/full-run.mjs";
import { World } from "../test/support/world.mjs";

const TIME_LIMIT_MS = 120_000;

/** The schema does not tie results to methods. These are the ones not named after their parameters. */
const RESULTS = {
  "account/logout": "LogoutAccountResponse",
  "account/securitySetup/read": "GetAccountSecuritySetupResponse",
  "accountSession/list": "AccountSessionsResponse",
  "config/batchWrite": "ConfigWriteResponse",
  "config/value/write": "ConfigWriteResponse",
  "configRequirements/read": "ConfigRequirementsReadResponse",
  "windowsSandbox/readiness": "WindowsSandboxReadinessResponse",
  "externalAgentConfig/import/readHistories": "ExternalAgentConfigImportHistoriesReadResponse",
  "remoteControl/status/read": "RemoteControlStatusReadResponse",
};

function generateSchema(codex, world) {
  const folder = join(world.root, "schema");
  const args = ["app-server", "generate-json-schema", "--experimental", "--out", folder];
  execFileSync(codex, args, { env: world.env, stdio: ["ignore", "ignore", "inherit"] });
  return JSON.parse(readFileSync(join(folder, "codex_app_server_protocol.schemas.json"), "utf8"));
}

function resultName(method, { definitions }) {
  const request = definitions.ClientRequest.oneOf.find(
    ({ properties }) => properties.method.enum[0] === method,
  );
  const [, name] = /(\w+)Params"/.exec(JSON.stringify(request?.properties.params ?? {})) ?? [];
  return RESULTS[method] ?? `${name}Response`;
}

/** What a message is called, the type that it must have, and the part of it that has that type. */
function expectation(message, client, schema) {
  if (message.method) {
    return [message.method, "id" in message ? "ServerRequest" : "ServerNotification", message];
  }
  const method = client.methods.get(message.id);
  if (message.error) return [`error of ${method}`, "JSONRPCError", message];
  // The schema has no type for this result.
  if (method === "modelProvider/default/set") return [`result of ${method}`, "JSONRPCResponse", message];
  const result = method === "thread/timeline/list" ? withSchemaSpelling(message.result) : message.result;
  return [`result of ${method}`, resultName(method, schema), result];
}

/** The JSON schema says `turn_id` of a turn's start and end. Codex itself sends `turnId`, as its types say. */
function withSchemaSpelling(page) {
  return { ...page, data: page.data.map((entry) => ({ ...entry, turn_id: entry.turnId })) };
}

function validateAll(client, schema) {
  const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "codex");
  const kinds = new Set();
  const faults = [];
  for (const message of client.messages) {
    const [kind, type, value] = expectation(message, client, schema);
    const validate = ajv.getSchema(`codex#/definitions/${type in schema.definitions ? "" : "v2/"}${type}`);
    kinds.add(kind);
    if (!validate) faults.push(`${kind}: the schema has no ${type}`);
    else if (!validate(value)) {
      // The errors of the other methods' variants say nothing.
      const errors = validate.errors.filter(({ instancePath }) => instancePath !== "/method").slice(0, 8);
      faults.push(`${kind}: ${ajv.errorsText(errors)}\n${JSON.stringify(value)}`);
    }
  }
  return { kinds, faults };
}

const codex = process.argv[2] ? resolve(process.argv[2]) : installCodex();
const world = new World();
const timer = setTimeout(() => {
  console.error("The run did not end.");
  world.close();
  process.exit(2);
}, TIME_LIMIT_MS);
try {
  const schema = generateSchema(codex, world);
  const client = await fullRun(world);
  const { kinds, faults } = validateAll(client, schema);
  console.log([...[...kinds].sort(), "", ...faults].join("\n"));
  console.log(`${client.messages.length} messages of ${kinds.size} kinds: ${faults.length} invalid.`);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  clearTimeout(timer);
  world.close();
}
