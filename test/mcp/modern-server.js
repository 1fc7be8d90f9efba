// A server that speaks only the protocol of 2026, which has no `initialize`.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(
  () => {
    const server = new McpServer({ name: "modern", version: "1" });
    server.registerTool("greet", { annotations: { readOnlyHint: true } }, () => ({
      content: [{ type: "text", text: "hello from 2026" }],
    }));
    return server;
  },
  { legacy: "reject" },
);
