import { expect, test } from "vitest";
import { patchInShellCommand } from "../../src/patch/shell-form.ts";
import { wrap } from "./support.ts";

const patch = `${wrap('*** Add File: a\n+$HOME `id` $(id \\$ "\\')}\n`;
const heredoc = `<<'EOF'\n${patch}EOF`;

test.each([
  [`apply_patch ${heredoc}`, undefined],
  [`\n# A comment\napplypatch ${heredoc}\n\n`, undefined],
  [`apply_patch <<"END"\n${patch}END`, undefined],
  [`apply_patch <<EOF\n${patch}EOF`, undefined],
  [`apply_patch <<-EOF\n${patch.replace(/^/gm, "\t")}EOF`, undefined],
  [`apply_patch <<'EOF'\n${patch}`, undefined],
  [`apply_patch '${patch}'`, undefined],
  [`apply_patch "${patch.replace(/[$`"\\]/g, "\\$&")}"`, undefined],
  [`cd sub && apply_patch ${heredoc}`, "sub"],
  [`cd "a b"/'$c'/d\\ e &&\napply_patch ${heredoc}`, "a b/$c/d e"],
  [`cd /abs && apply_patch '${patch}'`, "/abs"],
])("%j is a patch", (script, folder) => {
  expect(patchInShellCommand(script)).toEqual({ type: "patch", patch, folder });
});

test("a patch with no command is bare", () => {
  expect(patchInShellCommand(`\n${patch}`)).toEqual({ type: "bare" });
});

test.each([
  "",
  "apply_patch",
  "apply_patch < file",
  "apply_patch 'unclosed",
  'apply_patch "$(cat file)"',
  `cat ${heredoc}`,
  `./apply_patch ${heredoc}`,
  `A=1 apply_patch ${heredoc}`,
  `! apply_patch ${heredoc}`,
  `apply_patch extra ${heredoc}`,
  `apply_patch >log ${heredoc}`,
  `apply_patch 3${heredoc}`,
  `apply_patch ${heredoc}\necho done`,
  ...["&", "| cat", "&& echo done"].map((rest) => `apply_patch <<'EOF' ${rest}\n${patch}EOF`),
  ...["cd a;", "cd a ||", "cd a |", "echo a &&", "cd a && cd b &&"].map(
    (lead) => `${lead} apply_patch ${heredoc}`,
  ),
  ...["", "''", "a b", "-", "~/a", "$DIR", '"$DIR"', "$(pwd)", "a*", "{a,b}"].map(
    (folder) => `cd ${folder} && apply_patch ${heredoc}`,
  ),
])("%j is left to the shell", (script) => {
  expect(patchInShellCommand(script)).toBeUndefined();
});

test("a script that is too deep for the parser is left to the shell", () => {
  expect(patchInShellCommand(`${"f() ".repeat(20_000)}apply_patch`)).toBeUndefined();
});
