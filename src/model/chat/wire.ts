import type { Wire, WireSettings } from "../wire.ts";
import { decodeReply } from "./reply.ts";
import { createEncoder } from "./request.ts";

export function createWire(settings: WireSettings): Wire {
  return { path: "chat/completions", encode: createEncoder(settings), decode: decodeReply };
}
