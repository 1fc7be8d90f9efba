import { fileURLToPath } from "node:url";

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

export const PLAIN = pathOf("plain-server.js");
export const MODERN = pathOf("modern-server.js");
export const EVERYTHING = pathOf("../../node_modules/@modelcontextprotocol/server-everything/dist/index.js");
export const FILESYSTEM = pathOf("../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

/** The TOML of a server that Node runs. */
export function nodeServer(name, args, extra = "required = true") {
  const command = JSON.stringify(process.execPath);
  return `[mcp_servers.${JSON.stringify(name)}]\ncommand = ${command}\nargs = ${JSON.stringify(args)}\n${extra}\n`;
}

export const plainServer = (name, options = {}, extra = undefined) =>
  nodeServer(name, [PLAIN, JSON.stringify(options)], extra);
