// The commands about the composer itself.
import type { App } from "../app.ts";
import { note } from "../transcript/cell.ts";

export async function toggleVim({ ui: { composer }, transcript }: App): Promise<void> {
  await composer.useVim(composer.vim === undefined);
  transcript.add(
    note(composer.vim ? "Vim keys are on. tui.vim_mode_default keeps them so." : "Vim keys are off"),
  );
}

/** Starts an `@`, which lists the files. */
export function mention({ ui }: App, name: string): void {
  ui.type(`${/\S$/.test(ui.composer.field.beforeCursor) ? " " : ""}@${name}`);
}
