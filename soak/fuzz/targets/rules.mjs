// Commands are only read here, never run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../../../src/base/errors.ts";
import { assessCommand } from "../../../src/permissions/rules/assess-command.ts";
import { evaluateRules } from "../../../src/permissions/rules/evaluate-rules.ts";
import { NO_RULES } from "../../../src/permissions/rules/rule-set.ts";
import { mutateText } from "../mutate.mjs";
import { verdictOn } from "../verdict.mjs";

const pairsOf = (list) => list.map((pair) => pair.split("…"));

const STARLARK_GRAMMAR = {
  tokens: [
    ..."( ) [ ] { } , : . = * ** % // << - ~ + | += \\ # ''' f\"{ r' 0x 0o9 None True".split(" "),
    ...[" if x else ", " for x in ", " not ", " and ", " in ", "lambda: ", "def f():\n  ", "return ", "\n  "],
    ...[
      "[::0]",
      "[::-1]",
      "[-9]",
      " * 99999",
      " << 9999",
      ".split('')",
      ".pop()",
      ".format()",
      "\\U00110000",
    ],
    ...["range(1 << 40)", "int('z', 99)", "chr(-1)", "'%c' % ", "'{9}'", ".__proto__", "elif x:\n  pass\n"],
  ],
  pairs: pairsOf([
    "(…)",
    "[…]",
    "{1:…}",
    "str(…)",
    "-…",
    "not …",
    "lambda: …",
    "…[0]",
    "… + 1",
    "[… for x in [1]]",
  ]),
};
const EXPRESSIONS = [
  "x = [1, 2]\nx.append(x)\nx.insert(1, 3)\ny = {'a': x, 2: (3,)}\ny.update(b = 1)\nz = sorted(y.keys(), key = str)",
  "a = 'a,b'.rsplit(',', 1)[0].replace('a', 'b', 2).find('b', 0, 5)\nb = '%s %d %x' % ('a', 1, 255)",
  "a, (b, c) = 7 // 2, (7 % 3, 1 << 4)\nd = list(zip(range(1, 9, 2), enumerate('abc'.elems(), 1)))[1:4:2]",
  "a = int('12', 8) + len(repr({1: 2})) + max([1, 2]) + ord('a')\nb = '{0!r} {k}'.format('-' * 3, k = chr(97))",
];

export const SHELL_GRAMMAR = {
  tokens: [
    ..."; && || | & ' \" ` $ $( ${ $(( $' ( ) { } [[ ]] < > << <<- <<< >& \\ # ! * ~ = ^ % @( -c -- -S".split(
      " ",
    ),
    ...[
      "\\U00110000",
      "\\x",
      "{1..9}",
      "{a,b}",
      "sudo ",
      "env ",
      "eval ",
      "xargs ",
      "a=b ",
      "coproc ",
      "\nEOF\n",
    ],
  ],
  pairs: pairsOf([
    ...["$(…)", '"$(…)"', "( … )", "{ …; }", "${x:-…}", "$((…))", "<(…)", "{a,…}", "! …", "[[ ( … ) ]]"],
    ...["if a; then …; fi", "case a in a) …;; esac", "f() …", "sh -c …", "a=(…)", "@(…)", "${a[…]}"],
  ]),
};
const SCRIPTS = [
  "git status -s && npm test | tee 'a log' > out.txt 2>&1",
  "sudo -u me env A=1 timeout 5 bash -lc 'git push origin \"$b\"' &",
  'for f in *.txt; do case $f in a*) cat "${f%.txt}" $((1 + 2));; esac; done',
  "sh <<EOF\necho $(git diff) `date` $'a\\x41\\u00e9'\nEOF",
  "find . -name '*.o' -exec rm -f {} \\; | xargs -n 1 env -S 'git log'",
  "if [[ -f a && $x =~ ^b ]]; then x=(1 2); f() { diff <(ls) b; }; fi",
  'Get-ChildItem | % { Remove-Item -Force "$($_.Name)" }; & cmd /c "del /f a^ b"',
  "powershell -EncodedCommand ZwBpAHQAIABwAHUAcwBoAA==",
];

const teamRules = (repository) => readFileSync(join(repository, "test/rules/team.rules"), "utf8");

export function starlark({ repository }) {
  const samples = [teamRules(repository), teamRules(repository), ...EXPRESSIONS];
  return {
    make: (dice) => mutateText(dice.pick(samples), dice, STARLARK_GRAMMAR),
    feed: (text) => verdictOn(() => evaluateRules("a.rules", text, NO_RULES), TiroError),
  };
}

export function shellWords({ repository }) {
  const rules = evaluateRules("team.rules", teamRules(repository), NO_RULES);
  return {
    make: (dice) => ({
      shell: dice.pick(["/bin/bash", "/bin/bash", "/bin/zsh", "pwsh.exe", "cmd.exe"]),
      script: mutateText(dice.pick(SCRIPTS), dice, SHELL_GRAMMAR),
    }),
    feed: (command) => (assessCommand(command, rules).isUnderstood ? "accepted" : "refused"),
  };
}
