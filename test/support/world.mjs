// One user's machine in a scratch folder: a home, a git project, a scripted model and the built command.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { startModel } from "./scripted-model.mjs";

export const TIRO = fileURLToPath(new URL("../../dist/tiro.cjs", import.meta.url));

/** Waits for a condition, however long that takes; the test's own time limit ends a hang. */
export async function until(condition) {
  while (!condition()) await new Promise((done) => setTimeout(done, 10));
}

function parseJsonLines(text) {
  return text.split("\n").flatMap((line) => (line.startsWith('{"type"') ? [JSON.parse(line)] : []));
}

export class World {
  // Not under /tmp, which workspace-write leaves writable.
  root = fs.realpathSync(fs.mkdtempSync("/var/tmp/tiro-test-"));
  home = join(this.root, "home");
  cwd = join(this.root, "project");
  env = {
    PATH: process.env.PATH,
    HOME: this.home,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    MOCK_KEY: "sk-test-key-0123456789",
  };
  #cleanups = [];
  #model;

  constructor(agent = TIRO) {
    this.agent = agent;
    fs.mkdirSync(join(this.home, ".codex"), { recursive: true });
    fs.mkdirSync(this.cwd);
    this.git("init", "-q");
  }

  /** `name` is relative to the project, or to the home when it starts with `~/`. */
  path(name) {
    return name.startsWith("~/") ? join(this.home, name.slice(2)) : resolve(this.cwd, name);
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  read(name, encoding = "utf8") {
    return fs.readFileSync(this.path(name), encoding);
  }

  write(name, data, mode) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), data, { mode });
    return this.path(name);
  }

  git(...args) {
    const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.cwd, env: this.env, encoding: "utf8" });
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-qm", "base", "--allow-empty");
  }

  /** The paths of the threads in Tiro's home. */
  rollouts() {
    const sessions = this.path("~/.tiro/sessions");
    const names = fs.existsSync(sessions) ? fs.readdirSync(sessions, { recursive: true }) : [];
    return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(sessions, name));
  }

  /** The decisions recorded in all of them. */
  decisions() {
    const lines = this.rollouts().flatMap((path) => this.read(path).trim().split("\n").map(JSON.parse));
    return lines.filter((line) => line.type === "tiro_decision").map((line) => line.payload);
  }

  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** Writes a Codex user's config.toml for a server at `url`. `top`, `provider` and `tables` are TOML text. */
  configure(url, options = {}) {
    const { top = "", provider = "", tables = "", wire = "responses", slug = "gpt-5.5" } = options;
    const { trust = "trusted" } = options;
    const lines = [
      `model = "${slug}"`,
      'model_provider = "mock"',
      top,
      "[model_providers.mock]",
      'name = "mock"',
      `base_url = "${url}"`,
      'env_key = "MOCK_KEY"',
      `wire_api = "${wire}"`,
      provider,
      trust ? `[projects."${this.cwd}"]\ntrust_level = "${trust}"` : "",
      tables,
    ];
    this.write("~/.codex/config.toml", `${lines.join("\n")}\n`);
  }

  /** Starts a scripted model and points the config at it. */
  async model(script, options) {
    this.#model = await startModel(script);
    this.defer(this.#model.close);
    this.configure(this.#model.url, options);
    return this.#model;
  }

  /** Starts the agent. `done` resolves when it has exited. `input: null` leaves its stdin open. */
  start(args, { input = "", cwd = this.cwd, env = {} } = {}) {
    const child = spawn(this.agent, args, { cwd, env: { ...this.env, ...env } });
    const run = { child, stdout: "", stderr: "", startedAt: performance.now() };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        run[stream] += text;
      });
    }
    // The agent may exit without reading its input.
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    this.defer(() => child.kill("SIGKILL"));

    run.done = new Promise((done, fail) => {
      child.on("error", fail).on("close", (code) => {
        const events = parseJsonLines(run.stdout);
        const items = events.filter((event) => event.type === "item.completed").map((event) => event.item);
        const elapsedMs = performance.now() - run.startedAt;
        done(Object.assign(run, { code, events, items, threadId: events[0]?.thread_id, elapsedMs }));
      });
    });
    return run;
  }

  async run(args, options) {
    const run = await this.start(args, options).done;
    if (this.#model?.scriptErrors.length) throw this.#model.scriptErrors[0];
    return run;
  }

  /** One `exec --json` turn against `script` that must complete. Returns the run with the model's requests. */
  async turn(script, { args = [], prompt = "go", sandbox = "workspace-write", ...options } = {}) {
    const { requests } = await this.model(script, options);
    const run = await this.run(["exec", "--json", "-s", sandbox, ...args, prompt], options);
    if (run.code !== 0 || run.events.at(-1)?.type !== "turn.completed") {
      throw new Error(`the turn did not complete (exit ${run.code}):\n${run.stderr}\n${run.stdout}`);
    }
    if (Array.isArray(script) && requests.length < script.length) {
      throw new Error(`${requests.length} requests for ${script.length} scripted steps`);
    }
    return Object.assign(run, { requests, last: requests.at(-1) });
  }

  close() {
    for (const cleanup of this.#cleanups) cleanup();
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** The ids of the live processes that have `text` in their command line. */
export function processesWith(text) {
  return fs.readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}
