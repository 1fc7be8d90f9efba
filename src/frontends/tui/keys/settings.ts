// The settings about keys. None of them can stop the start: what is wrong draws a warning.
import { valueAt } from "../../../config/toml.ts";
import type { App } from "../app.ts";

const SHOWN_PROBLEMS = 10;

export async function applyKeySettings({ ui, setup, transcript }: App): Promise<void> {
  const table = valueAt(setup.settings, ["tui", "keymap"]);
  if (table !== undefined) {
    const { bindings, problems } = (await import("./read-keymap.ts")).readKeymap(table);
    ui.keymap.bindings = bindings;
    const lines = [...problems].map(([path, why]) => `tui.keymap${path && `.${path}`} is left out: ${why}.`);
    const more = lines.length > SHOWN_PROBLEMS ? [`So are ${lines.length - SHOWN_PROBLEMS} more.`] : [];
    const text = [...lines.slice(0, SHOWN_PROBLEMS), ...more, "/keymap lists the actions and their keys."];
    if (lines.length > 0) transcript.warn(text.join("\n"));
  }
  const usesVim = valueAt(setup.settings, ["tui", "vim_mode_default"]) ?? false;
  if (usesVim === true) await ui.composer.useVim(true);
  else if (usesVim !== false) transcript.warn("tui.vim_mode_default must be true or false.");
}
