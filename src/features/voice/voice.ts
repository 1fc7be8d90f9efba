// A thread's voice: at most one conversation at a time, and the requests that work on it.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Event } from "../../protocol/events.ts";
import {
  BYTES_PER_SAMPLE,
  VOICE_VERSIONS,
  type VoiceOptions,
  type VoiceThreadRequests,
} from "../../protocol/extensions/voice.ts";
import type { Handlers } from "../../protocol/requester.ts";
import AGENT_NOTICE from "./agent-notice.md";
import { Conversation } from "./conversation.ts";
import { readVoiceSettings } from "./settings.ts";

/** As base64: 16 seconds. */
const MAX_AUDIO_LENGTH = 1024 * 1024;
const MAX_INITIAL_ITEMS = 128;
const MAX_TEXT_LENGTH = 64 * 1024;

const Text = v.pipe(v.string(), v.maxLength(MAX_TEXT_LENGTH));
const Message = v.object({ role: v.picklist(["user", "assistant", "developer"]), text: Text });
const Options = v.object({
  version: v.optional(v.picklist(VOICE_VERSIONS)),
  output: v.optional(v.picklist(["audio", "text"])),
  model: v.optional(Text),
  voice: v.optional(Text),
  prompt: v.optional(Text),
  includesContext: v.optional(v.boolean()),
  relaysAnswers: v.optional(v.boolean()),
  startInstructions: v.optional(Text),
  endInstructions: v.optional(Text),
  initialItems: v.optional(v.pipe(v.array(Message), v.maxLength(MAX_INITIAL_ITEMS))),
  saysFiller: v.optional(v.boolean()),
});

export class Voice {
  readonly requests: Handlers<VoiceThreadRequests, unknown> = {
    startVoice: { params: Options, run: (options) => this.#start(options) },
    stopVoice: {
      params: v.object({ sessionId: v.optional(v.string()) }),
      run: ({ sessionId }) => {
        if (sessionId === undefined || sessionId === this.#latest?.id) this.#latest?.stop();
        return null;
      },
    },
    sendVoiceAudio: {
      params: v.object({ data: v.string() }),
      run: ({ data }) => this.#whileOpen((conversation) => conversation.hear(checkedAudio(data))),
    },
    sendVoiceText: {
      params: Message,
      run: ({ role, text }) => this.#whileOpen((conversation) => conversation.add(role, text)),
    },
    speakVoiceText: {
      params: v.object({ text: Text }),
      run: ({ text }) => this.#whileOpen((conversation) => conversation.speak(text)),
    },
  };
  readonly #context: FeatureContext;
  #latest: Conversation | undefined;
  #notices: { readonly during: string; readonly after: string | undefined } | undefined;
  #isClosed = false;

  constructor(context: FeatureContext) {
    this.#context = context;
  }

  /** What the agent is to know of the conversation. */
  get notice(): string | undefined {
    return this.#latest?.state === "open" ? this.#notices?.during : this.#notices?.after;
  }

  follow(event: Event): void {
    this.#latest?.follow(event);
  }

  close(): void {
    this.#isClosed = true;
    this.#latest?.stop();
  }

  async #start(options: VoiceOptions): Promise<{ sessionId: string }> {
    if (this.#isClosed) throw new TiroError("The thread is closed.");
    if (this.#latest && this.#latest.state !== "closed")
      throw new TiroError("This thread already has a voice conversation. Stop that one first.");
    const settings = readVoiceSettings(this.#context.config);
    const conversation = new Conversation(this.#context);
    this.#latest = conversation;
    await conversation.open(settings, options);
    // The agent hears nothing of a transcription.
    this.#notices = undefined;
    if (settings.onlyTranscribes) return { sessionId: conversation.id };
    this.#context.saveState("voice", true);
    this.#notices = {
      during: options.startInstructions ?? settings.startInstructions ?? AGENT_NOTICE.trim(),
      after: options.endInstructions,
    };
    return { sessionId: conversation.id };
  }

  #whileOpen(act: (conversation: Conversation) => void): null {
    // Audio that was on its way may be refused before its front end has heard of the loss.
    if (this.#latest?.loss) throw new TiroError(this.#latest.loss);
    if (this.#latest?.state !== "open")
      throw new TiroError("This thread has no voice conversation. Start one, and wait until it has started.");
    act(this.#latest);
    return null;
  }
}

function checkedAudio(data: string): string {
  if (data.length > MAX_AUDIO_LENGTH)
    throw new TiroError("The audio is longer than 16 seconds. Send it in shorter pieces.");
  const bytes = Buffer.from(data, "base64");
  if (bytes.length === 0 || bytes.length % BYTES_PER_SAMPLE !== 0 || bytes.toString("base64") !== data)
    throw new TiroError("The audio must be base64 of one or more whole 16-bit samples.");
  return data;
}
