// Puts tool calls together from fragments whose `index` and `id` may each be missing or repeated.
import { isJsonObject } from "../json.ts";
import type { CallFragment } from "./chunk.ts";

export interface DraftCall {
  readonly index: number | undefined;
  id: string;
  name: string;
  arguments: string;
  extraContent: unknown;
}

export function addFragment(calls: DraftCall[], fragment: CallFragment): void {
  const given = fragment.function?.arguments ?? "";
  const piece: DraftCall = {
    index: fragment.index ?? undefined,
    id: fragment.id ?? "",
    name: fragment.function?.name ?? "",
    arguments: typeof given === "string" ? given : JSON.stringify(given),
    extraContent: fragment.extra_content ?? undefined,
  };
  const call = callToExtend(calls, piece);
  if (call) {
    call.id ||= piece.id;
    call.name ||= piece.name;
    call.arguments += piece.arguments;
    call.extraContent ??= piece.extraContent;
  } else if (piece.id || piece.name || piece.arguments) {
    calls.push(piece);
  }
}

function callToExtend(calls: readonly DraftCall[], piece: DraftCall): DraftCall | undefined {
  const candidates = calls.filter((call) => piece.index === undefined || call.index === piece.index);
  const call = candidates.findLast(({ id }) => id !== "" && id === piece.id) ?? candidates.at(-1);
  return call && !startsAnother(piece, call) ? call : undefined;
}

function startsAnother(piece: DraftCall, call: DraftCall): boolean {
  if (piece.id && call.id) {
    // A few servers mint an id for every fragment, so a new one counts only at the start of a call.
    return piece.id !== call.id && (piece.name !== "" || isJsonObject(call.arguments));
  }
  if (!piece.name || !call.name) return false;
  return piece.name !== call.name || (piece.arguments.trim() !== "" && isJsonObject(call.arguments));
}
