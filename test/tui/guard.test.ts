import { getEventListeners } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { Ui } from "../../src/frontends/tui/ui.ts";

// Only here can the clock and the order of keys and frames be set.
vi.mock("../../src/frontends/tui/terminal/terminal.ts", () => ({
  Terminal: class {
    isHeld = true;
    screen = { width: 80, height: 24, draw() {} };
    constructor(onKey) {
      this.press = (name) => onKey({ name, data: "\r" });
    }
  },
}));

function openUi() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const ui = new Ui();
  const answered = [];
  const open = (name, opening) =>
    ui.open((close) => ({ render: () => [], key: () => close(answered.push(name)) }), opening);
  const enterAfter = (ms) => {
    vi.advanceTimersByTime(ms);
    ui.terminal.press("enter");
  };
  return { ui, answered, open, enterAfter };
}

test("a second Enter does not answer the approval that a picker covered", () => {
  const { answered, open, enterAfter } = openUi();
  void open("approval", { isUnasked: true });
  vi.advanceTimersByTime(100);
  void open("picker");
  enterAfter(2000);
  enterAfter(50);
  expect(answered).toEqual(["picker"]);
  enterAfter(2000);
  expect(answered).toEqual(["picker", "approval"]);
});

test("a dialog's time in view starts when it is drawn", () => {
  const { ui, answered, open, enterAfter } = openUi();
  ui.terminal.isHeld = false;
  void open("approval", { isUnasked: true });
  vi.advanceTimersByTime(2000);
  ui.terminal.isHeld = true;
  ui.draw();
  enterAfter(50);
  expect(answered).toEqual([]);
});

test("an Enter or Esc that leaves a draft does not shorten the pause that a dialog waits for", () => {
  const { ui, answered, open, enterAfter } = openUi();
  ui.attach({ above: () => [], below: () => [], key() {} });
  ui.composer.field.text = "half a thought";
  ui.terminal.press("escape");
  void open("approval", { isUnasked: true });
  enterAfter(600);
  expect(answered).toEqual([]);
});

test("a form's many dialogs leave no listeners, of which Node would warn on the screen", () => {
  const { open, enterAfter } = openUi();
  const { signal } = new AbortController();
  void open("field", { signal });
  enterAfter(0);
  expect(getEventListeners(signal, "abort")).toEqual([]);
});
