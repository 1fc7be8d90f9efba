// A run of the terminal UI, from the first frame to the last line.
import { setImmediate as readKeys } from "node:timers/promises";
import { waitAtMost } from "../../base/async.ts";
import { shellJoin } from "../../base/text.ts";
import type { Engine } from "../../engine/engine.ts";
import type { DownloadDisplay, ThreadRequest } from "../../protocol/requests.ts";
import { App, type Surroundings } from "./app.ts";
import { unfolded } from "./composer/composer.ts";
import { type Connection, connect } from "./connection.ts";
import { cost, shortPath, tokenCounts } from "./format.ts";
import { applyKeySettings } from "./keys/settings.ts";
import type { Launch } from "./launch.ts";
import { dotted, safe, safeLine } from "./layout.ts";
import { MainPage } from "./main-page.ts";
import { cyan, dim } from "./style.ts";
import { note } from "./transcript/cell.ts";
import { Transcript } from "./transcript/transcript.ts";
import type { Ui } from "./ui.ts";

const STOP_SIGNALS = { SIGHUP: 129, SIGTERM: 143 } as const;
const CLOSING_MS = 5000;

/** Resolves with the exit code. */
export function run(ui: Ui, launch: Launch, loadEngine: () => Promise<Engine>): Promise<number> {
  return new Run(ui, launch).toEnd(loadEngine);
}

class Run {
  readonly #ui: Ui;
  readonly #launch: Launch;
  readonly #transcript: Transcript;
  readonly #page: MainPage;
  /** Its reason is the exit code, or an error. */
  readonly #end = new AbortController();
  #client: Connection | undefined;
  #app: App | undefined;
  /** Whether the run has ended while a turn goes on in the server. */
  #leavesTurn = false;

  constructor(ui: Ui, launch: Launch) {
    this.#ui = ui;
    this.#launch = launch;
    this.#transcript = new Transcript(ui);
    this.#page = new MainPage(ui, this.#transcript, () => this.#end.abort(0));
  }

  async toEnd(loadEngine: () => Promise<Engine>): Promise<number> {
    const { signal } = this.#end;
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    for (const [name, code] of Object.entries(STOP_SIGNALS)) process.on(name, () => this.#end.abort(code));
    // While an editor has the terminal, Ctrl+C is meant for the editor.
    process.on("SIGINT", () => this.#ui.terminal.isHeld && this.#end.abort(130));
    this.#takePrompt();
    this.#ui.attach(this.#page);
    this.#start(loadEngine).catch((error: unknown) => this.#end.abort(error));

    await ended;
    await waitAtMost(CLOSING_MS, this.#close());
    if (typeof signal.reason !== "number") this.#printUnsent();
    this.#printFarewell();
    if (typeof signal.reason !== "number") throw signal.reason;
    return signal.reason;
  }

  #takePrompt(): void {
    const { prompt, images } = this.#launch;
    const { composer } = this.#ui;
    const typed = prompt === undefined ? undefined : composer.take().text;
    for (const path of images) composer.attachImage(path);
    if (prompt === undefined) return;
    composer.field.insert(prompt);
    this.#page.outbox.add(composer.take(), false);
    composer.restore(typed ?? "");
  }

  async #start(loadEngine: () => Promise<Engine>): Promise<void> {
    const [ui, launch] = [this.#ui, this.#launch];
    await readKeys();
    const client = await connect(launch, loadEngine, this.#downloadDisplay(), this.#end.signal);
    this.#client = client;
    await readKeys();
    const surroundings: Surroundings = {
      ui,
      client,
      launch,
      transcript: this.#transcript,
      quit: (error) => this.#end.abort(error ?? 0),
      onIdle: (wentWell) => this.#page.onIdle(wentWell),
    };
    const app = await this.#prepare(surroundings);
    if (app) await applyKeySettings(app);
    const start = app && (await this.#chooseThread(app));
    if (!start) return this.#end.abort(0);
    await readKeys();
    await app.open(start);
    this.#app = app;
    this.#page.open(app);
  }

  /** Undefined if the user left before it was done. */
  async #prepare(surroundings: Surroundings): Promise<App | undefined> {
    const { ui, client, launch } = surroundings;
    if (launch.trusts) await client.request("trustProject", { config: launch.config });
    let { config } = launch;
    let setup = await client.request("readSetup", { config });
    if (setup.trust === null || setup.missing !== null) {
      const settled = await (await import("./first-run.ts")).firstRun(surroundings, setup);
      if (!settled) return undefined;
      config = settled;
    }
    if (launch.usesWorktree) config = { ...config, ...(await client.request("createWorktree", { config })) };
    if (config !== launch.config) setup = await client.request("readSetup", { config });
    ui.print([`  ${dotted([dim(shortPath(setup.cwd)), client.isRemote && dim("remote")])}`]);
    return new App(surroundings, config, setup);
  }

  async #chooseThread(app: App): Promise<ThreadRequest["start"] | undefined> {
    const { mode: type, threadName, takesLatest, listsAllFolders } = this.#launch;
    if (type === "new") return { type };
    if (type === "agents") return (await import("./overview.ts")).pickOpenThread(app);
    if (takesLatest)
      return { type, query: { type: "latest", cwd: listsAllFolders ? undefined : app.setup.cwd } };
    const idOrName = threadName ?? (await (await import("./slash/threads.ts")).pickThread(app, type));
    return idOrName === undefined ? undefined : { type, query: { type: "named", idOrName } };
  }

  #downloadDisplay(): DownloadDisplay {
    return {
      say: (text) => this.#transcript.add(note(text)),
      progress: (label, done, total) => {
        const percent = total > 0 ? Math.floor((100 * done) / total) : 0;
        this.#page.startupStatus = `${percent}% of ${Math.ceil(total / 1e6)} MB  ${safeLine(label)}`;
        this.#ui.refresh();
      },
    };
  }

  async #close(): Promise<void> {
    const session = this.#app?.session;
    // Closing its thread would interrupt the turn. Nobody could come back to one that is not stored.
    const canGoOn =
      this.#client?.isRemote === true && session?.isBusy === true && session.thread.info.path !== null;
    this.#leavesTurn = canGoOn && typeof this.#end.signal.reason === "number";
    if (this.#leavesTurn) session?.leave();
    else await this.#app?.close().catch(() => {});
    await this.#client?.close?.();
  }

  #printUnsent(): void {
    const drafts = [...this.#page.outbox.held.map(({ draft }) => draft), this.#ui.composer.draft];
    const text = drafts.map(unfolded).filter(Boolean).join("\n");
    if (text !== "") this.#ui.print(["", dim("Not sent:"), ...safe(text).split("\n"), ""]);
  }

  #printFarewell(): void {
    if (!this.#app || this.#app.session.prompts.length === 0) return;
    const { usage, thread } = this.#app.session;
    const counts = `Tokens: ${tokenCounts(usage)}`;
    this.#ui.print(["", `  ${dim(dotted([counts, cost(usage.costUsd)]))}`]);
    if (thread.info.path === null) return;
    const resume = ["tiro", "resume", thread.info.id];
    if (this.#leavesTurn) {
      // The server holds the thread, so only a client of it can go on.
      resume.push("--remote", this.#launch.remote?.url ?? "unix://");
      this.#ui.print([`  ${dim("The turn was left to the server.")}`]);
    }
    this.#ui.print([`  ${dim("To go on:")} ${cyan(safeLine(shellJoin(resume)))}`]);
  }
}
