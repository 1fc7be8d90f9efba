// The everyday screen: what stands above and below the composer.
import type { App } from "./app.ts";
import { Recall } from "./composer/recall.ts";
import { Suggestions } from "./composer/suggestions.ts";
import { activityLines, SPINNER_MS, waitingLine } from "./footer.ts";
import type { Press } from "./keys/keymap.ts";
import { PageKeys } from "./keys/page-keys.ts";
import { dotted } from "./layout.ts";
import { Outbox } from "./outbox.ts";
import { slashCommands } from "./slash/table.ts";
import { statusLine, titleOf } from "./status/lines.ts";
import { dim, magenta, yellow } from "./style.ts";
import { promptLines } from "./transcript/items.ts";
import type { Transcript } from "./transcript/transcript.ts";
import type { Page, Ui } from "./ui.ts";

const SUGGESTED_FILES = 30;

export class MainPage implements Page {
  readonly outbox: Outbox;
  /** What start-up is doing, until the thread is open. */
  startupStatus = "Starting…";
  readonly #ui: Ui;
  readonly #transcript: Transcript;
  readonly #suggestions: Suggestions;
  readonly #keys: PageKeys;
  #app: App | undefined;
  #tick: NodeJS.Timeout | undefined;

  constructor(ui: Ui, transcript: Transcript, quit: () => void) {
    const recall = new Recall(ui);
    this.#ui = ui;
    this.#transcript = transcript;
    this.outbox = new Outbox(ui, recall);
    this.#suggestions = new Suggestions(ui.composer, {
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
    const { outbox } = this;
    this.#keys = new PageKeys({ ui, transcript, outbox, recall, suggestions: this.#suggestions, quit });
  }

  open(app: App): void {
    this.#app = app;
    this.#keys.app = app;
    this.outbox.open(app);
    this.#ui.refresh();
  }

  onIdle(wentWell: boolean): void {
    this.outbox.onIdle(wentWell);
    const app = this.#app;
    const plan = wentWell && app?.session.proposedPlan;
    if (plan) void this.#keys.attempt(async () => (await import("./plan-offer.ts")).offerPlan(app, plan));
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
    const { reminder } = this.#keys.secondPress;
    if (reminder) return [yellow(`  ${reminder}`)];
    if (composer.field.text.startsWith("!")) return [magenta("  Runs in your shell, outside the sandbox")];
    if (!this.#app) return [dim(`  ${this.startupStatus}`)];
    if (this.#app.session.isBusy && !composer.isEmpty) return [this.#busyHints()];
    return [statusLine(this.#app, width)];
  }

  key(key: Press): void {
    this.#keys.press(key);
  }

  enter(text: string): void {
    this.outbox.addUntyped(text);
  }

  type(text: string): void {
    this.#ui.composer.field.insert(text);
    this.#suggestions.update();
  }

  #busyHints(): string {
    const { keymap } = this.#ui;
    const steer = keymap.hint("composer.submit", "steers this turn");
    return dim(`  ${dotted([steer, keymap.hint("composer.queue", "queues for the next")])}`);
  }

  /** Keeps the title and the clock up to date. Between turns no timer runs. */
  #showState(app: App): void {
    const { session, preferences } = app;
    const { turn, asker } = session;
    this.#ui.terminal.setTitle(titleOf(app));
    if (!turn || this.#tick) return;
    const onTick = (): void => {
      this.#tick = undefined;
      this.#ui.refresh();
    };
    this.#tick = setTimeout(onTick, preferences.tui.animations && !asker.isAsking ? SPINNER_MS : 1000);
  }
}
