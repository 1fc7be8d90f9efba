// The everyday screen, and what each key does on it.
import { basename } from "node:path";
import { describeError } from "../../base/errors.ts";
import type { App } from "./app.ts";
import { plainDraft } from "./composer/composer.ts";
import { pastedImagePath } from "./composer/input.ts";
import { Recall } from "./composer/recall.ts";
import { Suggestions } from "./composer/suggestions.ts";
import { page } from "./dialogs/pager.ts";
import { activityLines, footerLine, SPINNER_MS, waitingLine } from "./footer.ts";
import { Outbox } from "./outbox.ts";
import { slashCommands } from "./slash/table.ts";
import { dim, magenta, yellow } from "./style.ts";
import type { Key } from "./terminal/keys.ts";
import { failure } from "./transcript/cell.ts";
import { promptLines } from "./transcript/items.ts";
import type { Transcript } from "./transcript/transcript.ts";
import type { Page, Ui } from "./ui.ts";

const SUGGESTED_FILES = 30;
const SECOND_PRESS_MS = 2000;
const AGAIN = { quit: "Press ctrl+c again to quit", rewind: "Press esc again to rewind" };

export class MainPage implements Page {
  readonly outbox: Outbox;
  /** What start-up is doing, until the thread is open. */
  startupStatus = "Starting…";
  readonly #ui: Ui;
  readonly #transcript: Transcript;
  readonly #quit: () => void;
  readonly #recall: Recall;
  readonly #suggestions: Suggestions;
  #app: App | undefined;
  /** What a second press of the last key would do. */
  #armed: keyof typeof AGAIN | undefined;
  #disarming: NodeJS.Timeout | undefined;
  #tick: NodeJS.Timeout | undefined;

  readonly #actions: Readonly<Record<string, () => unknown>> = {
    enter: () => this.#enter(),
    tab: () => this.#app?.session.isBusy && this.#submit(true),
    "shift+tab": () => this.#app?.session.thread.request("runCommand", { name: "plan", argument: "" }),
    escape: () => this.#escape(),
    "ctrl+c": () => this.#cancel(),
    "alt+up": () => this.outbox.takeBack(),
    "shift+left": () => this.outbox.takeBack(),
    "alt+,": () => this.#command("/effort lower"),
    "alt+.": () => this.#command("/effort higher"),
    "ctrl+o": () => this.#command("/copy"),
    "ctrl+r": () => this.#recall.search(),
    "ctrl+g": async () => (await import("./composer/external-editor.ts")).editDraft(this.#ui, this.#app),
    "ctrl+v": async () =>
      this.#ui.composer.attachImage(await (await import("./terminal/clipboard.ts")).clipboardImage()),
    "ctrl+t": () =>
      page(this.#ui, {
        title: "Transcript",
        lines: (width) => this.#transcript.fullLines(width),
        startsAtEnd: true,
      }),
    "ctrl+l": () => {
      this.#ui.terminal.screen.clear();
      this.#transcript.reprint();
    },
  };

  constructor(ui: Ui, transcript: Transcript, quit: () => void) {
    this.#ui = ui;
    this.#transcript = transcript;
    this.#quit = quit;
    this.#recall = new Recall(ui);
    this.outbox = new Outbox(ui, this.#recall);
    this.#suggestions = new Suggestions(ui.composer.field, {
      commands: () => slashCommands(this.#app?.featureCommands ?? []),
      files: async (query) => {
        const app = this.#app;
        return (
          app?.client.request("searchFiles", {
            roots: [app.session.thread.info.cwd],
            query,
            limit: SUGGESTED_FILES,
          }) ?? []
        );
      },
      skills: async () => this.#app?.session.thread.request("listThreadSkills", {}) ?? [],
      refresh: () => ui.refresh(),
    });
  }

  open(app: App): void {
    this.#app = app;
    this.outbox.open(app);
    this.#ui.refresh();
  }

  onIdle(wentWell: boolean): void {
    this.outbox.onIdle(wentWell);
    const app = this.#app;
    const plan = wentWell && app?.session.proposedPlan;
    if (plan) void this.#attempt(async () => (await import("./plan-offer.ts")).offerPlan(app, plan));
  }

  above(width: number, hasDialog: boolean): string[] {
    const app = this.#app;
    const held = this.outbox.held.map(({ draft, isQueued }) =>
      waitingLine(isQueued ? "queued" : "waiting", draft.text, width),
    );
    if (!app) return held.length > 0 ? ["", ...held] : [];
    this.#showState(app);
    const sent = [...app.session.sent.values()];
    const steers = sent.filter(({ kind }) => kind === "steer");
    const waiting = [...steers.map(({ text }) => waitingLine("steering", text, width)), ...held];
    const view = { width, cwd: "", isFull: false };
    return [
      ...sent.flatMap(({ kind, text }) =>
        kind === "prompt" ? ["", ...promptLines([{ type: "text", text }], view)] : [],
      ),
      ...this.#transcript.liveLines(width, hasDialog),
      ...activityLines(app, width, hasDialog),
      ...app.session.agents.liveLines(width, app.session.isBusy || hasDialog),
      ...(waiting.length > 0 ? ["", ...waiting] : []),
      ...(app.session.voice?.lines(width) ?? []),
    ];
  }

  below(width: number): string[] {
    const suggestions = this.#suggestions.render();
    if (suggestions.length > 0) return suggestions;
    const { composer } = this.#ui;
    if (this.#armed) return [yellow(`  ${AGAIN[this.#armed]}`)];
    if (composer.field.text.startsWith("!")) return [magenta("  Runs in your shell, outside the sandbox")];
    if (!this.#app) return [dim(`  ${this.startupStatus}`)];
    if (this.#app.session.isBusy && !composer.isEmpty)
      return [dim("  enter steers this turn · tab queues for the next")];
    return [footerLine(this.#app, width)];
  }

  key(key: Key): void {
    if (key.name !== "escape" && key.name !== "ctrl+c") this.#armed = undefined;
    if (this.#suggestions.key(key)) return;
    const action = this.#actions[key.name];
    if (action) void this.#attempt(action);
    else this.#edit(key);
    // A recalled prompt opens no list, which would take the next Up for itself.
    if (key.name !== "up" && key.name !== "down") this.#suggestions.update();
  }

  async #attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.#transcript.add(failure(describeError(error)));
    }
    this.#ui.refresh();
  }

  #edit(key: Key): void {
    const { composer } = this.#ui;
    const image = key.name === "paste" ? pastedImagePath(key.text ?? "") : undefined;
    if (key.name === "up") this.#recall.load();
    if (image) composer.attachImage(image);
    else if (composer.isEmpty && key.name === "ctrl+d") this.#quit();
    else if (composer.isEmpty && key.name === "ctrl+b") void this.#attempt(() => this.#background());
    else if (composer.isEmpty && key.data === "?") this.#command("/help");
    else composer.key(key);
  }

  async #background(): Promise<void> {
    const app = this.#app;
    if (app?.session.isBusy) await (await import("./slash/work.ts")).background(app);
  }

  #command(text: string): void {
    this.outbox.add(plainDraft(text), false);
  }

  #enter(): void {
    const { field } = this.#ui.composer;
    if (field.beforeCursor.endsWith("\\")) field.replaceBack(1, "\n");
    else this.#submit(false);
  }

  #submit(isQueued: boolean): void {
    const draft = this.#ui.composer.take();
    if (draft.text === "") return;
    this.#recall.remember(draft);
    this.outbox.add(draft, isQueued);
  }

  #escape(): void {
    const session = this.#app?.session;
    if (session?.isBusy || session?.agents.isAtWork) session.interrupt();
    else if (session?.prompts.length && this.#isSecondPress("rewind")) this.#command("/rewind");
  }

  #cancel(): void {
    const session = this.#app?.session;
    if (!this.#ui.composer.isEmpty) this.#recall.remember(this.#ui.composer.take());
    else if (session?.isBusy && !session.turn?.isInterrupting) session.interrupt();
    else if (this.#isSecondPress("quit")) this.#quit();
  }

  #isSecondPress(action: keyof typeof AGAIN): boolean {
    const isSecond = this.#armed === action;
    this.#armed = isSecond ? undefined : action;
    clearTimeout(this.#disarming);
    this.#disarming = setTimeout(() => {
      this.#armed = undefined;
      this.#ui.refresh();
    }, SECOND_PRESS_MS);
    return isSecond;
  }

  /** Keeps the title and the clock up to date. Between turns no timer runs. */
  #showState({ session, preferences }: App): void {
    const { turn, asker, thread } = session;
    const state = asker.isAsking ? "Waiting for you · " : turn && "Working · ";
    const microphone = session.voice?.isListening ? "Microphone on · " : "";
    this.#ui.terminal.setTitle(`${microphone}${state ?? ""}Tiro · ${basename(thread.info.cwd)}`);
    if (!turn || this.#tick) return;
    const onTick = (): void => {
      this.#tick = undefined;
      this.#ui.refresh();
    };
    this.#tick = setTimeout(onTick, preferences.tui.animations && !asker.isAsking ? SPINNER_MS : 1000);
  }
}
