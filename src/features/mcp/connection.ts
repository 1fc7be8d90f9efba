// One session with a server, on the official SDK. Loaded only when a server is really started.
import { Client, type ElicitResult, type RequestOptions, type Tool } from "@modelcontextprotocol/client";
import * as v from "valibot";
import { abortable, once } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { VERSION } from "../../base/version.ts";
import { MAX_TIMER_MS } from "../../config/providers.ts";
import type { McpToolResult } from "../../protocol/extensions/mcp.ts";
import type { Caller, Question, ResourceKind, ResourcePage } from "./caller.ts";
import { SessionLost } from "./caller.ts";
import { Deadline } from "./deadline.ts";
import { explainFailure, isHandshakeRefused, isNetworkError, isSessionLost } from "./failures.ts";
import type { ListedTool, Listing } from "./listing.ts";
import { SILENT } from "./oauth.ts";
import type { ServerSettings } from "./settings.ts";
import { type Link, openLink, type Site } from "./transports.ts";

const TOOL_TIMEOUT_SEC = 300;
const MAX_PAGES = 200;
const RESOURCE_LISTS = {
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
} as const;

// The SDK's own schema would lose every tool over one that is broken.
const ToolPage = v.object({ tools: v.array(v.unknown()), nextCursor: v.nullish(v.string()) });

export interface Listener {
  onToolsChanged(): void;
  onClose(): void;
}

export class Connection {
  readonly #settings: ServerSettings;
  readonly #link: Link;
  readonly #client: Client;
  readonly #listener: Listener;
  readonly #running = new Map<Caller, Deadline>();
  #isPinging = false;

  static async open(
    settings: ServerSettings,
    site: Site,
    listener: Listener,
    signal: AbortSignal,
  ): Promise<Connection> {
    // Asking for the newer protocol first would hang or crash many older servers.
    for (let mode: "legacy" | "auto" = "legacy"; ; mode = "auto") {
      const link = await openLink(settings, site);
      const connection = new Connection(settings, link, listener, mode);
      try {
        signal.throwIfAborted();
        await abortable(connection.#client.connect(link.transport, { timeout: MAX_TIMER_MS }), signal);
        connection.#client.onclose = () => void connection.close();
        return connection;
      } catch (error) {
        await link.close();
        if (mode === "auto" || !isHandshakeRefused(error)) throw explainFailure(error, settings, link);
      }
    }
  }

  private constructor(settings: ServerSettings, link: Link, listener: Listener, mode: "legacy" | "auto") {
    this.#settings = settings;
    this.#link = link;
    this.#listener = listener;
    this.#client = new Client(
      { name: "tiro", version: VERSION },
      {
        capabilities: { elicitation: { form: { applyDefaults: true }, url: {} } },
        versionNegotiation: { mode },
        listChanged: {
          tools: { autoRefresh: false, debounceMs: 0, onChanged: () => listener.onToolsChanged() },
        },
        logger: SILENT,
      },
    );
    this.#client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) =>
      this.#elicit(params, mcpReq.signal),
    );
    this.#client.onerror = () => void this.#checkAlive();
  }

  get description(): Omit<Listing, "tools"> {
    return {
      serverInfo: this.#client.getServerVersion() ?? null,
      capabilities: this.#client.getServerCapabilities() ?? {},
      instructions: this.#client.getInstructions() ?? null,
    };
  }

  /** Every page, unchecked. */
  async listTools(caller: Caller): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const pages: unknown[][] = [];
    let cursor: string | undefined;
    do {
      if (pages.length === MAX_PAGES)
        throw new TiroError(`its list of tools goes on after ${MAX_PAGES} pages`);
      const request = { method: "tools/list", params: { cursor } };
      const page = await this.#ask(caller, (options) => this.#client.request(request, ToolPage, options));
      pages.push(page.tools);
      cursor = page.nextCursor || undefined;
    } while (cursor);
    return pages.flat();
  }

  async callTool(tool: ListedTool, input: Record<string, unknown>, caller: Caller): Promise<McpToolResult> {
    // Without the output schema, a result that strays from it still reaches the model.
    const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema ?? {} } as Tool;
    return this.#ask(caller, (options) =>
      this.#client.callTool({ name: tool.name, arguments: input }, { ...options, toolDefinition }),
    );
  }

  async listResources(kind: ResourceKind, cursor: string | undefined, caller: Caller): Promise<ResourcePage> {
    if (!this.#client.getServerCapabilities()?.resources) return { entries: [] };
    const request = { method: RESOURCE_LISTS[kind], params: { cursor } };
    const page = await this.#ask(caller, (options) => this.#client.request(request, options));
    return { entries: v.parse(v.array(v.looseObject({})), page[kind]), nextCursor: page.nextCursor };
  }

  async readResource(uri: string, caller: Caller): Promise<readonly Record<string, unknown>[]> {
    return (await this.#ask(caller, (options) => this.#client.readResource({ uri }, options))).contents;
  }

  /** Each caller gets the same promise. The transport calls back into this, hence the `await`. */
  readonly close = once(async (): Promise<void> => {
    await undefined;
    this.#listener.onClose();
    await this.#link.close();
  });

  async #ask<Result>(caller: Caller, send: (options: RequestOptions) => Promise<Result>): Promise<Result> {
    const deadline = new Deadline(
      this.#settings.values.tool_timeout_sec ?? TOOL_TIMEOUT_SEC,
      "tool_timeout_sec",
    );
    const signal = AbortSignal.any([caller.signal, deadline.signal]);
    this.#running.set(caller, deadline);
    try {
      return await send({
        signal,
        timeout: MAX_TIMER_MS,
        onprogress({ message, progress, total }) {
          deadline.restart();
          caller.onProgress?.(message ?? (total ? `${progress}/${total}` : String(progress)));
        },
      });
    } catch (error) {
      signal.throwIfAborted();
      const isLost = isSessionLost(error) && this.#link.transport.sessionId !== undefined;
      if (isLost || isNetworkError(error)) await this.close();
      throw isLost
        ? new SessionLost("it has lost the session")
        : explainFailure(error, this.#settings, this.#link);
    } finally {
      deadline.cancel();
      this.#running.delete(caller);
    }
  }

  /** The older protocol does not say which call a question belongs to, so it goes to the latest. */
  async #elicit(question: Question, withdrawn: AbortSignal): Promise<ElicitResult> {
    const caller = [...this.#running.keys()].findLast(({ elicit }) => elicit);
    if (!caller?.elicit) return { action: "decline" };
    const answer = caller.elicit(question, withdrawn);
    await Promise.all([...this.#running.values()].map((deadline) => deadline.holdFor(answer)));
    return (await answer) as ElicitResult;
  }

  /** When a stream breaks, the SDK leaves its call waiting. If the server has gone, this ends the wait. */
  async #checkAlive(): Promise<void> {
    if (this.#isPinging || this.#running.size === 0 || this.#settings.transport.type !== "http") return;
    this.#isPinging = true;
    const isGone = await this.#client.ping().then(() => false, isNetworkError);
    this.#isPinging = false;
    if (isGone) await this.close();
  }
}
