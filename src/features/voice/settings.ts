import { TiroError } from "../../base/errors.ts";
import type { Config, ProviderConfig } from "../../config/config.ts";
import { loadConfig } from "../../config/load-config.ts";
import { filledText, flag, oneOf, readSettings, table, text } from "../../config/schema.ts";
import { VOICE_VERSIONS, type VoiceVersion } from "../../protocol/extensions/voice.ts";

const Settings = table(() => ({
  experimental_realtime_ws_model: filledText,
  experimental_realtime_ws_backend_prompt: text,
  experimental_realtime_ws_startup_context: text,
  experimental_realtime_start_instructions: text,
  realtime: table(() => ({
    voice: filledText,
    version: oneOf(VOICE_VERSIONS),
    type: oneOf(["conversational", "transcription"]),
  })),
}));

/** Where the user's words go, and what goes with them, is not for a project to say. */
const UserSettings = table(() => ({
  experimental_realtime_ws_base_url: filledText,
  realtime: table(() => ({ provider: filledText, include_other_workspaces: flag })),
}));

export interface VoiceSettings {
  readonly provider: ProviderConfig;
  readonly version: VoiceVersion;
  readonly onlyTranscribes: boolean;
  readonly model: string | undefined;
  readonly voice: string | undefined;
  readonly prompt: string | undefined;
  /** Replaces the context that Tiro gathers. */
  readonly context: string | undefined;
  readonly startInstructions: string | undefined;
  readonly includesOtherWorkspaces: boolean;
}

export function readVoiceSettings(config: Config): VoiceSettings {
  const settings = readSettings(Settings, config.layers);
  const own = readSettings(
    UserSettings,
    config.layers.filter(({ kind }) => kind !== "project"),
  );
  const provider = providerOf(config, own.realtime?.provider);
  const baseUrl = own.experimental_realtime_ws_base_url?.replace(/^ws/, "http") ?? provider.baseUrl;
  return {
    provider: { ...provider, baseUrl },
    version: settings.realtime?.version ?? "v2",
    onlyTranscribes: settings.realtime?.type === "transcription",
    model: settings.experimental_realtime_ws_model,
    voice: settings.realtime?.voice,
    prompt: settings.experimental_realtime_ws_backend_prompt,
    context: settings.experimental_realtime_ws_startup_context,
    startInstructions: settings.experimental_realtime_start_instructions,
    includesOtherWorkspaces: own.realtime?.include_other_workspaces ?? false,
  };
}

function providerOf(config: Config, id: string | undefined): ProviderConfig {
  const { provider, embedded } = (id ? loadConfig({ ...config.options, provider: id }) : config).model;
  if (embedded || provider.wireApi === "anthropic")
    throw new TiroError(
      `The provider "${provider.id}" has no Realtime API. Set realtime.provider to one that has, such as "openai".`,
    );
  return provider;
}
