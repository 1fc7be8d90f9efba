// What Tiro sends over the Realtime API.
import type {
  RealtimeClientEvent,
  RealtimeConversationItemAssistantMessage,
  RealtimeConversationItemSystemMessage,
  RealtimeConversationItemUserMessage,
} from "openai/resources/realtime/realtime";
import { DEFAULT_VOICES, type Speaker } from "../../protocol/extensions/voice.ts";
import { PCM } from "./session.ts";
import type { VoiceSetup } from "./voice-model.ts";

const TRANSCRIPTION_MODEL = "gpt-4o-mini-transcribe";
const PAUSE_THAT_ENDS_SPEECH_MS = 500;

type Message =
  | RealtimeConversationItemAssistantMessage
  | RealtimeConversationItemSystemMessage
  | RealtimeConversationItemUserMessage;

export function sessionUpdate(setup: VoiceSetup): RealtimeClientEvent {
  const { instructions, output, voice = DEFAULT_VOICES.v2, tools } = setup;
  const transcribed = { format: PCM, transcription: { model: TRANSCRIPTION_MODEL } };
  if (setup.onlyTranscribes)
    return { type: "session.update", session: { type: "transcription", audio: { input: transcribed } } };
  return {
    type: "session.update",
    session: {
      type: "realtime",
      instructions,
      output_modalities: [output],
      audio: {
        input: {
          ...transcribed,
          noise_reduction: { type: "near_field" },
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
