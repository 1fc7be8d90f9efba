// A voice conversation's updates as Codex's notifications.
import { BYTES_PER_SAMPLE, VOICE_SAMPLE_RATE, type VoiceUpdate } from "../../../protocol/extensions/voice.ts";

type Notification = [method: string, params: object];

export function voiceNotifications(update: VoiceUpdate): Notification[] {
  switch (update.type) {
    case "started":
      return [["thread/realtime/started", { realtimeSessionId: update.sessionId, version: update.version }]];
    case "userSpeaks": {
      const item = { type: "input_audio_buffer.speech_started", item_id: update.itemId };
      return [["thread/realtime/itemAdded", { item }]];
    }
    case "transcriptDelta":
      return [["thread/realtime/transcript/delta", { role: update.role, delta: update.delta }]];
    case "transcript":
      return [["thread/realtime/transcript/done", { role: update.role, text: update.text }]];
    case "audio": {
      const { data, itemId } = update;
      const samplesPerChannel = Math.floor(Buffer.byteLength(data, "base64") / BYTES_PER_SAMPLE);
      const audio = {
        data,
        sampleRate: VOICE_SAMPLE_RATE,
        numChannels: 1,
        samplesPerChannel,
        itemId: itemId || null,
      };
      return [["thread/realtime/outputAudio/delta", { audio }]];
    }
    case "trouble":
      return [["thread/realtime/error", { message: update.message }]];
    case "closed":
      if (update.error === null) return [["thread/realtime/closed", { reason: "requested" }]];
      return [
        ["thread/realtime/error", { message: update.error }],
        ["thread/realtime/closed", { reason: "error" }],
      ];
  }
}
