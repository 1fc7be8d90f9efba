// `/keymap`: lists the actions, and changes the keys of one.
import { TiroError } from "../../../base/errors.ts";
import { valueAt } from "../../../config/toml.ts";
import type { App } from "../app.ts";
import { choose } from "../dialogs/choice.ts";
import { type Action, contextOf, defaultBindings } from "../keys/actions.ts";
import type { Bindings } from "../keys/keymap.ts";
import { readKeymap } from "../keys/read-keymap.ts";
import { shownKeys, strokesOf } from "../keys/strokes.ts";
import { bold, cyan, dim } from "../style.ts";
import { isCancel } from "../terminal/keys.ts";
import { note } from "../transcript/cell.ts";
import type { Ui } from "../ui.ts";
import { save } from "./save.ts";

const TABLE = ["tui", "keymap"];

export async function changeKeymap(app: App): Promise<void> {
  const action = await pickAction(app.ui);
  const keys = action && (await askForKeys(app.ui, action));
  if (!action || keys === undefined) return;
  const before = app.ui.keymap.bindings;
  if (keys !== null) check(app, action, keys);
  await saveKeys(app, action, keys);
  // Removing Tiro's entry may have uncovered one in Codex's config.
  if (keys === null && valueAt(app.setup.settings, entryPath(action)) !== undefined)
    await saveKeys(app, action, defaultBindings().get(action) ?? []);
  const lines = [...new Set([action, ...changedActions(before, app.ui.keymap.bindings)])].map(
    (changed) => `${changed}: ${listed(app.ui, changed)}`,
  );
  app.transcript.add(note(lines.join("\n")));
}

function listed({ keymap }: Ui, action: Action): string {
  return keymap.keysOf(action).join(", ") || "no key";
}

function changedActions(before: Bindings, after: Bindings): Action[] {
  return [...after.keys()].filter((action) => String(before.get(action)) !== String(after.get(action)));
}

function pickAction(ui: Ui): Promise<Action | undefined> {
  const changed = changedActions(defaultBindings(), ui.keymap.bindings);
  const options = [...ui.keymap.bindings.keys()].map((action) => ({
    label: action,
    detail: (changed.includes(action) ? "changed · " : "") + listed(ui, action),
    value: action,
  }));
  const search = (query: string): typeof options =>
    options.filter(({ label, detail }) =>
      query.split(/\s+/).every((word) => `${label} ${detail}`.toLowerCase().includes(word.toLowerCase())),
    );
  return choose(ui, { title: "Actions and their keys", options, search });
}

/** Null for the defaults. */
async function askForKeys(ui: Ui, action: Action): Promise<readonly string[] | null | undefined> {
  const change = await choose(ui, {
    title: `${action}  ${dim(listed(ui, action))}`,
    options: [
      { label: "Use another key", value: "replace" },
      { label: "Add a key", value: "add" },
      { label: "Use no key", value: "clear" },
      { label: "Use the default keys", value: "reset" },
    ],
  });
  if (change === "clear") return [];
  if (change === "reset") return null;
  const keys = change && (await capture(ui, action));
  if (!keys) return undefined;
  return change === "add" ? [...(ui.keymap.bindings.get(action) ?? []), keys] : [keys];
}

/** One key, or the two of a chord. Enter can be the first, and confirms after that. */
function capture(ui: Ui, action: Action): Promise<string | undefined> {
  let strokes: string[] = [];
  return ui.open<string>((close) => ({
    contexts: [],
    render: () => [
      `  ${bold(`Press the key for ${action}`)}`,
      "",
      `  ${cyan(shownKeys(strokes.join(" ")))}`,
      "",
      dim(strokes.length > 0 ? "  enter save · a second key makes a chord · esc cancel" : "  esc cancel"),
    ],
    key(key) {
      const pressed = strokesOf(key).slice(0, 1);
      if (isCancel(key)) close();
      else if (key.name === "enter" && strokes.length > 0) close(strokes.join(" "));
      else strokes = strokes.length === 1 ? [...strokes, ...pressed] : pressed;
    },
  }));
}

/** Refuses what would be left out at the next start, or would have another entry left out. */
function check({ setup }: App, action: Action, keys: readonly string[]): void {
  const context = contextOf(action);
  const name = action.slice(context.length + 1);
  const table = valueAt(setup.settings, TABLE);
  const edited = { ...Object(table), [context]: { ...Object(valueAt(table, [context])), [name]: keys } };
  const known = readKeymap(table).problems;
  const [, why] =
    [...readKeymap(edited).problems].find(([path]) => path === action || !known.has(path)) ?? [];
  if (why) throw new TiroError(`Nothing has changed: ${why}.`);
}

function entryPath(action: Action): string[] {
  return [...TABLE, ...action.split(".")];
}

async function saveKeys(app: App, action: Action, keys: readonly string[] | null): Promise<void> {
  await save(app, [{ path: entryPath(action), value: keys }]);
  app.ui.keymap.bindings = readKeymap(valueAt(app.setup.settings, TABLE)).bindings;
}
