// One voice conversation, from its connection to its end.
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import { openVoiceModel } from "../../model/realtime/open.ts";
import type { VoiceModel, VoiceSetup } from "../../model/realtime/voice-model.ts";
import type { Event } from "../../protocol/events.ts";
import type { Speaker, VoiceOptions, VoiceUpdate } from "../../protocol/extensions/voice.ts";
import { Delegations, VOICE_TOOLS } from "./delegations.ts";
import HANDOFF_PROMPT from "./handoff-prompt.md";
import type { VoiceSettings } from "./settings.ts";
import { startupContext } from "./startup-context.ts";
import VOICE_PROMPT from "./voice-prompt.md";

const DEFAULTS = {
  v1: { model: "gpt-realtime-1.5", prompt: HANDOFF_PROMPT },
  v2: { model: "gpt-realtime-1.5", prompt: VOICE_PROMPT },
  v3: { model: "gpt-live-1.1-codex", prompt: HANDOFF_PROMPT },
};

/** `delegations` is absent from one that only transcribes. */
interface Line {
  readonly name: string;
  readonly model: VoiceModel;
  readonly delegations: Delegations | undefined;
}

export class Conversation {
  readonly id = uuidV7();
  /** Why its connection was lost, if it was. */
  loss: string | undefined;
  readonly #context: FeatureContext;
  readonly #ending = new AbortController();
  #line: Line | undefined;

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
    this.#talkingModel().add(role, text);
    if (role === "user") this.#line?.delegations?.remember(role, text);
  }

  speak(text: string): void {
    this.#talkingModel().relay(text, true);
  }

  follow(event: Event): void {
    this.#line?.delegations?.follow(event);
  }

  stop(): void {
    this.#end(null);
  }

  #talkingModel(): VoiceModel {
    if (this.#line?.delegations) return this.#line.model;
    throw new TiroError(
      'This conversation only transcribes. To talk, set realtime.type to "conversational".',
    );
  }

  async #connect(settings: VoiceSettings, options: VoiceOptions): Promise<void> {
    const { signal } = this.#ending;
    const chosen = choose(settings, options);
    const { version, onlyTranscribes, model: name } = chosen;
    if (version !== "v3" && options.initialItems?.length)
      this.#context.report.warn(
        `The initial items are left out: only version "v3" of the voice protocol takes them.`,
      );
    const { instructions, reason } = await this.#briefing(settings, { ...options, version });
    signal.throwIfAborted();
    const model = await openVoiceModel({ ...chosen, env: this.#context.env, instructions }, signal);
    if (signal.aborted) model.close();
    signal.throwIfAborted();

    const delegations = onlyTranscribes
      ? undefined
      : new Delegations(this.#context, model, options.relaysAnswers ?? true);
    this.#line = { name, model, delegations };
    this.#context.report.decide({ kind: "voice", by: "user", outcome: "started", subject: name, reason });
    this.#emit({ type: "started", sessionId: this.id, version, onlyTranscribes });
    void this.#listen(this.#line);
  }

  async #briefing(
    settings: VoiceSettings,
    options: VoiceOptions & Pick<VoiceSetup, "version">,
  ): Promise<{ instructions: string; reason: string }> {
    if (settings.onlyTranscribes)
      return {
        instructions: "",
        reason: `the provider "${settings.provider.id}" gets only sound to transcribe`,
      };
    const prompt = options.prompt ?? settings.prompt ?? DEFAULTS[options.version].prompt.trim();
    const given = options.includesContext === false ? "" : settings.context;
    const context = given ?? (await startupContext(this.#context, settings.includesOtherWorkspaces));
    const scope = settings.includesOtherWorkspaces ? "every workspace" : "this workspace";
    const source = given === undefined ? `context from ${scope}` : "the configured context";
    return {
      instructions: [prompt, context].filter(Boolean).join("\n\n"),
      reason: `the provider "${settings.provider.id}" got ${context ? source : "no context"}`,
    };
  }

  async #listen({ model, delegations }: Line): Promise<void> {
    for await (const event of model.events) {
      if (this.state === "closed") return;
      if (event.type === "transcript") delegations?.remember(event.role, event.text);
      if (event.type === "call") delegations?.takeCall(event);
      else if (event.type === "delegation") delegations?.take(event.id, event.request);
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

function choose(settings: VoiceSettings, options: VoiceOptions): Omit<VoiceSetup, "env" | "instructions"> {
  const { provider, onlyTranscribes } = settings;
  const {
    version = settings.version,
    voice = settings.voice,
    output = "audio",
    initialItems,
    saysFiller,
  } = options;
  if (version !== "v2" && (onlyTranscribes || output === "text"))
    throw new TiroError(
      `Version "${version}" of the voice protocol always speaks. For text alone, use "v2".`,
    );
  const model = options.model ?? settings.model ?? DEFAULTS[version].model;
  return {
    provider,
    version,
    onlyTranscribes,
    model,
    voice,
    output,
    initialItems,
    saysFiller,
    tools: VOICE_TOOLS,
  };
}
