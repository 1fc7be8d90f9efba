import { notSent } from "../fault.ts";
import type { Wire, WireSettings } from "../wire.ts";

export function createWire(_settings: WireSettings): Wire {
  const refuse = (): never => {
    throw notSent("this build cannot speak Anthropic Messages", "Choose another wire_api.");
  };
  return { path: "messages", encode: refuse, decode: refuse };
}
