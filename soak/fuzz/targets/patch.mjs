import { applyHunks } from "../../../src/patch/apply-hunks.ts";
import { parsePatch } from "../../../src/patch/parse.ts";
import { PatchError } from "../../../src/patch/patch-error.ts";
import { patchInShellCommand } from "../../../src/patch/shell-form.ts";
import { unifiedHunks } from "../../../src/patch/unified-diff.ts";
import { mutateText } from "../mutate.mjs";
import { verdictOn } from "../verdict.mjs";
import { SHELL_GRAMMAR } from "./rules.mjs";

const FILE = "class A:\n    def f(self):\n        return 1\n\n    def g(self):\n        return “2”\nend\n";
const PATCH = `*** Begin Patch
*** Add File: new.txt
+one
*** Update File: a.py
*** Move to: b.py
@@ class A:
@@     def f(self):
-        return 1
+        return 3

@@ -5,2 +5,2 @@
     def g(self):
-        return "2"
+        return 4
 end
*** End of File
*** Delete File: old.txt
*** End Patch`;
const GRAMMAR = {
  tokens: [...PATCH.split(/(?<=\n)/), "@@\n", "+", "-", " \n", "```\n", "\\ No newline at end of file\n"],
  pairs: [["<<'EOF'\n", "\nEOF"]],
};
const COMMANDS = [`apply_patch <<'EOF'\n${PATCH}\nEOF`, `cd sub && apply_patch '${PATCH}'`];

function apply(patch, file) {
  for (const { hunks = [], path } of parsePatch(patch)) unifiedHunks(file, applyHunks(file, hunks, path));
}

export const patch = () => ({
  make(dice) {
    const file = dice.chance(0.4) ? mutateText(FILE, dice, GRAMMAR) : FILE;
    const text = dice.chance(0.8) ? mutateText(PATCH, dice, GRAMMAR) : PATCH;
    return { text, file, encoding: dice.pick(["utf8", "utf8", "latin1", "utf16le"]) };
  },
  feed({ text, file, encoding }) {
    const bytes = Buffer.from(encoding === "utf16le" ? `\ufeff${file}` : file, encoding);
    return verdictOn(() => apply(text, bytes), PatchError);
  },
});

export const patchCommand = () => ({
  make: (dice) => mutateText(dice.pick(COMMANDS), dice, SHELL_GRAMMAR),
  feed(script) {
    const form = patchInShellCommand(script);
    return form?.patch === undefined ? "refused" : verdictOn(() => parsePatch(form.patch), PatchError);
  },
});
