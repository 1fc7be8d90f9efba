// One configured server: what it offers, and its connection, which is made when needed and again after a crash.
import { isDeepStrictEqual } from "node:util";
import { abortable, waitAtMost } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import type { McpState } from "../../protocol/extensions/mcp.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import { type Caller, SessionLost } from "./caller.ts";
import type { Connection } from "./connection.ts";
import { Deadline } from "./deadline.ts";
import { type ListedTool, type Listing, readListing, saveListing, usableTools } from "./listing.ts";
import { LoginNeeded } from "./login-needed.ts";
import { isToolEnabled, type ServerSettings, sourceOf } from "./settings.ts";
import { shortenSchema } from "./shorten-schema.ts";
import type { Site } from "./transports.ts";

const STARTUP_TIMEOUT_SEC = 30;
const RELIST_WAIT_MS = 2000;

export type Report = Pick<Reporter, "decide" | "warn">;

export class Server {
  readonly settings: ServerSettings;
  readonly #site: () => Site;
  readonly #report: Report;
  readonly #onChange: () => void;
  readonly #closing = new AbortController();
  readonly #opened = new Set<Connection>();
  readonly #cutTools = new WeakSet<ListedTool>();
  #listing: Listing | undefined;
  #connection: Promise<Connection> | undefined;
  #relisting: Promise<void> = Promise.resolve();
  /** The connection whose list has changed, and has not been asked for since. */
  #outdated: Connection | undefined;
  #state: McpState;
  #error: string | undefined;

  constructor(settings: ServerSettings, site: () => Site, report: Report, onChange: () => void) {
    this.#onChange = onChange;
    this.settings = settings;
    this.#site = site;
    this.#report = report;
    this.#state = settings.isEnabled ? "notStarted" : "disabled";
    this.#error = settings.disabledReason;
    if (settings.isEnabled) this.#listing = readListing(site().homes, settings);
  }

  get name(): string {
    return this.settings.name;
  }

  get state(): McpState {
    return this.#state;
  }

  get error(): string | undefined {
    return this.#error;
  }

  /** From the cache, until the server has answered. The same object for as long as nothing differs. */
  get listing(): Listing | undefined {
    return this.#listing;
  }

  get tools(): ListedTool[] {
    return this.#listing?.tools.filter(({ name }) => isToolEnabled(this.settings, name)) ?? [];
  }

  /** Starts it unless it runs. Never rejects: `state` and `error` tell how it went. */
  async start(): Promise<void> {
    if (this.#state !== "disabled") await this.#connect().catch(() => {});
  }

  /** Runs `work` on a live connection. An error's message is a clause that follows the server's name. */
  async use<Result>({ signal }: Caller, work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const attempt = async (): Promise<Result> => {
      const connection = await abortable(this.#connect(), signal);
      // A tool whose change has been announced may need approval now.
      await this.#awaitList(signal);
      return work(connection);
    };
    const result = await attempt().catch((error: unknown) => {
      if (error instanceof SessionLost) return attempt();
      throw error;
    });
    // A call that adds a tool says so first, and the model's next step should have that tool.
    await this.#awaitList(signal);
    return result;
  }

  /** A tool as the model is to see it. A cut is recorded once for each listing. */
  asShown(tool: ListedTool): ListedTool {
    const maxBytes = this.settings.values.tool_input_schema_max_bytes;
    if (maxBytes === undefined || !tool.inputSchema) return tool;
    const inputSchema = shortenSchema(tool.inputSchema, maxBytes);
    if (inputSchema !== tool.inputSchema && !this.#cutTools.has(tool)) {
      this.#cutTools.add(tool);
      const grounds = {
        reason: `its parameters take more than ${maxBytes} bytes`,
        source: sourceOf(this.settings, ["tool_input_schema_max_bytes"]),
      };
      this.#report.decide({
        kind: "mcpServer",
        by: "code",
        outcome: "cut",
        subject: `${this.name}.${tool.name}`,
        ...grounds,
      });
    }
    return { ...tool, inputSchema };
  }

  /** Records and tells that one of its tools is not offered. */
  hide(tool: string, reason: string): void {
    const subject = `${this.name}.${tool}`;
    this.#report.decide({ kind: "mcpServer", by: "code", outcome: "hidden", subject, reason });
    this.#report.warn(`The tool ${tool} of the MCP server ${this.name} is left out: ${reason}.`);
  }

  async close(): Promise<void> {
    this.#closing.abort(new TiroError("it was stopped"));
    await this.#connection?.catch(() => {});
    await Promise.all([...this.#opened].map((connection) => connection.close()));
  }

  #connect(): Promise<Connection> {
    this.#connection ??= this.#open().catch((error: unknown) => {
      this.#connection = undefined;
      if (!this.#closing.signal.aborted) this.#fail(error);
      throw error;
    });
    return this.#connection;
  }

  async #open(): Promise<Connection> {
    const { values } = this.settings;
    if (this.#opened.size > 0) this.#decide("restarted", "its connection had ended");
    this.#enter("starting");
    const { Connection } = await import("./connection.ts");
    this.#closing.signal.throwIfAborted();
    const seconds =
      values.startup_timeout_sec ?? (values.startup_timeout_ms ?? STARTUP_TIMEOUT_SEC * 1000) / 1000;
    const deadline = new Deadline(seconds, "startup_timeout_sec");
    const signal = AbortSignal.any([deadline.signal, this.#closing.signal]);
    let connection: Connection | undefined;
    let isReady = false;
    const listener = {
      onToolsChanged: () => connection && this.#relist(connection),
      onClose: () => {
        if (!isReady) return;
        this.#connection = undefined;
        this.#enter("notStarted");
      },
    };
    try {
      connection = await Connection.open(this.settings, this.#site(), listener, signal);
      await this.#list(connection, signal);
    } catch (error) {
      await connection?.close();
      throw error;
    } finally {
      deadline.cancel();
    }
    isReady = true;
    this.#opened.add(connection);
    this.#enter("connected");
    return connection;
  }

  async #awaitList(signal: AbortSignal): Promise<void> {
    await waitAtMost(RELIST_WAIT_MS, this.#relisting, signal);
    signal.throwIfAborted();
  }

  /** Any number of notices that come while it waits its turn need only this one listing. */
  #relist(connection: Connection): void {
    if (this.#outdated === connection) return;
    this.#outdated = connection;
    this.#relisting = this.#relisting
      .then(() => this.#connection)
      .then(() => {
        this.#outdated = undefined;
        return this.#list(connection, this.#closing.signal);
      })
      .catch((error: unknown) => {
        if (this.#state !== "connected" || this.#closing.signal.aborted) return;
        this.#report.warn(`The MCP server ${this.name} did not list its new tools: ${describeError(error)}.`);
      });
  }

  async #list(connection: Connection, signal: AbortSignal): Promise<void> {
    const tools = usableTools(await connection.listTools({ signal }), (tool, why) => {
      if (isToolEnabled(this.settings, tool)) this.hide(tool, why);
    });
    // As it would be read back from the cache, so that the two compare equal.
    const listing: Listing = JSON.parse(JSON.stringify({ ...connection.description, tools }));
    if (isDeepStrictEqual(listing, this.#listing)) return;
    this.#listing = listing;
    try {
      saveListing(this.#site().homes, this.settings, listing);
    } catch (error) {
      this.#report.warn(`Cannot cache the tools of the MCP server ${this.name}: ${describeError(error)}.`);
    }
  }

  #fail(error: unknown): void {
    const reason = describeError(error);
    this.#enter(error instanceof LoginNeeded ? "authenticationRequired" : "failed", reason);
    this.#decide("failed", reason);
    this.#report.warn(`The MCP server ${this.name} did not start: ${reason}.`);
  }

  #enter(state: McpState, error?: string): void {
    this.#state = state;
    this.#error = error;
    this.#onChange();
  }

  #decide(outcome: "failed" | "restarted", reason: string): void {
    const source = sourceOf(this.settings, []);
    this.#report.decide({ kind: "mcpServer", by: "code", outcome, subject: this.name, reason, source });
  }
}
