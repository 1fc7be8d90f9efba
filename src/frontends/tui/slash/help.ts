import type { App } from "../app.ts";
import { columns, safeLine } from "../layout.ts";
import { cyan, dim } from "../style.ts";
import type { SlashCommand } from "./command.ts";

const KEYS = [
  ["enter", "Send; while a turn runs, steer it"],
  ["tab", "While a turn runs, queue for the next (alt+↑ takes it back)"],
  ["shift+tab", "Plan mode, on or off"],
  ["ctrl+j", "New line; so do shift+enter, and \\ before enter"],
  ["esc", "Interrupt, or close what is open; twice, rewind"],
  ["ctrl+b", "Put the running command in the background"],
  ["ctrl+c", "Clear the draft, or interrupt; twice, quit"],
  ["/ @ $ !", "Commands, files (@path:10-20 for lines), skills, your shell"],
  ["↑  ctrl+r", "Earlier prompts, and a search of them"],
  ["ctrl+t", "The whole transcript, with search"],
  ["ctrl+g", "Edit the draft in your editor"],
  ["ctrl+v", "Attach the clipboard's image"],
  ["ctrl+o", "Copy the last answer"],
  ["alt+, alt+.", "Less or more reasoning effort"],
  ["ctrl+l", "Redraw at the present width"],
] as const;

export function showHelp({ transcript }: App, commands: readonly SlashCommand[]): void {
  const groups = [...new Set(commands.map(({ group }) => group))].map((group) => {
    const names = commands
      .filter((command) => command.group === group)
      .map(({ name }) => `/${safeLine(name)}`);
    return [dim(group.padEnd(9)), names.join(" ")] as const;
  });
  const keys = KEYS.map(([key, meaning]) => [cyan(key), meaning] as const);
  transcript.add(({ width }) => [...columns(keys, width), "", ...columns(groups, width)]);
}
