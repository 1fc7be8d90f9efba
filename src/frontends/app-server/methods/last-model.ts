// A resumed thread goes on with its own model, as in Codex.
import { TiroError } from "../../../base/errors.ts";
import { isInside } from "../../../base/paths.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import { readPast } from "../../../store/past.ts";
import { lastTurnOf } from "../../../store/replay.ts";
import type { Summary } from "../codex/shapes.ts";
import type { Services } from "./method.ts";

/** Undefined if the client or the command line has chosen, or if the config no longer has that provider. */
export function lastModelOf(
  { id, path, modelProvider: firstProvider }: Summary,
  request: ConfigRequest,
  { engine, homes }: Services,
): { model: string; modelProvider: string } | undefined {
  if (path === null || request.local || request.oss || request.profile || sets(request, "model"))
    return undefined;
  const last = lastTurnOf(readPast({ id, path, isOwn: isInside(path, homes.tiro) }, homes, []).lines);
  const model = last?.model;
  // Codex records the provider only at the start of a thread.
  const modelProvider = last?.provider ?? firstProvider;
  // The embedded model has to be prepared, which only --local does.
  if (!model || !modelProvider || modelProvider === "local") return undefined;
  try {
    const isMoved =
      sets(request, "model_provider") && engine.readConfig(request).model.provider.id !== modelProvider;
    if (isMoved) return undefined;
    engine.readConfig({ ...request, flags: { ...request.flags, model, model_provider: modelProvider } });
    return { model, modelProvider };
  } catch (error) {
    // The thread then opens on the config's model, and warns of the switch.
    if (error instanceof TiroError) return undefined;
    throw error;
  }
}

function sets({ flags = {}, overrides = [] }: ConfigRequest, key: string): boolean {
  return flags[key] !== undefined || overrides.some((setting) => setting.split("=")[0]?.trim() === key);
}
