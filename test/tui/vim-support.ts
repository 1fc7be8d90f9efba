import { Composer } from "../../src/frontends/tui/composer/composer.ts";
import { Keymap } from "../../src/frontends/tui/keys/keymap.ts";
import { KeyReader } from "../../src/frontends/tui/terminal/keys.ts";

const NAMED = { "⎋": "\x1b[27u", "⏎": "\r", "⌫": "\x7f" };

/** A composer in normal mode. `‸` stands before the cursor's character, in `start` and in what `shown` gives. */
export async function vimOn(start, keymap = new Keymap()) {
  const composer = new Composer();
  await composer.useVim(true);
  const reader = new KeyReader({
    key(key) {
      for (const press of keymap.read(key, composer.contexts))
        if (!composer.vim.key(press)) composer.key(press);
    },
  });
  const type = (keys) => {
    for (const key of keys) reader.read(NAMED[key] ?? key);
  };
  type("⎋");
  composer.field.snapshot = { text: start.replace("‸", ""), cursor: start.indexOf("‸") };
  const shown = () => {
    const { text, cursor } = composer.field.snapshot;
    return `${text.slice(0, cursor)}‸${text.slice(cursor)}`;
  };
  return { composer, type, shown };
}
