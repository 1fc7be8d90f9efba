// One voice conversation, from its connection to its end.
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { openVoiceModel } from "../../model/realtime/open.ts";
import type { VoiceModel } from "../../model/realtime/voice-model.ts";
import type { Event } from "../../protocol/events.ts";
import type { Speaker, VoiceOptions, VoiceUpdate } from "../../protocol/extensions/voice.ts";
import { Delegations, FROM_AGENT, VOICE_TOOLS } from "./delegations.ts";
import type { VoiceSettings } from "./settings.ts";
import { startupContext } from "./startup-context.ts";
import VOICE_PROMPT from "./voice-prompt.md";

const FROM_USER = "[USER] ";

export class Conversation {
  readonly id = uuidV7();
  /** Why its connection was lost, if it was. */
  loss: string | undefined;
  readonly #context: FeatureContext;
  readonly #ending = new AbortController();
  #line: { readonly name: string; readonly model: VoiceModel; readonly delegations: Delegations } | undefined;

  constructor(context: FeatureContext) {
    this.#context = context;
  }

  get state(): "opening" | "open" | "closed" {
    if (this.#ending.signal.aborted) return "closed";
    return this.#line ? "open" : "opening";
  }

  async open(settings: VoiceSettings, options: VoiceOptions): Promise<void> {
    try {
      await this.#connect(settings, options);
    } catch (error) {
      this.#ending.abort();
      throw error;
    }
  }

  hear(audio: string): void {
    this.#line?.model.hear(audio);
  }

  add(role: Speaker | "developer", text: string): void {
    this.#line?.model.add(role, role === "user" ? FROM_USER + text : text);
    if (role === "user") this.#line?.delegations.remember(role, text);
  }

  speak(text: string): void {
    this.#line?.model.add("user", FROM_AGENT + text);
    this.#line?.model.respond();
  }

  follow(event: Event): void {
    this.#line?.delegations.follow(event);
  }

  stop(): void {
    this.#end(null);
  }

  async #connect(settings: VoiceSettings, options: VoiceOptions): Promise<void> {
    const { signal } = this.#ending;
    const { provider } = settings;
    const { model: name = settings.model, voice = settings.voice, output = "audio" } = options;
    const { instructions, reason } = await this.#briefing(settings, options);
    signal.throwIfAborted();
    const setup = { provider, env: this.#context.env, model: name, voice, output, instructions };
    const model = await openVoiceModel({ ...setup, tools: VOICE_TOOLS }, signal);
    if (signal.aborted) model.close();
    signal.throwIfAborted();

    const delegations = new Delegations(this.#context, model, options.relaysAnswers ?? true);
    this.#line = { name, model, delegations };
    this.#context.report.decide({ kind: "voice", by: "user", outcome: "started", subject: name, reason });
    this.#emit({ type: "started", sessionId: this.id });
    void this.#listen(model, delegations);
  }

  async #briefing(
    settings: VoiceSettings,
    options: VoiceOptions,
  ): Promise<{ instructions: string; reason: string }> {
    const prompt = options.prompt ?? settings.prompt ?? VOICE_PROMPT.trim();
    const given = options.includesContext === false ? "" : settings.context;
    const context = given ?? (await startupContext(this.#context, settings.includesOtherWorkspaces));
    const scope = settings.includesOtherWorkspaces ? "every workspace" : "this workspace";
    const source = given === undefined ? `context from ${scope}` : "the configured context";
    return {
      instructions: [prompt, context].filter(Boolean).join("\n\n"),
      reason: `the provider "${settings.provider.id}" got ${context ? source : "no context"}`,
    };
  }

  async #listen(model: VoiceModel, delegations: Delegations): Promise<void> {
    for await (const event of model.events) {
      if (this.state === "closed") return;
      if (event.type === "transcript") delegations.remember(event.role, event.text);
      if (event.type === "call") delegations.take(event);
      else if (event.type === "lost") this.#end(event.message);
      else this.#emit(event);
    }
  }

  #end(error: string | null): void {
    const line = this.#line;
    this.#line = undefined;
    this.#ending.abort(new TiroError("Voice was stopped before it had started."));
    if (!line) return;
    this.loss = error ?? undefined;
    line.model.close();
    const grounds = { subject: line.name, reason: error ?? "it was stopped" };
    this.#context.report.decide({ kind: "voice", by: error ? "code" : "user", outcome: "ended", ...grounds });
    this.#emit({ type: "closed", error });
  }

  #emit(update: VoiceUpdate): void {
    this.#context.emit({ type: "voice", update });
  }
}
