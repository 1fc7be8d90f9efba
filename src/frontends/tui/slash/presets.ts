// `/presets`: ten prompts or commands, each a digit away. They are `[tui.presets.N]` in the config.
import * as v from "valibot";
import { isTable, valueAt } from "../../../config/toml.ts";
import type { App } from "../app.ts";
import { unfolded } from "../composer/composer.ts";
import { choose } from "../dialogs/choice.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { excerpt, fit } from "../layout.ts";
import { dim } from "../style.ts";
import { warning } from "../transcript/cell.ts";
import { save } from "./save.ts";

const SLOTS = [..."1234567890"];
const MAX_CHARACTERS = 100_000;
const ROW_MARGIN = 12;

const Preset = v.object({
  input: v.pipe(v.string(), v.maxLength(MAX_CHARACTERS)),
  label: v.optional(v.string(), ""),
});
type Preset = v.InferOutput<typeof Preset>;

export async function presets(app: App): Promise<void> {
  const saved = readPresets(app);
  const picked = await choose(app.ui, {
    title: "Presets",
    options: SLOTS.map((slot) => ({
      label: fit(labelOf(saved.get(slot)), app.ui.width - ROW_MARGIN),
      key: slot === "0" ? slot : undefined,
      value: { slot, edits: false },
    })),
    variant: { hint: "edit", of: ({ slot }) => ({ slot, edits: true }) },
  });
  if (!picked) return;
  const preset = saved.get(picked.slot);
  if (preset && !picked.edits) app.ui.enter(preset.input.trim());
  else await edit(app, picked.slot, preset);
}

/** The text is always in view, since picking the row sends it. */
function labelOf(preset: Preset | undefined): string {
  if (!preset) return dim("Empty");
  return preset.label
    ? `${fit(excerpt(preset.label), 24)}  ${dim(excerpt(preset.input))}`
    : excerpt(preset.input);
}

function readPresets({ setup, transcript }: App): Map<string, Preset> {
  const table = valueAt(setup.settings, ["tui", "presets"]) ?? {};
  const saved = new Map<string, Preset>();
  if (!isTable(table)) transcript.add(warning("tui.presets must be a table, such as [tui.presets.1]."));
  for (const [slot, entry] of Object.entries(isTable(table) ? table : {})) {
    const parsed = v.safeParse(Preset, entry);
    const needs = SLOTS.includes(slot)
      ? `an input of up to ${MAX_CHARACTERS} characters`
      : "a digit as its name";
    if (!parsed.success || !SLOTS.includes(slot))
      transcript.add(warning(`tui.presets.${slot} is left out: it needs ${needs}.`));
    else if (parsed.output.input.trim() !== "") saved.set(slot, parsed.output);
  }
  return saved;
}

async function edit(app: App, slot: string, preset: Preset | undefined): Promise<void> {
  const { ui } = app;
  const input = await askText(ui, {
    title: `Preset ${slot}`,
    detail: preset ? "Leave it empty to remove it." : "A prompt, a /command or a !command.",
    initial: preset?.input ?? unfolded(ui.composer.draft),
    problemWith: ({ length }) =>
      length > MAX_CHARACTERS ? `The most is ${MAX_CHARACTERS} characters.` : undefined,
  });
  if (input === undefined || input === (preset?.input ?? "")) return;
  // An empty text, unlike a removed entry, also hides a preset in Codex's config.
  const edits = [{ path: ["tui", "presets", slot, "input"], value: input }];
  if (input === "" && preset?.label) edits.push({ path: ["tui", "presets", slot, "label"], value: "" });
  await save(app, edits, input === "" ? "The slot is empty." : "");
}
