import { TerminalRun } from "./terminal.mjs";

/** The hint that a dialog shows once it takes keys. */
export const READY = "enter choose";

/** Starts the terminal UI, and waits for its thread. */
export async function openUi(w, args = [], options = {}) {
  const ui = new TerminalRun(w, args, options);
  await ui.sees(/\? for keys|context left/);
  return ui;
}

/** Waits for these texts, and for the turn to be over. */
export function seesAtRest(ui, ...wanted) {
  return ui.sees(...wanted, /^(?!.*(esc to interrupt|Stopping)).*context left/s);
}

/** The cell at which `text` last starts. */
export function cellAt({ terminal }, text) {
  const buffer = terminal.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
  const line = lines.findLast((each) => each.translateToString().includes(text));
  return line.getCell(line.translateToString().indexOf(text));
}

export const count = (text, part) => text.split(part).length - 1;
