// Generates scripts that hide a command in random layers of shell syntax and wrappers, and still run it.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { shellJoin } from "../../src/base/text.ts";

const quote = (text) => shellJoin([text]);
const doubleQuote = (text) => `"${text.replace(/[\\"$`]/g, "\\$&")}"`;

/** A layer is `{words}` when it is one simple command, and always has its `script`. */
const simple = (...words) => ({ words, script: shellJoin(words) });
const wordsOf = (inner) => inner.words ?? ["bash", "-c", inner.script];

const prefix = (line) => ({
  needs: line.split(" ")[0],
  wrap: (inner) => simple(...line.split(" "), ...wordsOf(inner)),
});
const syntax = (write, needs = "bash") => ({
  needs,
  wrap: (inner, level) => ({ script: write(inner.script, level, inner) }),
});

const LAYERS = [
  ...[
    "env",
    "env A=1 B=2",
    "env -u HOME -- A=1",
    "env --unset HOME",
    "/usr/bin/env -uX",
    "sudo",
    "sudo -n -u root A=1",
    "timeout 20",
    "timeout -k 5 --signal TERM 20s",
    "timeout --sig=TERM --foreground 20",
    "nice",
    "nice -n 1",
    "nice -1",
    "nohup",
    "stdbuf -oL -e 0",
    "setsid -w",
    "ionice -t -c 3",
  ].map(prefix),
  ...["bash -c", "bash -ec", "bash --norc -o pipefail -c --", "/bin/bash +x -O extglob -c"].map((line) => ({
    needs: "bash",
    wrap: (inner) => simple(...line.split(" "), inner.script),
  })),
  ...["sh", "zsh"].map((shell) => ({
    needs: shell,
    wrap: (inner) => simple(shell, "-c", shellJoin(wordsOf(inner))),
  })),
  { needs: "env", wrap: (inner) => simple("env", "-S", `A=1 ${wordsOf(inner).map(envWord).join(" ")}`) },
  { needs: "xargs", wrap: (inner) => simple("xargs", "-a", "/dev/null", "-n", "99", ...wordsOf(inner)) },
  syntax((_, level, inner) => `echo x | xargs -I @${level}@ ${shellJoin(wordsOf(inner))}`, "xargs"),
  // The `;` of an inner find would end this one, so the command goes in as one word.
  syntax((script) => `find . -maxdepth 0 -exec bash -c ${quote(script)} \\;`, "find"),
  ...["command", "command --", "builtin command", "time -p", "A=1", "2>/dev/null"].map((lead) =>
    syntax((_, __, inner) => `${lead} ${shellJoin(wordsOf(inner))}`),
  ),
  ...[
    (_, __, inner) => `(exec -a name ${shellJoin(wordsOf(inner))})`,
    (script) => `echo $( ${script}\n)`,
    (script) => `echo "a $( ${script}\n) b"`,
    (script) => `echo \`${script.replace(/[\\`$]/g, "\\$&")}\n\``,
    (script) => `x=$( ${script}\n)`,
    (script) => `declare -a x=(1 "$( ${script}\n)")`,
    (script) => `echo \${nothing:-$( ${script}\n)}`,
    (script) => `echo $(( $( { ${script}\n} >/dev/null; echo 1) + 1 ))`,
    (script) => `[[ -n $( ${script}\n) ]]`,
    (script) => `: >"/dev/null$( { ${script}\n} >/dev/null)"`,
    (script) => `cat <( ${script}\n)`,
    (script, level) => `cat <<END${level}\n$(bash -c ${ansiQuote(script)})\nEND${level}`,
    (script, level) => `bash <<'END${level}'\n${script}\nEND${level}`,
    (script, level) => `cat <<'END${level}' | bash -s\n${script}\nEND${level}`,
    (script) => `bash <<< ${quote(script)}`,
    (script) => `echo ${quote(script)} | bash`,
    (script) => `bash -c ${doubleQuote(`${script}\n`)}"$nothing"`,
    (script) => `eval ${quote(script)}`,
    (script) => `(trap ${quote(script)} EXIT)`,
    (script) => `( ${script}\n)`,
    (script) => `{ ${script}\n} | cat`,
    (script) => `false || { ${script}\n} && true`,
    (script) => `{ ${script}\n} & wait`,
    (script) => `if false; then :; else ${script}\nfi`,
    (script) => `for i in 1; do ${script}\ndone`,
    (script) => `while ${script}\nfalse; do :; done`,
    (script) => `case a in a) ${script}\n;; esac`,
    (script, level) => `f${level}() { ${script}\n}; f${level}`,
  ].map((write) => syntax(write)),
];

function envWord(word) {
  return `'${word.replace(/[\\']/g, "\\$&")}'`;
}

function ansiQuote(text) {
  return `$'${text.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;
}

const SPELLINGS = [
  (name) => name,
  (name) => `"${name}"`,
  (name) => `${name}$nothing`,
  (name) => `\\${name}`,
  (name) => `${name[0]}''${name.slice(1)}`,
  (name) => `$'\\x${name.charCodeAt(0).toString(16)}'${name.slice(1)}`,
];

/**
 * Bash scripts that each run `words`, a program and its arguments. With `runnable`, they leave out sudo and
 * whatever is not installed with its GNU options.
 */
export function nestedScripts(words, { maxLayers = 5, runnable = false } = {}) {
  const layers = runnable ? runnableLayers() : LAYERS;
  const [program, ...args] = words;
  const cores = SPELLINGS.map((spell) => ({ words, script: `${spell(program)} ${shellJoin(args)}` }));
  return fc
    .tuple(
      fc.constantFrom(...cores),
      fc.array(fc.constantFrom(...layers), { minLength: 1, maxLength: maxLayers, size: "max" }),
    )
    .map(([core, chosen]) => chosen.reduce((inner, layer, level) => layer.wrap(inner, level), core).script);
}

function runnableLayers() {
  const works = (layer) => runScript("bash", layer.wrap(simple("true"), 0).script, "/").status === 0;
  return LAYERS.filter((layer) => layer.needs === "bash" || (layer.needs !== "sudo" && works(layer)));
}

/** Standard input is closed, as bash reads the user's .bashrc when it is a socket. */
export function runScript(shell, script, cwd) {
  const env = { PATH: process.env.PATH, HOME: cwd };
  return spawnSync(shell, ["-c", script], { cwd, env, stdio: ["ignore", "pipe", "pipe"], encoding: "utf8" });
}
