import type { Kind } from "./kind.ts";

export const MCP_KINDS = {
  mcpServer: {
    about: "an MCP server, or one of its tools",
    outcomes: {
      skipped: { by: ["code"], rule: "Its settings are wrong, or requirements do not list it." },
      failed: { by: ["code"], rule: "It could not be started or reached." },
      restarted: { by: ["code"], rule: "It had ended or lost its session, and a call needed it." },
      cut: { by: ["code"], rule: "The tool's parameters are over `tool_input_schema_max_bytes`." },
      hidden: { by: ["code"], rule: "The tool's definition is broken, or over a plugin's allowance." },
    },
  },
  elicitation: {
    about: "a question that an MCP server has for the user",
    outcomes: {
      answered: { by: ["user"], rule: "The user accepted it." },
      declined: {
        by: ["user", "code"],
        rule: "The user declined or cancelled; or, by `code`, the policy does not allow asking, or there was nobody to ask.",
      },
    },
  },
} as const satisfies Record<string, Kind>;
