// `/voice`: this machine's microphone and speaker, joined to the thread's voice conversation.
import * as v from "valibot";
import { describeError } from "../../../base/errors.ts";
import type { Speaker, VoiceUpdate } from "../../../protocol/extensions/voice.ts";
import type { App } from "../app.ts";
import { dotted, excerpt, fit, hang, safe } from "../layout.ts";
import type { Session } from "../session.ts";
import { bold, dim, magenta, red, yellow } from "../style.ts";
import { failure, note, warning } from "../transcript/cell.ts";
import { writableRoots } from "../writable-roots.ts";
import type { VoiceLink } from "./link.ts";
import { findSox, Loudspeaker, record, type Sox } from "./sox.ts";

const LABELS = { user: "you   ", assistant: "voice " };
const LIVE_LENGTH = 400;

const Devices = v.fallback(
  v.object({ microphone: v.optional(v.string()), speaker: v.optional(v.string()) }),
  {},
);

export function toggleVoice(app: App): void {
  const { session } = app;
  if (session.voice) session.voice.stop();
  else session.voice = new Talk(app, findSox(process.env, writableRoots(app)));
}

class Talk implements VoiceLink {
  isListening = false;
  readonly #app: App;
  readonly #session: Session;
  readonly #loudspeaker: Loudspeaker;
  readonly #ending = new AbortController();
  /** The end of what each is saying now. */
  readonly #live = new Map<Speaker, string>();
  #hasStarted = false;
  #wasRefused = false;
  #isMuted = false;
  #isDictation = false;

  constructor(app: App, sox: Sox) {
    // A device's name can hold a command, so it is not taken from another machine's config.
    const devices = v.parse(Devices, app.client.isRemote ? {} : app.setup.settings.audio);
    this.#app = app;
    this.#session = app.session;
    this.#loudspeaker = new Loudspeaker(sox, devices.speaker, (error) => this.stop(error));
    this.#listen(sox, devices.microphone).catch((error: unknown) => this.stop(error));
  }

  stop(error?: unknown): void {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort();
    this.#loudspeaker.silence();
    this.#session.voice = undefined;
    // After a refusal, any conversation is another client's. A thread that has closed has none left.
    if (!this.#wasRefused) this.#session.thread.request("stopVoice", {}).catch(() => {});
    if (error !== undefined && !this.#session.isClosing)
      this.#app.transcript.add(failure(describeError(error)));
    if (this.isListening) this.#app.transcript.add(note("The microphone is off"));
    this.#app.ui.refresh();
  }

  toggleMute(): void {
    this.#isMuted = !this.#isMuted;
  }

  follow(update: VoiceUpdate): void {
    // Until then, updates are the last of an earlier conversation.
    this.#hasStarted ||= update.type === "started";
    if (!this.#hasStarted) return;
    if (update.type === "started") this.#isDictation = update.onlyTranscribes;
    if (update.type === "audio") this.#loudspeaker.play(Buffer.from(update.data, "base64"));
    if (update.type === "userSpeaks") this.#loudspeaker.silence();
    if (update.type === "transcriptDelta")
      this.#live.set(update.role, ((this.#live.get(update.role) ?? "") + update.delta).slice(-LIVE_LENGTH));
    if (update.type === "transcript") this.#print(update.role, update.text.trim());
    if (update.type === "trouble") this.#app.transcript.add(warning(update.message));
    if (update.type === "closed") this.stop(update.error ?? undefined);
  }

  lines(width: number): string[] {
    if (!this.isListening) return ["", dim("  Connecting the voice…")];
    const live = [...this.#live].flatMap(([role, text]) =>
      hang(dim(LABELS[role]), dim(excerpt(text)), width),
    );
    const state = this.#isMuted ? yellow("○ Microphone muted") : bold(red("● Microphone on"));
    return ["", ...live, fit(dotted([state, dim("/voice turns it off")]), width)];
  }

  async #listen(sox: Sox, microphone: string | undefined): Promise<void> {
    const { thread } = this.#session;
    const { signal } = this.#ending;
    await thread.request("startVoice", {}).catch((error: unknown) => {
      this.#wasRefused = true;
      throw error;
    });
    if (signal.aborted) return;
    this.isListening = true;
    this.#app.ui.refresh();
    for await (const audio of record(sox, microphone, signal)) {
      // Silence, so that the server sees the end of what was being said.
      const sent = this.#isMuted ? Buffer.alloc(audio.length) : audio;
      await thread.request("sendVoiceAudio", { data: sent.toString("base64") });
    }
  }

  #print(role: Speaker, text: string): void {
    this.#live.delete(role);
    if (text === "") return;
    if (this.#isDictation) this.#app.ui.composer.field.insert(`${text} `);
    else this.#app.transcript.add(({ width }) => hang(magenta(LABELS[role]), safe(text), width));
  }
}
