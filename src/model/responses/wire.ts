import { PieceCache } from "../request-body.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { decodeReply } from "./reply.ts";
import { encodeRequest } from "./request.ts";

export function createWire(settings: WireSettings): Wire {
  const cache = new PieceCache();
  return {
    path: "responses",
    encode: (request) => encodeRequest(request, settings, cache),
    decode: decodeReply,
  };
}
