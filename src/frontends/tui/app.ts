// What the keys and the commands work on: the engine, the settings, and the thread that is open.
import { describeError, TiroError } from "../../base/errors.ts";
import type { InputOp } from "../../protocol/events.ts";
import type { ConfigRequest, ThreadQuery, ThreadRequest } from "../../protocol/requests.ts";
import type { Setup } from "../../protocol/setup.ts";
import type { StoredThread } from "../../protocol/stored-threads.ts";
import type { CommandInfo } from "../../protocol/thread-requests.ts";
import type { Connection } from "./connection.ts";
import { applyPreferences } from "./display.ts";
import { shortPath } from "./format.ts";
import type { Launch } from "./launch.ts";
import { notify } from "./notify.ts";
import type { Preferences } from "./preferences.ts";
import { Session } from "./session.ts";
import { failure, note } from "./transcript/cell.ts";
import type { Transcript } from "./transcript/transcript.ts";
import type { Ui } from "./ui.ts";

export interface Surroundings {
  readonly ui: Ui;
  readonly transcript: Transcript;
  readonly client: Connection;
  readonly launch: Launch;
  /** Ends the run, with an error if there is one. */
  quit(error?: unknown): void;
  onIdle(wentWell: boolean): void;
}

export class App {
  readonly ui: Ui;
  readonly transcript: Transcript;
  readonly client: Connection;
  readonly launch: Launch;
  readonly quit: () => void;
  preferences: Preferences;
  config: ConfigRequest;
  setup: Setup;
  /** Those that the thread's features offer. */
  featureCommands: readonly CommandInfo[] = [];
  /** Set once `/ide` has been on. */
  ide: { readonly isOn: boolean; describe(): Promise<string> } | undefined;
  readonly #surroundings: Surroundings;
  #session: Session | undefined;

  constructor(surroundings: Surroundings, config: ConfigRequest, setup: Setup) {
    this.#surroundings = surroundings;
    this.ui = surroundings.ui;
    this.transcript = surroundings.transcript;
    this.client = surroundings.client;
    this.launch = surroundings.launch;
    this.quit = () => surroundings.quit();
    this.config = config;
    this.setup = setup;
    this.preferences = applyPreferences(this.ui, this.transcript, setup.settings);
    this.transcript.isRaw = this.preferences.tui.raw_output_mode;
  }

  get session(): Session {
    if (!this.#session) throw new TiroError("No thread is open yet.");
    return this.#session;
  }

  get threadQuery(): ThreadQuery {
    return { type: "named", idOrName: this.session.thread.info.id };
  }

  /** The thread that was open stays so if the new one cannot be opened. */
  async open(start: ThreadRequest["start"], heading?: string): Promise<void> {
    const { isEphemeral: ephemeral, trusts: mayWiden } = this.launch;
    const stored =
      start.type === "new" ? undefined : await this.client.request("readThread", { query: start.query });
    const { config, setup } = await this.#placeFor(stored);
    const thread = await this.client.startThread(config, {
      start,
      ephemeral,
      mayWiden,
      isAttended: true,
      source: "cli",
    });
    await this.close();
    this.config = config;
    this.setup = setup;

    const session = new Session(thread, this.ui, this.transcript, {
      onIdle: (wentWell) => this.#onIdle(session, wentWell),
      notify: (occasion, text) => notify(this.ui, this.preferences.tui, occasion, text),
    });
    this.#session = session;
    this.transcript.cwd = thread.info.cwd;
    if (stored) session.replay(stored, heading);
    else this.transcript.replace(heading, () => {});
    session.follow();
    const lose = (error: unknown): void => {
      if (session === this.#session && !session.isClosing) this.#surroundings.quit(error);
    };
    session.ended.then(
      () => lose(new TiroError("The thread was closed, or the connection to it was lost.")),
      lose,
    );
    this.featureCommands = await thread.request("listCommands", {});
    if (!stored) return;
    session.context = await thread.request("readContext", {});
    session.goal = await thread.request(start.type === "resume" ? "pursueGoal" : "readGoal", {});
  }

  async close(): Promise<void> {
    await this.#session?.close();
  }

  /** Changes keys of the config, for this thread and for those that this run opens later. */
  async configure(settings: Readonly<Record<string, unknown>>): Promise<void> {
    const info = await this.session.thread.request("configure", { settings });
    this.config = {
      ...this.config,
      flags: { ...this.config.flags, ...settings },
      ...("model" in settings && { local: false, oss: undefined }),
      ...("sandbox_mode" in settings && { permissionProfile: undefined }),
    };
    const { context } = this.session;
    if (context) this.session.context = { ...context, window: info.contextWindow };
  }

  /** What goes with a prompt that the user has typed. */
  async promptContext(): Promise<InputOp["context"]> {
    return this.ide && { editor: { kind: "untrusted", value: await this.ide.describe() } };
  }

  /** After config.toml has changed. */
  async reloadSettings(): Promise<void> {
    this.setup = await this.client.request("readSetup", { config: this.config });
    this.preferences = applyPreferences(this.ui, this.transcript, this.setup.settings);
  }

  /** Shows a failure, in place of ending the run with it. */
  async attempt(work: () => unknown): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.transcript.add(failure(describeError(error)));
      return false;
    } finally {
      this.ui.refresh();
    }
  }

  /** With `tui.resume_cwd = "session"`, a stored thread goes on in its own folder, unless `-C` has named one. */
  async #placeFor(stored: StoredThread | undefined): Promise<Pick<App, "config" | "setup">> {
    const goesBack = this.preferences.tui.resume_cwd === "session" && !this.launch.namesFolder;
    if (!stored || !goesBack || stored.summary.id === this.#session?.thread.info.id) return this;
    const config = { ...this.config, cwd: stored.summary.cwd };
    const setup = await this.client.request("readSetup", { config }).catch((error: unknown) => {
      this.transcript.warn(`${describeError(error)} The thread goes on in ${shortPath(this.setup.cwd)}.`);
    });
    if (!setup) return this;
    if (setup.cwd !== this.setup.cwd)
      this.transcript.add(note(`The thread works in ${shortPath(setup.cwd)}`));
    return { config, setup };
  }

  #onIdle(session: Session, wentWell: boolean): void {
    if (session.isClosing) return;
    this.#surroundings.onIdle(wentWell);
    // The turn may have changed the branch. If the config has become unreadable, the old facts do.
    const { config } = this;
    const show = (setup: Setup): void => {
      if (config === this.config) this.setup = setup;
      this.ui.refresh();
    };
    this.client.request("readSetup", { config }).then(show, () => {});
  }
}
