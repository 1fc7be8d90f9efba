// What the user has entered: sent at once, or held until Tiro is ready for it.
import type { App } from "./app.ts";
import { type Draft, plainDraft, unfolded } from "./composer/composer.ts";
import { inputOf } from "./composer/input.ts";
import type { Recall } from "./composer/recall.ts";
import { parseSlash, runSlash } from "./slash/table.ts";
import type { Ui } from "./ui.ts";

interface Held {
  readonly draft: Draft;
  /** Whether it waits for the running turn, and not just for start-up or a command. */
  readonly isQueued: boolean;
  /** What a key or a preset entered is not stored as a prompt, and does not end up in the draft. */
  readonly isTyped: boolean;
}

export class Outbox {
  readonly held: Held[] = [];
  readonly #ui: Ui;
  readonly #recall: Recall;
  #app: App | undefined;
  #isDispatching = false;

  constructor(ui: Ui, recall: Recall) {
    this.#ui = ui;
    this.#recall = recall;
  }

  open(app: App): void {
    this.#app = app;
    void this.#drain();
  }

  add(draft: Draft, isQueued: boolean): void {
    this.held.push({ draft, isQueued, isTyped: true });
    void this.#drain();
  }

  addUntyped(text: string): void {
    this.held.push({ draft: plainDraft(text), isQueued: false, isTyped: false });
    void this.#drain();
  }

  /** After an interrupt or a failure, what was queued no longer follows from what came before. */
  onIdle(wentWell: boolean): void {
    if (wentWell) void this.#drain();
    else this.#ui.composer.restore(...this.held.splice(0).map(({ draft }) => draft.text));
  }

  /** Moves the last queued draft back to the composer. */
  takeBack(): void {
    const last = this.held.pop();
    if (last) this.#ui.composer.restore(last.draft.text);
  }

  async #drain(): Promise<void> {
    const app = this.#app;
    if (!app || this.#isDispatching) return;
    this.#isDispatching = true;
    for (let next = this.#takeNext(app); next; next = this.#takeNext(app)) await this.#dispatch(app, next);
    this.#isDispatching = false;
  }

  #takeNext({ session }: App): Held | undefined {
    const isSteerable = session.turn?.task !== "compact" && session.turn?.task !== "review";
    const index = this.held.findIndex(
      ({ draft, isQueued }) => !session.isBusy || (!isQueued && (isSteerable || parseSlash(draft.text))),
    );
    return index < 0 ? undefined : this.held.splice(index, 1)[0];
  }

  async #dispatch(app: App, { draft, isTyped }: Held): Promise<void> {
    const isCommand = parseSlash(draft.text) !== undefined;
    if (isTyped && !app.launch.isEphemeral && !isCommand)
      await app.attempt(() => this.#recall.store(draft, app.preferences.history));
    const wasTaken = await app.attempt(() => send(app, draft));
    if (isTyped && !wasTaken) this.#ui.composer.restore(draft.text);
  }
}

async function send(app: App, draft: Draft): Promise<void> {
  const { session, client } = app;
  const text = unfolded(draft);
  // What a folded paste starts with is not in view, so it cannot make a command.
  const slash = parseSlash(draft.text) && parseSlash(text);
  if (slash) return runSlash(app, slash.name, slash.argument);
  if (draft.text.startsWith("!"))
    return session.send({ type: "shell", command: text.slice(1).trim() }, draft.text);
  const input = await inputOf(draft, session.thread, client.isRemote);
  session.send({ type: "input", input, context: await app.promptContext() }, draft.text);
}
