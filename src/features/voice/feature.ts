import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Feature } from "../../engine/feature.ts";
import type { VoiceThreadRequests } from "../../protocol/extensions/voice.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { Voice } from "./voice.ts";

const Switch = table(() => ({ features: table(() => ({ realtime_conversation: flag })) }));

/** Off unless the config asks for it, since it sends sound from the user's room to a provider. */
export const voiceFeature: Feature = (context) => {
  let voice: Voice | undefined;
  return {
    // A thread that has had a conversation withdraws its notice, after a resume too.
    sections: () =>
      context.readState("voice") ? [taggedSection("developer", "realtime_conversation", voice?.notice)] : [],
    onEvent: (event) => voice?.follow(event),
    close: async () => voice?.close(),
    async requests() {
      // A conversation can still be stopped after the setting has been turned off.
      const isOn = voice || readSettings(Switch, context.config.layers).features?.realtime_conversation;
      if (!isOn) return refusals();
      const { Voice } = await import("./voice.ts");
      voice ??= new Voice(context);
      return voice.requests;
    },
  };
};

function refusals(): Handlers<VoiceThreadRequests, unknown> {
  const off = { params: v.any(), run: refuse };
  return { startVoice: off, stopVoice: off, sendVoiceAudio: off, sendVoiceText: off, speakVoiceText: off };
}

function refuse(): never {
  throw new TiroError(
    "Voice is off. Start Tiro with --enable realtime_conversation, or set that key under [features] in config.toml.",
  );
}
