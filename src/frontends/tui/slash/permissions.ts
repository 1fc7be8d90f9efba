import { TiroError } from "../../../base/errors.ts";
import { SANDBOX_MODES } from "../../../protocol/policies.ts";
import { PERMISSION_PRESETS, type PermissionPreset } from "../../common/presets.ts";
import type { App } from "../app.ts";
import { choose } from "../dialogs/choice.ts";
import { hang } from "../layout.ts";
import { permissionMode } from "../status/items.ts";
import { note } from "../transcript/cell.ts";

const { readOnly, workspace, reviewed, fullAccess } = PERMISSION_PRESETS;
const PRESETS = [
  { label: "Read only", detail: "Asks before any edit", value: readOnly },
  { label: "Workspace", detail: "Edits this folder; asks for anything beyond it", value: workspace },
  { label: "Reviewed", detail: "The same, but a reviewer model answers for you", value: reviewed },
  { label: "Full access", detail: "No sandbox, and no questions", value: fullAccess },
];
const PROFILES = new Map([
  [":read-only", readOnly],
  [":workspace", workspace],
  [":danger-full-access", fullAccess],
]);
const FLAGS = new Map([
  ["--approval-policy", "approval_policy"],
  ["--reviewer", "approvals_reviewer"],
]);
const USAGE = `/permissions takes ${[...PROFILES.keys()].join(", ")} or nothing, then --approval-policy=POLICY or --reviewer=WHO.`;
const FULL_ACCESS_RISK = "The model's commands could then change any of your files, and send them anywhere.";

export async function changePermissions(app: App, given: string): Promise<void> {
  const title = "What may Tiro do without asking?";
  const settings = given
    ? settingsOf(given)
    : await choose(app.ui, { title, options: PRESETS, selected: presentIndex(app) });
  if (!settings) return;
  if (settings.sandbox_mode !== fullAccess.sandbox_mode || (await confirmFullAccess(app)))
    await apply(app, settings);
}

/** In the form that Codex saves in a preset. */
function settingsOf(given: string): PermissionPreset {
  const [profile = "", ...flags] = given.split(/\s+/);
  const preset = PROFILES.get(profile);
  const entries = flags.map((flag) => {
    const [name = "", value] = flag.split("=");
    return [FLAGS.get(name), value];
  });
  if (!preset || entries.flat().includes(undefined)) throw new TiroError(USAGE);
  return { ...preset, ...Object.fromEntries(entries) };
}

/** Goes round the presets that have a sandbox, so that no single key can turn it off. */
export function stepPermissions(app: App, step: number): Promise<void> {
  const ring = [readOnly, workspace, reviewed];
  const index = presentIndex(app);
  const next = ring[index] ? ring.at((index + step) % ring.length) : undefined;
  return apply(app, next ?? readOnly);
}

function presentIndex({ session }: App): number {
  const { sandbox, approvalsReviewer } = session.thread.info;
  return PRESETS.findIndex(
    ({ value }) =>
      value.sandbox_mode === SANDBOX_MODES[sandbox.type] && value.approvals_reviewer === approvalsReviewer,
  );
}

async function apply(app: App, settings: PermissionPreset): Promise<void> {
  await app.configure(settings);
  app.transcript.add(note(`Permissions: ${permissionMode(app.session.thread.info)}`));
}

function confirmFullAccess({ ui }: App): Promise<boolean | undefined> {
  return choose(ui, {
    title: "Turn the sandbox off?",
    body: (width) => hang("  ", FULL_ACCESS_RISK, width),
    options: [
      { label: "No, keep it", value: false, key: "n" },
      { label: "Yes, until I quit", value: true, key: "y" },
    ],
  });
}
