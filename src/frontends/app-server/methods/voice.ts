// Codex's `thread/realtime` methods, over a WebSocket.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { DEFAULT_VOICES, VOICE_SAMPLE_RATE, VOICE_VERSIONS } from "../../../protocol/extensions/voice.ts";
import type { ThreadHandle } from "../../../protocol/thread-handle.ts";
import {
  AboutThread,
  type Call,
  type Method,
  type Methods,
  maybeFlag,
  maybeText,
  method,
  refused,
} from "./method.ts";

const V1_VOICES = "juniper maple spruce ember vale breeze arbor sol cove";
const V2_VOICES = "alloy ash ballad coral echo sage shimmer verse marin cedar";
const V3_VOICES = `${V1_VOICES} marin aube bubbie haetsal hanul himari leher miko neer porto rindo rio rivage selva sonna tinta viola`;

const Role = v.nullish(v.picklist(["user", "assistant", "developer"]), "user");
const Start = v.object({
  ...AboutThread.entries,
  outputModality: v.picklist(["audio", "text"]),
  version: v.nullish(v.picklist(VOICE_VERSIONS)),
  transport: v.nullish(v.object({ type: v.string() })),
  model: maybeText,
  voice: maybeText,
  prompt: maybeText,
  includeStartupContext: maybeFlag,
  clientManagedHandoffs: maybeFlag,
  realtimeStartInstructions: maybeText,
  realtimeEndInstructions: maybeText,
  initialItems: v.nullish(v.array(v.object({ role: Role, text: v.string() }))),
  delegationAckFiller: maybeFlag,
});
const Audio = v.object({ data: v.string(), sampleRate: v.number(), numChannels: v.number() });
const WithText = v.object({ ...AboutThread.entries, text: v.string() });

export const VOICE_METHODS: Methods = {
  "thread/realtime/start": voiceMethod(Start, start),
  "thread/realtime/stop": voiceMethod(AboutThread, (_params, thread) => thread.request("stopVoice", {})),
  "thread/realtime/appendAudio": voiceMethod(
    v.object({ ...AboutThread.entries, audio: Audio }),
    ({ audio: { data, sampleRate, numChannels } }, thread) => {
      if (sampleRate !== VOICE_SAMPLE_RATE || numChannels !== 1)
        throw new TiroError(`The audio must have one channel at ${VOICE_SAMPLE_RATE} Hz. Convert it first.`);
      return thread.request("sendVoiceAudio", { data });
    },
  ),
  "thread/realtime/appendText": voiceMethod(
    v.object({ ...WithText.entries, role: Role }),
    ({ role, text }, thread) => thread.request("sendVoiceText", { role, text }),
  ),
  "thread/realtime/appendSpeech": voiceMethod(WithText, ({ text }, thread) =>
    thread.request("speakVoiceText", { text }),
  ),
  "thread/realtime/listVoices": () => ({
    voices: {
      v1: V1_VOICES.split(" "),
      v2: V2_VOICES.split(" "),
      v3: V3_VOICES.split(" "),
      defaultV1: DEFAULT_VOICES.v1,
      defaultV2: DEFAULT_VOICES.v2,
    },
  }),
  "thread/realtime/list": refused(
    "Tiro stores no voice conversation. Keep the transcript notifications instead.",
  ),
};

/** It keeps its place among the thread's calls, but a later one does not wait for the voice server. */
function voiceMethod<Params extends { readonly threadId: string }>(
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, thread: ThreadHandle, call: Call) => Promise<unknown>,
): Method {
  return method(schema, async (params, call) => {
    const { done } = await call.threads.withLoaded(params.threadId, ({ handle }) => ({
      done: run(params, handle, call),
    }));
    await done;
    return {};
  });
}

async function start(params: v.InferOutput<typeof Start>, thread: ThreadHandle, call: Call): Promise<void> {
  if ((params.transport?.type ?? "websocket") !== "websocket")
    throw new TiroError('Tiro has only the transport "websocket". Ask for that.');
  const session = await thread.request("startVoice", {
    version: params.version ?? undefined,
    output: params.outputModality,
    model: params.model ?? undefined,
    voice: params.voice ?? undefined,
    prompt: params.prompt ?? undefined,
    includesContext: params.includeStartupContext ?? true,
    relaysAnswers: !params.clientManagedHandoffs,
    startInstructions: params.realtimeStartInstructions ?? undefined,
    endInstructions: params.realtimeEndInstructions ?? undefined,
    initialItems: params.initialItems ?? undefined,
    saysFiller: params.delegationAckFiller ?? undefined,
  });
  // The microphone goes with its client. If the thread has closed first, so has the conversation.
  const stop = (): void => void thread.request("stopVoice", session).catch(() => {});
  const { closed } = call.connection;
  if (closed.aborted) stop();
  else closed.addEventListener("abort", stop, { once: true });
}
