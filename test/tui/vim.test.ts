import { stripVTControlCharacters as plain } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Keymap } from "../../src/frontends/tui/keys/keymap.ts";
import { readKeymap } from "../../src/frontends/tui/keys/read-keymap.ts";
import { bold, CURSOR } from "../../src/frontends/tui/style.ts";
import { vimOn } from "./vim-support.ts";

test.for([
  ["‸foo.bar baz", "w", "foo‸.bar baz"],
  ["‸foo.bar baz", "W", "foo.bar ‸baz"],
  ["‸a b\n\nc d", "3w", "a b\n\n‸c d"],
  ["foo bar ba‸z", "2b", "foo ‸bar baz"],
  ["‸foo bar", "ee", "foo ba‸r"],
  ["foo b‸ar", "ge", "fo‸o bar"],
  ["  a ‸b c", "^", "  ‸a b c"],
  ["‸a,b,c,d", "t,;;", "a,b,‸c,d"],
  ["‸a,b,c,d", "2f,,", "a‸,b,c,d"],
  ["‸a g", "fg", "a ‸g"],
  ["‸f(a (b)) c", "%", "f(a (b)‸) c"],
  ["abc‸d\nx\nabcde", "jj", "abcd\nx\nabc‸de"],
  ["a\n b\n‸c", "2gg", "a\n ‸b\nc"],
  ["‸a\nb\n\nc", "}", "a\nb\n‸\nc"],
  ["‸an Ox, an ox", "/ox⏎n", "an Ox, an ‸ox"],
  ["‸an Ox, an ox", "?Oy⌫x⏎", "an ‸Ox, an ox"],
  ["‸one two three four five", "2d2w", "‸five"],
  ["one ‸two\nthree", "dw", "one‸ \nthree"],
  ["‸one two", "cwsix⎋w.", "six si‸x"],
  ["a\n‸b\nc\nd", "2dd", "a\n‸d"],
  ["a\n‸b", "ddP", "‸b\na"],
  ["a\n‸b\nc", "dgg", "‸c"],
  ["‸a\nb", "yy2p", "a\n‸a\na\nb"],
  ["‸ab", "xp", "b‸a"],
  ["one t‸wo three", "daw", "one ‸three"],
  ["one t‸wo", "daw", "on‸e"],
  ['‸say "a \\" b" now', 'ci"x⎋', 'say "‸x" now'],
  ["f(a, (‸b), c)", "d2i(", "f(‸)"],
  ["if {\n  ‸a\n  b\n}", "di{", "if {\n‸}"],
  ["a\n\n‸b\nc\n\nd", "dap", "a\n\n‸d"],
  ["a‸bcd", "D", "‸a"],
  ["‸abcd", "3rx", "xx‸xd"],
  ["a‸bc", "Rxyz⎋", "axy‸z"],
  ["‸a\n  b\nc", "3J", "a b‸ c"],
  ["‸ab cd", "~wgUiw", "Ab ‸CD"],
  ["‸a\nb", ">j<<", "‸a\n  b"],
  ["‸a", "3ax⎋", "axx‸x"],
  ["‸a\nb", "A;⎋j.", "a;\nb‸;"],
  ["‸a", "2ob⎋", "a\nb\n‸b"],
  ["‸a b c d e", "dw2.", "‸d e"],
  ["‸one two", "cwsix ten⎋u", "‸one two"],
  ["‸a b c", "dwdw2u\x12", "‸b c"],
  ["one ‸two three", "vecx⎋", "one ‸x three"],
  ["a\n‸b\nc\nd", "Vjd", "a\n‸d"],
  ["‸a\n\n\nb", "V2jJ0", "‸a\nb"],
  ["‸a\n\nb", "vapd", "‸b"],
  ["‸one two", "yiwwviwp", "one on‸e"],
  ["‸👩‍💻e\u0301日本", "2x", "‸日本"],
  ["‸one two", "d⎋w", "one ‸two"],
  ["‸one", "zQdz", "‸one"],
])("%j with %j gives %j", async ([start, keys, wanted]) => {
  const { type, shown } = await vimOn(start);
  type(keys);
  expect(shown()).toBe(wanted);
});

test("the key map moves Vim's commands to other keys", async () => {
  const keymap = new Keymap();
  keymap.bindings = readKeymap({
    vim_normal: { move_right: "n", delete_char: "space x" },
    vim_operator: { motion_word_forward: "n" },
  }).bindings;
  const { type, shown } = await vimOn("‸abc def", keymap);
  type("lxn xdn");
  expect(shown()).toBe("a‸def");
});

test("an Esc that arrives together with the next key still leaves insert mode", async () => {
  const { type, shown } = await vimOn("‸one two");
  type(["A", "\x1bb", "D"]);
  expect(shown()).toBe("one‸ ");
});

test("the mode is named, and a selection is marked across wrapped and indented rows", async () => {
  const { composer, type } = await vimOn("one t‸wo three\n  four five");
  type("2d");
  expect(plain(composer.vim.status)).toBe("NORMAL 2d");
  type("⎋v3e");
  expect(plain(composer.vim.status)).toBe("VISUAL");
  const rows = composer.vim.withSelection([`${bold("› ")}one two`, "  three", `    fou${CURSOR}r five`]);
  const marked = rows.join("\n").replace(CURSOR, "").replaceAll("\x1b[7m", "[").replaceAll("\x1b[27m", "]");
  expect(plain(marked).replaceAll("][", "")).toBe("› one t[wo]\n  [three]\n    [four] five");
});

test("no keys break a character, and undo takes all of them back", async () => {
  const text = fc.array(fc.constantFrom("ab", " ", "\n", "(", ")", '"', "日", "😀", "\t"), { maxLength: 12 });
  const keys = fc.array(fc.constantFrom(...'hjklwbeW0$^Ggfdtcy2iaoOxXpPrJ~.vV({"%;/n<>DsR⎋⎋⎋⏎'), {
    maxLength: 30,
  });
  const holds = async (pieces, typed) => {
    const { composer, type, shown } = await vimOn(`‸${pieces.join("")}`);
    type(typed.join(""));
    expect(shown()).not.toMatch(/\p{Surrogate}/u);
    expect(composer.field.snapshot.cursor).toBeLessThanOrEqual(composer.field.text.length);
    const states = [];
    for (let step = 0; step <= typed.length; step++) {
      states.push(composer.field.text);
      composer.field.perform("composer.undo");
    }
    expect(states).toContain(pieces.join(""));
  };
  await fc.assert(fc.asyncProperty(text, keys, holds), { seed: 1, numRuns: 200 });
});
