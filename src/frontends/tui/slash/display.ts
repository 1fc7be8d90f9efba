// The commands that change how things look.
import { TiroError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { tick } from "../dialogs/checklist.ts";
import { choose } from "../dialogs/choice.ts";
import { itemText, STATUS_ITEMS } from "../status/items.ts";
import { DEFAULT_ITEMS, itemsIn, type Place, statusLine, titleOf } from "../status/lines.ts";
import { THEME_NAMES, themeColours } from "../terminal/themes.ts";
import { note } from "../transcript/cell.ts";
import { Highlighter } from "../transcript/highlight.ts";
import { switchedTo } from "./command.ts";
import { save } from "./save.ts";

const SAMPLE = 'const sum = add(12, "three");';

export function changeStatusLine(app: App, argument: string): Promise<void> {
  const preview = (width: number, names: string[]): string => statusLine(app, width, names);
  return changeItems(app, "status_line", argument, "What should the status line show?", preview);
}

export function changeTitle(app: App, argument: string): Promise<void> {
  const preview = (_width: number, names: string[]): string => `  ${titleOf(app, names)}`;
  return changeItems(app, "terminal_title", argument, "What should the terminal's title show?", preview);
}

async function changeItems(
  app: App,
  place: Place,
  argument: string,
  title: string,
  preview: (width: number, names: string[]) => string,
): Promise<void> {
  const path = ["tui", place];
  if (argument === "default") return save(app, [{ path, value: DEFAULT_ITEMS[place] }]);
  if (argument !== "") throw new TiroError("It takes the word default, or nothing to choose from a list.");
  const present = itemsIn(place, app);
  const rows = [...new Set([...present, ...Object.keys(STATUS_ITEMS)])].map((name) => ({
    label: name,
    detail: itemText(name, app),
    value: name,
    isTicked: present.includes(name),
  }));
  const value = await tick(app.ui, {
    title,
    rows,
    verb: "save",
    isOrdered: true,
    preview: (width, names) => [preview(width, [...names])],
  });
  if (value) await save(app, [{ path, value }]);
}

export async function changeTheme(app: App, given: string): Promise<void> {
  const name = given || (await pickTheme(app));
  if (name === undefined) return;
  if (!themeColours(name)) throw new TiroError(`There is no theme ${name}. /theme lists them.`);
  await save(app, [{ path: ["tui", "theme"], value: name }]);
}

function pickTheme({ ui, preferences }: App): Promise<string | undefined> {
  const code = new Highlighter("js").next(SAMPLE);
  const options = THEME_NAMES.map((name) => {
    const colours = themeColours(name) ?? [];
    const sample = colours.length > 0 ? ui.terminal.palette.recolour(code, colours) : "the terminal's own";
    return { label: `${name.padEnd(22)}${sample}`, value: name };
  });
  return choose(ui, {
    title: "Colours",
    options,
    selected: THEME_NAMES.indexOf(preferences.tui.theme ?? ""),
  });
}

export function toggleRaw({ transcript }: App, argument: string): void {
  transcript.isRaw = switchedTo("raw", argument, transcript.isRaw);
  transcript.reprint(transcript.isRaw ? "Raw output" : "Formatted output");
  if (transcript.isRaw)
    transcript.add(note("Text is printed as it was written, for copying. /raw ends that."));
}
