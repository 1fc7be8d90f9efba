// Claude Code's MCP servers, as tables of `[mcp_servers]`.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { shellJoin } from "../../base/text.ts";
import { httpUrl } from "../../base/urls.ts";
import { type Table, valueAt } from "../../config/toml.ts";
import { entriesAt, type Place } from "./place.ts";

const texts = v.optional(v.record(v.string(), v.string()), {});
const Program = v.object({
  type: v.optional(v.literal("stdio")),
  command: v.pipe(v.string(), v.nonEmpty()),
  args: v.optional(v.array(v.string()), []),
  env: texts,
});
const Service = v.object({
  type: v.optional(v.picklist(["http", "streamable-http"])),
  url: v.pipe(
    v.string(),
    v.check((url) => httpUrl(url) !== undefined),
  ),
  headers: texts,
});
const VARIABLE = /^\$\{(\w+)\}$/;

type Server = v.InferOutput<typeof Program> | v.InferOutput<typeof Service>;

export function findServers(place: Place): void {
  const { project, stateFile } = place;
  const state = place.readJson(stateFile);
  const source = project ? join(project, ".mcp.json") : stateFile;
  const inProject = project ? Object.fromEntries(entriesAt(state, "projects", project)) : {};
  // Any part of such a server may be a secret, even the path of its address.
  for (const [name] of entriesAt(inProject, "mcpServers"))
    place.leaveOut(`The MCP server ${name}`, "it is private, and would lie in the project. Use tiro mcp add");
  const refused = [inProject.disabledMcpjsonServers].flat();
  for (const [name, written] of entriesAt(project ? place.readJson(source) : state, "mcpServers"))
    if (!refused.includes(name))
      place.attempt(`The MCP server ${name}`, () => offerServer(place, source, name, written));
}

function offerServer(place: Place, source: string, name: string, written: unknown): void {
  const server = readServer(written);
  if (!/^[\w-]+$/.test(name)) throw new TiroError("a name may have only letters, digits, _ and -");
  const settings = "command" in server ? programSettings(server) : serviceSettings(server);
  if (JSON.stringify(settings).includes("${")) throw new TiroError("Tiro cannot fill in its variables");
  // The agent can write .mcp.json, and a server runs outside the sandbox.
  const isShared = place.project !== null;
  const about = {
    kind: "server",
    name,
    source,
    detail: `${isShared ? "(off) " : ""}${describe(server)}`,
  } as const;
  place.offerSetting(about, ["mcp_servers", name], { ...settings, ...(isShared && { enabled: false }) });
}

function readServer(written: unknown): Server {
  const isService = valueAt(written, ["url"]) !== undefined && valueAt(written, ["command"]) === undefined;
  const parsed = v.safeParse(isService ? Service : Program, written);
  if (parsed.success) return parsed.output;
  // The parser's own message would quote the value, which may be a token.
  const field = v.getDotPath(parsed.issues[0]) ?? "type";
  throw new TiroError(
    field === "type" ? "it is neither a program nor streamable HTTP" : `its ${field} is missing or not valid`,
  );
}

function describe(server: Server): string {
  if (!("command" in server)) return server.url;
  const variables = Object.keys(server.env).map((name) => `${name}=… `);
  return variables.join("") + shellJoin([server.command, ...server.args]);
}

function programSettings({ command, args, env }: v.InferOutput<typeof Program>): Table {
  const passed = Object.keys(env).filter((name) => VARIABLE.exec(env[name] ?? "")?.[1] === name);
  const fixed = Object.entries(env).filter(([name]) => !passed.includes(name));
  return withoutEmpty({ command, args, env_vars: passed, env: Object.fromEntries(fixed) });
}

function serviceSettings({ url, headers }: v.InferOutput<typeof Service>): Table {
  const fixed: Record<string, string> = {};
  const named: Record<string, string> = {};
  let bearer = "";
  for (const [header, value] of Object.entries(headers)) {
    const token = /^authorization$/i.test(header) && /^Bearer \$\{(\w+)\}$/.exec(value)?.[1];
    const variable = VARIABLE.exec(value)?.[1];
    if (token) bearer = token;
    else if (variable) named[header] = variable;
    else fixed[header] = value;
  }
  return withoutEmpty({ url, bearer_token_env_var: bearer, http_headers: fixed, env_http_headers: named });
}

function withoutEmpty(table: Readonly<Record<string, object | string>>): Table {
  return Object.fromEntries(Object.entries(table).filter(([, value]) => Object.keys(value).length > 0));
}
