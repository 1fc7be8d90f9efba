const WORD = /\$'(?:\\.|[^'\\])*'|(?:'[^']*'|\\'|[^\s'])+/gs;
const QUOTED = /'([^']*)'|\\(')/g;

/** The words of a line that `shellJoin` made. A character that it spelt out stays so, and is safe to show. */
export function commandWords(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) =>
    word.startsWith("$'") ? word.slice(2, -1).replace(/\\([\\'])/g, "$1") : word.replace(QUOTED, "$1$2"),
  );
}

/** What the model wrote, without the usual shell around it. Any other program stays in sight. */
export function scriptOf(line: string): string {
  const [shell = "", flag = "", script, ...rest] = commandWords(line);
  const isUsual = /^(\/usr)?\/bin\/(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag) && rest.length === 0;
  return isUsual && script !== undefined ? script : line;
}
