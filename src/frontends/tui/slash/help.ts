import type { App } from "../app.ts";
import type { Action } from "../keys/actions.ts";
import { columns, safeLine } from "../layout.ts";
import { cyan, dim } from "../style.ts";
import type { SlashCommand } from "./command.ts";

/** The first key of each action is shown, and a row with no key is not. Text stands for keys that are fixed. */
const SHEET: readonly (readonly [keys: readonly Action[] | string, meaning: string])[] = [
  [["composer.submit"], "Send; while a turn runs, steer it"],
  [["composer.queue", "chat.edit_queued_message"], "While a turn runs, queue for the next; take that back"],
  [["editor.insert_newline"], "New line; so does \\ before enter"],
  [["chat.toggle_plan_mode"], "Plan mode, on or off"],
  [["chat.interrupt_turn"], "Interrupt"],
  ["esc esc", "Rewind"],
  ["ctrl+c", "Clear the draft, or interrupt; twice, quit"],
  [["chat.background_command"], "Put the running command in the background"],
  ["/ @ $ !", "Commands, files (@path:10-20 for lines), skills, your shell"],
  [["editor.move_up", "composer.history_search_previous"], "Earlier prompts, and a search of them"],
  [["composer.undo", "composer.redo"], "Undo and redo in the draft"],
  [["global.open_external_editor"], "Edit the draft in your editor"],
  [["composer.paste_image"], "Attach the clipboard's image"],
  [["chat.open_presets"], "Saved prompts"],
  [["global.open_transcript"], "The whole transcript"],
  [["global.find_transcript"], "Search the transcript"],
  [["global.copy"], "Copy the last answer"],
  [["global.toggle_side_conversation"], "Ask on the side"],
  [["global.open_agents"], "Other threads"],
  [["chat.previous_agent", "chat.next_agent"], "Sub-agents"],
  [["chat.decrease_reasoning_effort", "chat.increase_reasoning_effort"], "Less or more reasoning effort"],
  [["chat.previous_permission_mode", "chat.next_permission_mode"], "Step through the permissions"],
  [["chat.toggle_voice", "chat.toggle_voice_mute"], "Voice, and its mute"],
  [["global.toggle_vim_mode"], "Vim keys, on or off"],
  [["global.toggle_fast_mode"], "The fast tier, on or off"],
  [["global.clear_terminal", "global.toggle_raw_output"], "Redraw; plain output, on or off"],
  ["/keymap", "Every action, and a way to change its keys"],
];

export function showHelp({ transcript, ui }: App, commands: readonly SlashCommand[]): void {
  const groups = [...new Set(commands.map(({ group }) => group))].map((group) => {
    const names = commands
      .filter((command) => command.group === group)
      .map(({ name }) => `/${safeLine(name)}`);
    return [dim(group.padEnd(9)), names.join(" ")] as const;
  });
  const keys = SHEET.flatMap(([actions, meaning]) => {
    const shown =
      typeof actions === "string"
        ? [actions]
        : actions.flatMap((action) => ui.keymap.keysOf(action)[0] ?? []);
    return shown.length > 0 ? [[cyan(shown.join("  ")), meaning] as const] : [];
  });
  transcript.add(({ width }) => [...columns(keys, width), "", ...columns(groups, width)]);
}
