import { learningEncoder } from "../learning-encoder.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { decodeReply } from "./reply.ts";
import { createEncoder } from "./request.ts";

export function createWire(settings: WireSettings): Wire {
  return {
    path: "messages",
    ...learningEncoder(settings, createEncoder),
    decode: (frames, request) => decodeReply(frames, request, settings),
  };
}
