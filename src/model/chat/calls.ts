// Puts tool calls together from fragments whose `index` and `id` may each be missing or repeated.
import { isJsonObject } from "../json.ts";
import type { CallFragment } from "./chunk.ts";
import { OpenBraces } from "./open-braces.ts";

export interface DraftCall {
  readonly index: number | undefined;
  id: string;
  name: string;
  arguments: string;
  readonly braces: OpenBraces;
  extraContent: unknown;
}

export function addFragment(calls: DraftCall[], fragment: CallFragment): void {
  const given = fragment.function?.arguments ?? "";
  const piece: DraftCall = {
    index: fragment.index ?? undefined,
    id: fragment.id ?? "",
    name: fragment.function?.name ?? "",
    arguments: typeof given === "string" ? given : JSON.stringify(given),
    braces: new OpenBraces(),
    extraContent: fragment.extra_content ?? undefined,
  };
  if (isRepeat(piece, calls.at(-1))) return;
  const call = callToExtend(calls, piece);
  if (call) {
    call.id ||= piece.id;
    call.name ||= piece.name;
    call.arguments += piece.arguments;
    call.braces.follow(piece.arguments);
    call.extraContent ??= piece.extraContent;
  } else if (piece.id || piece.name || piece.arguments) {
    piece.braces.follow(piece.arguments);
    calls.push(piece);
  }
}

/** The whole of the last call once more: an event sent twice, or a server's summing up of its fragments. */
function isRepeat(piece: DraftCall, last: DraftCall | undefined): boolean {
  if (!last || piece.arguments !== last.arguments || piece.index !== last.index) return false;
  return [last.id, ""].includes(piece.id) && [last.name, ""].includes(piece.name) && isWhole(last);
}

function callToExtend(calls: readonly DraftCall[], piece: DraftCall): DraftCall | undefined {
  const isCandidate = (call: DraftCall): boolean => piece.index === undefined || call.index === piece.index;
  const named = piece.id ? calls.findLast((call) => call.id === piece.id && isCandidate(call)) : undefined;
  const call = named ?? calls.findLast(isCandidate);
  return call && !startsAnother(piece, call) ? call : undefined;
}

function startsAnother(piece: DraftCall, call: DraftCall): boolean {
  if (piece.id && call.id) {
    // A few servers mint an id for every fragment, so a new one counts only at the start of a call.
    return piece.id !== call.id && (piece.name !== "" || isWhole(call));
  }
  if (!piece.name || !call.name) return false;
  return piece.name !== call.name || (piece.arguments.trim() !== "" && isWhole(call));
}

function isWhole(call: DraftCall): boolean {
  return call.braces.areClosed && isJsonObject(call.arguments);
}
