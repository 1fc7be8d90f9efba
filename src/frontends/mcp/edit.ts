// `tiro mcp add` and `tiro mcp remove`.
import type { Engine } from "../../engine/engine.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { checkRegistration, say, serverName } from "./shared.ts";

const URL_FLAGS = [
  "bearer-token-env-var",
  "oauth-client-id",
  "oauth-client-secret",
  "oauth-resource",
] as const;

export async function add(args: Arguments, engine: Engine): Promise<number> {
  const name = serverName(args);
  const [command, ...words] = args.operands.slice(1);
  if (args.has("url") === (command !== undefined))
    throw new UsageError("tiro mcp add needs either --url URL or -- COMMAND.");
  const table = command === undefined ? endpointTable(args) : programTable(command, words, args);
  await engine.request("addMcpServer", { name, table });
  say(`Added global MCP server '${name}'.`);
  return 0;
}

export async function remove(args: Arguments, engine: Engine): Promise<number> {
  const name = serverName(args);
  const { wasFound, definedIn } = await engine.request("removeMcpServer", {
    config: configRequest(args),
    name,
  });
  if (!wasFound) say(`No MCP server named '${name}' found.`);
  else if (definedIn)
    say(`Turned off MCP server '${name}'. It is defined in ${definedIn}, which Tiro does not change.`);
  else say(`Removed global MCP server '${name}'.`);
  return 0;
}

function programTable(command: string, words: readonly string[], args: Arguments): Record<string, unknown> {
  const foreign = URL_FLAGS.find((flag) => args.has(flag));
  if (foreign) throw new UsageError(`--${foreign} goes with --url, not with a command.`);
  const variables = args.values("env").map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    // The word is not repeated, since it may be a key.
    if (key === undefined) throw new UsageError("--env takes KEY=VALUE.");
    return [key, value];
  });
  return {
    command,
    ...(words.length > 0 && { args: words }),
    ...(variables.length > 0 && { env: Object.fromEntries(variables) }),
  };
}

function endpointTable(args: Arguments): Record<string, unknown> {
  if (args.has("env")) throw new UsageError("--env goes with a command, not with --url.");
  if (args.has("oauth-client-secret") && !args.has("oauth-client-id"))
    throw new UsageError("--oauth-client-secret needs --oauth-client-id.");
  checkRegistration(args);
  const oauth = defined({
    client_id: args.value("oauth-client-id"),
    client_secret: args.value("oauth-client-secret"),
  });
  return defined({
    url: args.value("url"),
    bearer_token_env_var: args.value("bearer-token-env-var"),
    oauth_resource: args.value("oauth-resource"),
    oauth: args.has("oauth-client-id") ? oauth : undefined,
  });
}

function defined(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
