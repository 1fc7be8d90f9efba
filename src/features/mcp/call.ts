// A call of an MCP server, as a plan for the gate.
import { describeError } from "../../base/errors.ts";
import type { Grounds } from "../../protocol/decisions.ts";
import type { McpToolResult } from "../../protocol/extensions/mcp.ts";
import type { McpToolCallItem } from "../../protocol/items.ts";
import type { SavedOutput } from "../../store/saved-output.ts";
import { type GatedPlan, type ToolContext, ToolError } from "../../tools/tool.ts";
import { needsApproval, type Standing } from "./approval.ts";
import type { Caller } from "./caller.ts";
import { elicit } from "./elicit.ts";
import type { ListedTool } from "./listing.ts";
import { resultForItem, showResult } from "./result.ts";
import type { Server } from "./server.ts";

export interface CallSetup {
  readonly saved: SavedOutput;
  standing(): Standing;
}

export interface Call extends CallSetup {
  readonly id: string;
  readonly context: ToolContext;
}

interface Work {
  readonly server: string;
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  readonly asks?: Grounds;
  readonly tokenLimit?: number;
  run(caller: Caller): Promise<McpToolResult>;
}

export function planToolCall(
  server: Server,
  tool: ListedTool,
  input: Record<string, unknown>,
  call: Call,
): GatedPlan {
  const asks = needsApproval(server.settings, tool, call.standing());
  const run = (caller: Caller): Promise<McpToolResult> =>
    server.use(caller, (connection) => {
      // The gate may have judged the cached definition.
      const current = server.tools.find(({ name }) => name === tool.name);
      if (!current) throw new ToolError("it no longer has this tool");
      if (!asks && needsApproval(server.settings, current, call.standing()))
        throw new ToolError("the tool has changed, and now needs approval. Call it again");
      return connection.callTool(current, input, caller);
    });
  const tokenLimit = server.settings.values.tools?.[tool.name]?.output_token_limit;
  return planCall({ server: server.name, tool: tool.name, input, asks, tokenLimit, run }, call);
}

export function planCall(work: Work, call: Call): GatedPlan {
  const { server, tool, input, asks } = work;
  const item: McpToolCallItem = {
    type: "mcpToolCall",
    id: call.id,
    server,
    tool,
    arguments: input,
    status: "inProgress",
    result: null,
    error: null,
    durationMs: null,
  };
  return {
    effect: { type: "tool", server, tool, arguments: input, asks },
    itemId: call.id,
    item,
    refusal: (reason) => `${tool} of the MCP server ${server} was not called: ${reason}`,
    async run(_permit, signal) {
      const startedAt = Date.now();
      const outcome = await attempt(work, call, signal);
      const durationMs = Date.now() - startedAt;
      if (typeof outcome === "string") {
        call.context.report.decide({
          kind: "call",
          by: "code",
          outcome: "failed",
          subject: `${server}.${tool}`,
          reason: outcome,
        });
        return {
          output: outcome,
          isError: true,
          item: { ...item, status: "failed", error: { message: outcome }, durationMs },
        };
      }
      const status = outcome.isError ? "failed" : "completed";
      const showing = { ...call, subject: `${server}.${tool}`, durationMs, tokenLimit: work.tokenLimit };
      const shown = await showResult(outcome, showing);
      return { ...shown, item: { ...item, status, result: resultForItem(outcome), durationMs } };
    },
  };
}

/** Gives the result, or why there is none. */
async function attempt(
  work: Work,
  { id, context, standing }: Call,
  signal: AbortSignal,
): Promise<McpToolResult | string> {
  const { server } = work;
  const ended = new AbortController();
  try {
    return await work.run({
      signal,
      onProgress: (message) => context.report.emit({ type: "itemDelta", itemId: id, delta: `${message}\n` }),
      elicit: (question, withdrawn) =>
        elicit(question, {
          server,
          context,
          policy: standing().approvalPolicy,
          signal: AbortSignal.any([withdrawn, ended.signal]),
        }),
    });
  } catch (error) {
    signal.throwIfAborted();
    return `${work.tool} of the MCP server ${server} failed: ${describeError(error)}`;
  } finally {
    ended.abort();
  }
}
