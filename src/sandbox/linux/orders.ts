// A bubblewrap that was started ahead reads its options from a descriptor, but takes no command line there.
// So the command's words go as variables, and the program that bubblewrap was told to run puts them together.

const WORD = "TIRO_WORD_";
// The last of the orders. If Tiro ends while it writes them, this is missing, and nothing runs.
const END = "TIRO_ORDERS_END";
// Beyond these the system or bubblewrap may refuse, and only an ordinary start can report that.
const MAX_BYTES = 100_000;
const MAX_OPTIONS = 8000;

/** What bubblewrap's `--args` reads, if it can carry all of this. */
export function ordersFor(
  options: readonly string[],
  variables: readonly (readonly [string, string])[],
  words: readonly string[],
): string | undefined {
  const all = [...options];
  for (const [name, value] of variables) all.push("--setenv", name, value);
  for (const [index, word] of words.entries()) all.push("--setenv", WORD + index, word);
  all.push("--setenv", END, END);
  if (all.length > MAX_OPTIONS || all.some((option) => option.includes("\0"))) return undefined;
  const orders = `${all.join("\0")}\0`;
  return Buffer.byteLength(orders) <= MAX_BYTES ? orders : undefined;
}

/** Perl that fills an empty `@ARGV` with the words of the orders. */
export const PERL_TAKES_WORDS = `unless (@ARGV) {
  delete $ENV{${END}} or exit 126;
  push @ARGV, delete $ENV{"${WORD}" . @ARGV} while exists $ENV{"${WORD}" . @ARGV};
}`;

/** The text for `env -S` that runs the words of the orders. It fails on the empty name that cut orders leave. */
export function envRunsWords(count: number): string {
  const names = Array.from({ length: count }, (_, index) => WORD + index);
  const expansionOf = (name: string): string => `\${${name}}`;
  const removals = [expansionOf(END), ...names].map((name) => `--unset=${name}`);
  return [...removals, "--", ...names.map(expansionOf)].join(" ");
}
