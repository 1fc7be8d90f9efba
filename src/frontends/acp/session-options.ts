// What an editor's pickers offer: the permission mode, the model and the reasoning effort.
import {
  RequestError,
  type SessionConfigOption,
  type SessionMode,
  type SessionModeState,
} from "@agentclientprotocol/sdk/unstable";
import type { ThreadInfo } from "../../protocol/events.ts";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import type { SettingsChange } from "../../protocol/thread-requests.ts";
import { EFFORTS, PERMISSION_PRESETS, type PermissionPreset } from "../common/presets.ts";

interface Mode extends SessionMode {
  readonly settings: PermissionPreset;
}

const MODES: readonly Mode[] = [
  {
    id: "read-only",
    name: "Read only",
    description: "Asks before it changes a file or uses the network",
    settings: PERMISSION_PRESETS.readOnly,
  },
  {
    id: "workspace-write",
    name: "Workspace",
    description: "Works in the project, and asks before it goes beyond",
    settings: PERMISSION_PRESETS.workspace,
  },
  {
    id: "auto-review",
    name: "Approve for me",
    description: "Works in the project, and a reviewer model answers the approvals",
    settings: PERMISSION_PRESETS.reviewed,
  },
  {
    id: "full-access",
    name: "Full access",
    description: "Runs everything unasked, with no sandbox",
    settings: PERMISSION_PRESETS.fullAccess,
  },
];

const PLAN: SessionMode = {
  id: "plan",
  name: "Plan",
  description: "Reads, asks and proposes a plan, and changes nothing",
};
/** Listed only while the config's own permissions match no mode. */
const AS_CONFIGURED: SessionMode = { id: "configured", name: "As configured" };

export function modesOf({ sandbox, approvalPolicy, approvalsReviewer, mode }: ThreadInfo): SessionModeState {
  const current = MODES.find(
    ({ settings }) =>
      settings.sandbox_mode === SANDBOX_MODES[sandbox.type] &&
      settings.approval_policy === approvalPolicy &&
      settings.approvals_reviewer === approvalsReviewer,
  );
  const listed = [...(current ? [] : [AS_CONFIGURED]), ...MODES, PLAN];
  return {
    currentModeId: mode === "plan" ? PLAN.id : (current ?? AS_CONFIGURED).id,
    availableModes: listed.map(({ id, name, description }) => ({ id, name, description })),
  };
}

export function optionsOf(info: ThreadInfo, models: readonly string[]): SessionConfigOption[] {
  const { currentModeId, availableModes } = modesOf(info);
  const modes = availableModes.map(({ id, name, description }) => ({ value: id, name, description }));
  const effort = info.reasoningEffort ?? "default";
  return [
    {
      type: "select",
      id: "mode",
      name: "Permissions",
      category: "mode",
      currentValue: currentModeId,
      options: modes,
    },
    { id: "model", name: "Model", category: "model", ...select(info.model, models) },
    { id: "effort", name: "Reasoning", category: "thought_level", ...select(effort, EFFORTS) },
  ];
}

/** Any other pick of a mode leaves plan mode. */
export function changeFor(info: ThreadInfo, optionId: string, value: unknown): SettingsChange {
  if (optionId !== "mode") return { settings: settingsFor(info, optionId, value) };
  if (value === PLAN.id) return { mode: { name: "plan" } };
  return { settings: settingsFor({ ...info, mode: "default" }, optionId, value), mode: { name: "default" } };
}

/** The keys of config.toml that a pick stands for. */
function settingsFor(info: ThreadInfo, optionId: string, value: unknown): Record<string, unknown> {
  const option = optionsOf(info, []).find(({ id }) => id === optionId);
  if (!option) throw RequestError.invalidParams(undefined, "the options are mode, model and effort");
  if (value === option.currentValue) return {};

  if (optionId === "model" && typeof value === "string" && value !== "")
    return { model: value, model_provider: info.modelProvider };
  if (optionId === "effort" && EFFORTS.some((effort) => effort === value))
    return { model_reasoning_effort: value };
  const mode = MODES.find(({ id }) => optionId === "mode" && id === value);
  if (mode) return mode.settings;
  throw RequestError.invalidParams(
    undefined,
    `${JSON.stringify(value)} is not a listed value of ${optionId}`,
  );
}

function select(
  currentValue: string,
  values: readonly string[],
): { type: "select"; currentValue: string; options: { value: string; name: string }[] } {
  const all = values.includes(currentValue) ? values : [currentValue, ...values];
  return { type: "select", currentValue, options: all.map((value) => ({ value, name: value })) };
}
