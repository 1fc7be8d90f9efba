import { abortable } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { Site } from "../../engine/site.ts";

const MAX_KEPT_BYTES = 1024 * 1024;

type Setting = readonly [key: string, value: string];

const RUN_NOTHING: readonly Setting[] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["log.showSignature", "false"],
  // Its output and its complaints share one stream.
  ["core.warnAmbiguousRefs", "false"],
  ["core.safecrlf", "false"],
  ["color.ui", "false"],
];

/** Asks git where the thread works, under its sandbox, and runs no hook, filter or transport. */
export class Git {
  readonly #site: Site;
  readonly #signal: AbortSignal;
  readonly #settings = [...RUN_NOTHING];

  static async open(site: Site, signal: AbortSignal): Promise<Git> {
    const { project, cwd } = site.config;
    if (!project.isGitRepository)
      throw new TiroError(`${cwd} is not in a git repository. Say in words what to review.`);
    const git = new Git(site, signal);
    const filterKeys = await git.find("config", "--null", "--name-only", "--get-regexp", "^filter\\.");
    for (const key of filterKeys?.split("\0") ?? [])
      if (key.startsWith("filter.")) git.#settings.push([key, ""]);
    return git;
  }

  private constructor(site: Site, signal: AbortSignal) {
    this.#site = site;
    this.#signal = signal;
  }

  async read(...args: string[]): Promise<string> {
    const { code, output } = await this.#run(args);
    if (code !== 0) throw new TiroError(`git ${args[0]} failed: ${output}`);
    return output;
  }

  /** Undefined if git finds nothing, which it says with the exit code 1. */
  async find(...args: string[]): Promise<string | undefined> {
    const { code, output } = await this.#run(args);
    if (code > 1) throw new TiroError(`git ${args[0]} failed: ${output}`);
    return code === 0 ? output : undefined;
  }

  async commitOf(revision: string): Promise<string | undefined> {
    if (/^-|[\0\n]/.test(revision)) return undefined;
    const output = await this.find("rev-parse", "--quiet", "--verify", `${revision}^{commit}`);
    return output && /^[0-9a-f]{40,64}$/m.exec(output)?.[0];
  }

  async #run(args: readonly string[]): Promise<{ code: number; output: string }> {
    const { environment, confinement, config } = this.#site;
    const chunks: Buffer[] = [];
    let size = 0;
    const onOutput = (chunk: Buffer): void => {
      if (size < MAX_KEPT_BYTES) chunks.push(chunk);
      size += chunk.length;
    };
    const command = { argv: ["git", "--no-pager", "--no-optional-locks", ...args] };
    const io = { type: "pipe", onOutput } as const;
    const running = await environment.spawn(
      { command, cwd: config.cwd, variables: this.#variables(), confinement, io },
      this.#signal,
    );
    try {
      const { code } = await abortable(running.exited, this.#signal);
      return { code, output: Buffer.concat(chunks).toString().trimEnd() };
    } catch (error) {
      running.kill();
      throw error;
    }
  }

  /** Unlike `-c`, variables can set a key that has `=` in it. */
  #variables(): Record<string, string> {
    const pairs = this.#settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]);
    const count = String(this.#settings.length);
    return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: count, GIT_ALLOW_PROTOCOL: "none" };
  }
}
