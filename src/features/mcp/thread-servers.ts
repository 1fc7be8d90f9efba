// When a thread's servers start, and which tools they give each step.
import { waitAtMost } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { LOCAL } from "../../config/environments.ts";
import { readSettings } from "../../config/schema.ts";
import type { Section } from "../../context/sections.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Standing } from "./approval.ts";
import { appsSection } from "./apps.ts";
import type { CallSetup } from "./call.ts";
import { offeredTools } from "./offer.ts";
import type { Report, Server } from "./server.ts";
import { Servers } from "./servers.ts";
import { type BrokenServer, readServers } from "./settings.ts";
import { sharedSchema } from "./settings-schema.ts";
import { surroundingsOf } from "./surroundings.ts";

/** Time for the request to leave first. A call that comes sooner starts its server itself. */
const START_DELAY_MS = 500;

export class ThreadServers {
  readonly servers: Servers;
  readonly #context: FeatureContext;
  readonly #report: Report;
  readonly #setup: CallSetup;
  readonly #started = new WeakSet<Server>();
  #broken: readonly BrokenServer[] = [];
  #graceMs = 0;
  #startTimer: NodeJS.Timeout | undefined;
  #last: { readonly basis: readonly unknown[]; readonly tools: readonly Tool[] } | undefined;

  constructor(context: FeatureContext) {
    const { env, saved } = context;
    const { homes } = context.config;
    this.#context = context;
    this.#report = withoutRepeats(context.report);
    const place = () => ({ homes, ...surroundingsOf(context.config, env, runsCommandsHere(context)) });
    this.servers = new Servers(place, this.#report, context.commons);
    this.#setup = { saved, standing: () => standingOf(context) };
  }

  /** A server whose tools are not known yet starts at once. */
  follow(config: Config, plugins: readonly Plugin[]): void {
    const { servers, broken } = readServers(config, plugins);
    this.#graceMs = readSettings(sharedSchema, config.layers).mcp_optional_startup_grace_ms ?? 0;
    this.#broken = broken;
    for (const { name, message } of broken) this.#skip(name, message);
    for (const { name, disabledReason, values } of servers)
      if (disabledReason && values.enabled !== false) this.#skip(name, `${disabledReason}.`);
    this.servers.adopt(servers);
    this.#start(this.servers.enabled.filter(({ listing }) => !listing));
  }

  /** Throws, with every server stopped, unless each one that is `required` has started. */
  async awaitRequired(): Promise<void> {
    const required = this.servers.all.filter(
      ({ settings }) => settings.values.required && settings.values.enabled !== false,
    );
    await Promise.all(required.map((server) => server.start()));
    const failures = [
      ...this.#broken.filter(({ isRequired }) => isRequired),
      ...required.flatMap(({ name, error }) => (error ? [{ name, message: `${error}.` }] : [])),
    ];
    if (failures.length === 0) return;
    await this.close();
    const lines = failures.map(
      ({ name, message }) => `The required MCP server ${name} did not start: ${message}`,
    );
    throw new TiroError(lines.join("\n"));
  }

  sections(): Section[] {
    return [appsSection(this.servers.enabled, this.#context)];
  }

  /** Starts the servers whose tools came from the cache. */
  startSoon(): void {
    this.#startTimer ??= setTimeout(() => {
      this.#startTimer = undefined;
      this.#start(this.servers.enabled);
    }, START_DELAY_MS).unref();
  }

  async tools(turn: FeatureTurn | undefined): Promise<readonly Tool[]> {
    if (turn && this.#graceMs > 0) {
      await waitAtMost(
        this.#graceMs,
        Promise.all(this.#awaited().map((server) => server.start())),
        turn.signal,
      );
      this.#graceMs = 0;
    }
    const servers = this.servers.enabled;
    const awaited = this.#awaited();
    const { codeMode } = this.#context.model;
    const basis = [codeMode, awaited.length, ...servers.flatMap((server) => [server, server.listing])];
    const last = this.#last;
    if (last?.basis.length === basis.length && last.basis.every((part, index) => part === basis[index]))
      return last.tools;
    this.#last = { basis, tools: offeredTools(this.servers, awaited, codeMode, this.#setup) };
    return this.#last.tools;
  }

  async close(): Promise<void> {
    clearTimeout(this.#startTimer);
    await this.servers.close();
  }

  /** Those that are starting, with nothing known of their tools. */
  #awaited(): Server[] {
    return this.servers.enabled.filter(({ state, listing }) => state === "starting" && !listing);
  }

  /** Each is started unasked only once, so that one which keeps crashing is not run at every step. */
  #start(servers: readonly Server[]): void {
    for (const server of servers.filter((other) => !this.#started.has(other))) {
      this.#started.add(server);
      if (server.state === "notStarted") void server.start();
    }
  }

  #skip(name: string, reason: string): void {
    this.#report.decide({ kind: "mcpServer", by: "code", outcome: "skipped", subject: name, reason });
    this.#report.warn(`The MCP server ${name} is left out. ${reason}`);
  }
}

function standingOf({ sites, thread }: FeatureContext): Standing {
  const { approvalPolicy, sandboxPolicy } = sites[0].config;
  return { approvalPolicy, sandboxPolicy, isPlanning: thread.info.mode === "plan" };
}

/** Servers run on this machine, wherever the thread's commands do. */
function runsCommandsHere({ config }: FeatureContext): boolean {
  return config.environments.some(({ id }) => id === LOCAL);
}

/** The config is read and the tools are listed many times, with the same faults each time. */
function withoutRepeats(report: Report): Report {
  const told = new Set<string>();
  const isNew = (text: string): boolean => !told.has(text) && Boolean(told.add(text));
  return {
    warn: (message) => void (isNew(message) && report.warn(message)),
    decide: (ruling) =>
      void ((ruling.outcome === "restarted" || isNew(JSON.stringify(ruling))) && report.decide(ruling)),
  };
}
