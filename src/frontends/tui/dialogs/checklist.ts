// A list of which any rows can be ticked.
import type { Action } from "../keys/actions.ts";
import { isBound, lookUp, type Press } from "../keys/keymap.ts";
import { dotted, fit, hang, pad, widthOf } from "../layout.ts";
import { bold, cyan, dim, green, plain } from "../style.ts";
import { isCancel } from "../terminal/keys.ts";
import type { Opening, Ui } from "../ui.ts";
import { windowStart } from "./option-rows.ts";

const MAX_LISTED = 12;
const STEPS: Partial<Record<Action, number>> = { "list.move_up": -1, "list.move_down": 1 };
const MOVES: Readonly<Record<string, number>> = { left: -1, right: 1 };

/** Its text is already safe to show. */
export interface Row<Value> {
  readonly label: string;
  readonly detail: string;
  readonly value: Value;
  readonly isTicked: boolean;
}

interface Checklist<Value> extends Opening {
  readonly title: string;
  readonly rows: readonly Row<Value>[];
  /** What Enter does. */
  readonly verb: string;
  /** Lets the rows be moved. */
  readonly isOrdered?: boolean;
  /** What is shown below the list. */
  preview?(width: number, ticked: readonly Value[], selected: Value): string[];
}

/** The ticked values, in their order. Undefined after Esc. */
export function tick<Value>(ui: Ui, list: Checklist<Value>): Promise<Value[] | undefined> {
  const rows = [...list.rows];
  const moves = list.isOrdered ? MOVES : {};
  let selected = 0;
  const ticked = (): Value[] => rows.filter(({ isTicked }) => isTicked).map(({ value }) => value);
  const hints = dim(
    dotted([
      "space tick",
      list.isOrdered && "← → move",
      ui.keymap.hint("list.accept", list.verb),
      "esc cancel",
    ]),
  );

  return ui.open<Value[]>(
    (close) => ({
      contexts: ["list"],
      render(width, height, isReady) {
        const row = rows[selected];
        const preview = row && list.preview ? ["", ...list.preview(width, ticked(), row.value)] : [];
        const heading = hang("  ", `${bold(list.title)}  ${dim(`${selected + 1} of ${rows.length}`)}`, width);
        const listed = rowLines(rows, selected, width, height - heading.length - preview.length - 3);
        return [...heading, "", ...listed, ...preview, "", isReady ? `  ${hints}` : ""];
      },
      key(key) {
        const row = rows[selected];
        const move = moves[key.name];
        if (isLeaving(key) || !row) close();
        else if (isBound(key, "list.accept")) close(ticked());
        else if (key.text === " ") rows[selected] = { ...row, isTicked: !row.isTicked };
        else if (move) selected = shift(rows, selected, move);
        else selected = (selected + (lookUp(STEPS, key) ?? 0) + rows.length) % rows.length;
      },
    }),
    list,
  );
}

function isLeaving(key: Press): boolean {
  return isCancel(key) || isBound(key, "list.cancel");
}

/** Moves a row, and returns its new place. */
function shift(rows: unknown[], index: number, step: number): number {
  const place = Math.max(0, Math.min(rows.length - 1, index + step));
  rows.splice(place, 0, ...rows.splice(index, 1));
  return place;
}

function rowLines(rows: readonly Row<unknown>[], selected: number, width: number, room: number): string[] {
  const size = Math.max(1, Math.min(MAX_LISTED, room));
  const first = windowStart(selected, rows.length, size);
  const labelWidth = Math.min(Math.floor(width / 2), Math.max(...rows.map(({ label }) => widthOf(label))));
  return rows.slice(first, first + size).map(({ label, detail, isTicked }, index) => {
    const isSelected = first + index === selected;
    const name = pad((isSelected ? cyan : plain)(fit(label, labelWidth)), labelWidth);
    return `${isSelected ? cyan("›") : " "} ${isTicked ? green("[x]") : dim("[ ]")} ${name}  ${dim(detail)}`;
  });
}
