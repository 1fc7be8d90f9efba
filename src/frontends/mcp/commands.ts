import type { Command } from "../cli/command.ts";

const CONFIG = ["config", "profile", "cd", "enable", "disable"] as const;
const loadEdit = () => import("./edit.ts");
const loadShow = () => import("./show.ts");
const loadLogin = () => import("./login.ts");

export const MCP_COMMANDS: readonly Command[] = [
  { path: ["mcp"], usage: "COMMAND", summary: "Manage MCP servers", flags: [], operands: 0 },
  {
    path: ["mcp", "add"],
    usage: "NAME (--url URL | -- COMMAND...)",
    summary: "Add an MCP server to your config",
    flags: [
      "env",
      "url",
      "bearer-token-env-var",
      "oauth-client-id",
      "oauth-client-secret",
      "oauth-resource",
      "oauth-client-registration",
      ...CONFIG,
    ],
    operands: Number.POSITIVE_INFINITY,
    load: async () => (await loadEdit()).add,
  },
  {
    path: ["mcp", "list"],
    usage: "",
    summary: "List the MCP servers",
    flags: ["json", ...CONFIG],
    operands: 0,
    load: async () => (await loadShow()).list,
  },
  {
    path: ["mcp", "get"],
    usage: "NAME",
    summary: "Show one server's settings",
    flags: ["json", ...CONFIG],
    operands: 1,
    load: async () => (await loadShow()).get,
  },
  {
    path: ["mcp", "remove"],
    usage: "NAME",
    summary: "Remove a server",
    flags: CONFIG,
    operands: 1,
    load: async () => (await loadEdit()).remove,
  },
  {
    path: ["mcp", "login"],
    usage: "NAME",
    summary: "Log in to a server with OAuth",
    flags: ["scopes", "no-browser", "oauth-client-registration", ...CONFIG],
    operands: 1,
    load: async () => (await loadLogin()).login,
  },
  {
    path: ["mcp", "logout"],
    usage: "NAME",
    summary: "Remove a server's saved login",
    flags: CONFIG,
    operands: 1,
    load: async () => (await loadLogin()).logout,
  },
];
