// What Tiro sends over the Realtime API.
import type {
  RealtimeClientEvent,
  RealtimeConversationItemAssistantMessage,
  RealtimeConversationItemSystemMessage,
  RealtimeConversationItemUserMessage,
} from "openai/resources/realtime/realtime";
import { type Speaker, VOICE_SAMPLE_RATE } from "../../protocol/extensions/voice.ts";
import type { VoiceSetup } from "./voice-model.ts";

const PCM = { type: "audio/pcm", rate: VOICE_SAMPLE_RATE } as const;
const TRANSCRIPTION_MODEL = "gpt-4o-mini-transcribe";
const PAUSE_THAT_ENDS_SPEECH_MS = 500;

type Message =
  | RealtimeConversationItemAssistantMessage
  | RealtimeConversationItemSystemMessage
  | RealtimeConversationItemUserMessage;

export function sessionUpdate({ instructions, output, voice, tools }: VoiceSetup): RealtimeClientEvent {
  return {
    type: "session.update",
    session: {
      type: "realtime",
      instructions,
      output_modalities: [output],
      audio: {
        input: {
          format: PCM,
          noise_reduction: { type: "near_field" },
          transcription: { model: TRANSCRIPTION_MODEL },
          turn_detection: {
            type: "server_vad",
            create_response: true,
            interrupt_response: true,
            silence_duration_ms: PAUSE_THAT_ENDS_SPEECH_MS,
          },
        },
        output: { format: PCM, voice },
      },
      tools: tools.map((tool) => ({ type: "function", ...tool })),
      tool_choice: "auto",
    },
  };
}

export function message(role: Speaker | "developer", text: string): Message {
  if (role === "assistant") return { type: "message", role, content: [{ type: "output_text", text }] };
  const content = [{ type: "input_text" as const, text }];
  return role === "user" ? { type: "message", role, content } : { type: "message", role: "system", content };
}
