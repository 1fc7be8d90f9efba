import { once } from "../base/async.ts";
import { TiroError } from "../base/errors.ts";
import type { Config } from "../config/config.ts";
import { findHomes } from "../config/homes.ts";
import { loadConfig } from "../config/load-config.ts";
import { Commons } from "../environment/local/commons.ts";
import type { Check } from "../environment/local/diagnose.ts";
import { ThreadRules } from "../permissions/thread-rules.ts";
import type { Client, EngineRequests } from "../protocol/client.ts";
import type { ConfigRequest, DownloadDisplay, ThreadRequest } from "../protocol/requests.ts";
import type { ThreadHandle } from "../protocol/thread-handle.ts";
import type { EnvironmentFacts } from "./describe-environment.ts";
import type { Host, LoadHandlers, RequestContext } from "./host.ts";
import { openThread } from "./open-thread.ts";
import type { CommandControl, CommandRequest } from "./run-command.ts";
import type { Sample, SampleRequest } from "./sample.ts";
import { Thread } from "./thread.ts";

/** Everything that a front end can ask for outside a thread. What is not in `Client` works only in this process. */
export class Engine implements Client {
  readonly #host: Host;
  readonly #ownRequests: readonly LoadHandlers[] = [
    async () => (await import("./requests/stored-threads.ts")).storedThreadHandlers,
    once(async () => (await import("./requests/setup.ts")).setupHandlers()),
  ];
  readonly #drain = new AbortController();

  constructor(host: Host) {
    this.#host = { ...host, installation: { commons: new Commons(), ...host.installation } };
  }

  async request<Name extends keyof EngineRequests>(
    name: Name,
    params: EngineRequests[Name]["params"],
  ): Promise<EngineRequests[Name]["result"]> {
    const { env, installation, requests = [] } = this.#host;
    const { checkRequest } = await import("./dispatch.ts");
    const checked = await checkRequest<RequestContext>(name, params, [...this.#ownRequests, ...requests]);
    const result = await checked.run({
      env,
      installation,
      homes: findHomes(env),
      modelFeatures: this.#host.modelFeatures,
      forgetTurns: this.#host.forgetTurns,
      readConfig: (request) => this.readConfig(request),
      findModel: (config) => this.#findModel(config),
    });
    return result as EngineRequests[Name]["result"];
  }

  readConfig(request: ConfigRequest): Config {
    return loadConfig({ ...request, env: this.#host.env });
  }

  async startThread(config: ConfigRequest, request: ThreadRequest): Promise<ThreadHandle> {
    return this.openThread(this.readConfig(config), request);
  }

  async openThread(config: Config, request: ThreadRequest): Promise<ThreadHandle> {
    return openThread(this.#host, await this.#findModel(config), request, { drain: this.#drain.signal });
  }

  /** From now on no thread starts a turn. Running turns go on, and can be steered. */
  drain(): void {
    this.#drain.abort();
  }

  /** Settles the model where that depends on which local server is running. */
  async #findModel(config: Config): Promise<Config> {
    const { search } = config.model;
    if (!search) return config;
    const { findServer } = await import("../model/catalog/find-server.ts");
    return { ...config, model: await findServer(config.model, search, this.#host.env) };
  }

  /** Fetches whatever the embedded model lacks. `config` is one that was read with `local`. */
  async prepareLocalModel(
    config: Config,
    name: string | undefined,
    ui: DownloadDisplay,
    signal: AbortSignal,
  ): Promise<Config> {
    const { prepareEmbeddedModel } = await import("../model/embedded/prepare.ts");
    const setup = { name, home: config.homes.tiro, env: this.#host.env, ui, signal };
    const { slug, ...embedded } = await prepareEmbeddedModel(setup);
    return { ...config, model: { ...config.model, slug, embedded } };
  }

  /** Removes one provider's saved key, or else all of them. Returns whether there was any. */
  async removeKeys(provider: string | undefined): Promise<boolean> {
    const { removeKeys } = await import("../config/login.ts");
    return removeKeys(findHomes(this.#host.env), provider);
  }

  /** Which rules of these files match a command, in the form that Codex prints. */
  async checkRules(
    files: readonly string[],
    words: readonly string[],
    resolveHostExecutables: boolean,
  ): Promise<object> {
    const { loadRules } = await import("../permissions/rules/load-rules.ts");
    const { checkWords } = await import("../permissions/rules/check.ts");
    return checkWords(await loadRules(files), words, { resolveHostExecutables });
  }

  /** Tries the sandbox and the tools that commands get, for real. */
  async diagnoseSandbox(config: Config): Promise<Check[]> {
    const { diagnoseSandbox } = await import("../environment/local/diagnose.ts");
    return diagnoseSandbox(config, this.#host.env, this.#host.installation);
  }

  /** How many rules a thread would have. Throws if a file is broken. */
  async countRules(config: Config): Promise<number> {
    const { prefixRules, networkRules } = (await ThreadRules.load(config)).current;
    return prefixRules.length + networkRules.length;
  }

  /** Checks out the current commit under Tiro's home. Returns the folder there that matches the working folder. */
  async createWorktree(config: Config): Promise<string> {
    const { createWorktree } = await import("../environment/local/worktree.ts");
    return createWorktree(config, this.#host.env);
  }

  /** Asks a thread's model one question beside the conversation. */
  async sample(thread: ThreadHandle, request: SampleRequest, signal: AbortSignal): Promise<Sample> {
    if (!(thread instanceof Thread))
      throw new TiroError("That thread runs in another process. Ask it there.");
    return thread.sample(request, signal);
  }

  /** What the config's primary environment says of itself. */
  async describeEnvironment(config: Config): Promise<EnvironmentFacts> {
    const { describeEnvironment } = await import("./describe-environment.ts");
    return describeEnvironment(this.#host, config);
  }

  /** Starts a program for a front end, confined as a model's command would be. */
  async runCommand(config: Config, request: CommandRequest, signal: AbortSignal): Promise<CommandControl> {
    const { runCommand } = await import("./run-command.ts");
    return runCommand(this.#host, config, request, signal);
  }

  /** Runs a program on Tiro's own streams, confined as a model's command would be. Returns its exit code. */
  async runSandboxed(
    config: Config,
    argv: readonly string[],
    warn: (message: string) => void,
    signal: AbortSignal,
  ): Promise<number> {
    const { runOnOwnStreams } = await import("./run-command.ts");
    return runOnOwnStreams(this.#host, config, argv, warn, signal);
  }
}
