// Version 3, where the model listens while it speaks, and is given text in small pieces.
import * as v from "valibot";
import type { Speaker } from "../../protocol/extensions/voice.ts";
import { chatItem } from "./chat-item.ts";
import { RealtimeSession } from "./session.ts";
import type { VoiceSetup } from "./voice-model.ts";

const LARGEST_PIECE_BYTES = 500;

const Delegation = v.object({
  id: v.string(),
  target: v.literal("client"),
  content: v.array(v.object({ type: v.string(), text: v.optional(v.string()) })),
});
const Event = v.variant("type", [
  v.object({ type: v.picklist(["session.started", "session.updated"]) }),
  v.object({ type: v.literal("error"), error: v.optional(v.unknown()), message: v.optional(v.string()) }),
  v.object({ type: v.literal("output_audio.delta"), audio: v.string() }),
  v.object({
    type: v.picklist(["input_transcript.added", "output_transcript.added"]),
    item: v.object({ text: v.string() }),
  }),
  v.object({
    type: v.literal("turn.done"),
    turn: v.object({ role: v.picklist(["user", "assistant"]), transcript: v.string() }),
  }),
  v.object({ type: v.literal("delegation.created"), item: Delegation }),
]);

export class SessionV3 extends RealtimeSession {
  add(_role: Speaker | "developer", text: string): void {
    this.relay(text, false);
  }

  relay(text: string, isAloud: boolean): void {
    this.#append({ type: "session.context.append", channel: isAloud ? "speakable" : undefined }, text);
  }

  /** A later delegation has steered the earlier ones, so it alone gets their outcome. */
  conclude(ids: readonly string[], outcome: string | undefined): void {
    const id = ids.at(-1);
    if (id !== undefined && outcome !== undefined) this.dismiss(id, outcome);
  }

  dismiss(id: string, note: string): void {
    this.#append({ type: "delegation.context.append", delegation_item_id: id }, note);
  }

  protected setupEvent({ instructions, voice, initialItems, saysFiller }: VoiceSetup): object {
    const session = {
      instructions,
      audio: voice && { output: { voice } },
      delegation: { type: "client", ack_filler: saysFiller },
      initial_items: initialItems?.map(({ role, text }) => chatItem(role, text)),
    };
    return { type: "session.update", session };
  }

  protected audioEvent(audio: string): object {
    return { type: "input_audio.append", audio };
  }

  protected receive(frame: unknown): void {
    const { success, output: event } = v.safeParse(Event, frame);
    if (!success) return;
    switch (event.type) {
      case "error":
        this.complain(event.error ?? event.message);
        break;
      case "output_audio.delta":
        this.events.push({ type: "audio", itemId: "", data: event.audio });
        break;
      case "input_transcript.added":
      case "output_transcript.added": {
        const role = event.type === "input_transcript.added" ? "user" : "assistant";
        this.events.push({ type: "transcriptDelta", role, delta: event.item.text });
        break;
      }
      case "turn.done":
        this.events.push({ type: "transcript", role: event.turn.role, text: event.turn.transcript });
        break;
      case "delegation.created": {
        const texts = event.item.content.map(({ type, text }) => (type === "input_text" ? text : ""));
        this.events.push({ type: "delegation", id: event.item.id, request: texts.join("") });
        break;
      }
      default:
        this.acceptSetup();
    }
  }

  #append(event: object, text: string): void {
    for (const piece of piecesOf(text))
      this.send({ ...event, content: [{ type: "input_text", text: piece }] });
  }
}

/** No piece ends inside a character. */
export function* piecesOf(text: string): Iterable<string> {
  const encoder = new TextEncoder();
  const room = new Uint8Array(LARGEST_PIECE_BYTES);
  for (let rest = text; rest !== ""; ) {
    const { read } = encoder.encodeInto(rest, room);
    yield rest.slice(0, read);
    rest = rest.slice(read);
  }
}
