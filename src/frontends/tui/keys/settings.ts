// The settings about keys. None of them can stop the start: what is wrong draws a warning.
import { isTable } from "../../../config/toml.ts";
import type { Setup } from "../../../protocol/setup.ts";
import type { App } from "../app.ts";
import { warning } from "../transcript/cell.ts";

const SHOWN_PROBLEMS = 10;

/** The value of a key of `[tui]`, unchecked. */
export function tuiSetting({ settings: { tui } }: Setup, name: string): unknown {
  return isTable(tui) ? tui[name] : undefined;
}

export async function applyKeySettings({ ui, setup, transcript }: App): Promise<void> {
  const table = tuiSetting(setup, "keymap");
  if (table !== undefined) {
    const { bindings, problems } = (await import("./read-keymap.ts")).readKeymap(table);
    ui.keymap.bindings = bindings;
    const lines = [...problems].map(([path, why]) => `tui.keymap${path && `.${path}`} is left out: ${why}.`);
    const more = lines.length > SHOWN_PROBLEMS ? [`So are ${lines.length - SHOWN_PROBLEMS} more.`] : [];
    const text = [...lines.slice(0, SHOWN_PROBLEMS), ...more, "/keymap lists the actions and their keys."];
    if (lines.length > 0) transcript.add(warning(text.join("\n")));
  }
  const usesVim = tuiSetting(setup, "vim_mode_default") ?? false;
  if (usesVim === true) await ui.composer.useVim(true);
  else if (usesVim !== false) transcript.add(warning("tui.vim_mode_default must be true or false."));
}
