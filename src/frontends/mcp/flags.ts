import type { Flag } from "../cli/flag.ts";

export const MCP_FLAGS = {
  env: { value: "KEY=VALUE", help: "Give the server this variable; may be repeated" },
  url: { value: "URL", help: "The address of a streamable HTTP server" },
  "bearer-token-env-var": { value: "NAME", help: "The variable that holds its token" },
  "oauth-client-id": { value: "ID", help: "Log in as this registered client" },
  "oauth-client-secret": { value: "SECRET", help: "That client's secret" },
  "oauth-resource": { value: "URL", help: "The resource to ask a token for" },
  "oauth-client-registration": { value: ["auto", "cimd", "dcr"] },
  scopes: { value: "A,B", help: "The scopes to ask for" },
  "no-browser": { help: "Only print the address to visit" },
} as const satisfies Record<string, Flag>;
