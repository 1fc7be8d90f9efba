// Reads options as getopt_long does, to tell a program's own arguments from its operands.

export interface OptionSyntax {
  /** The letters that take a value, attached or as the next word. */
  readonly short?: string;
  /** The letters that take a value only when it is attached. */
  readonly attached?: string;
  /** The long options that take a value, separated by spaces. */
  readonly long?: string;
  /** Long options with no value that would pass for an abbreviation of one in `long`. */
  readonly switches?: string;
}

export interface Option {
  /** With its dashes: `-u` or `--user`. */
  readonly name: string;
  readonly value: string | undefined;
  /** The index of the first word after it. */
  readonly end: number;
}

/** The options that stand before the first operand, and all that follows them. */
export function leadingOptions(
  args: readonly string[],
  syntax: OptionSyntax,
): { options: Option[]; operands: readonly string[] } {
  const options: Option[] = [];
  let index = 0;
  for (let word = args[0]; word?.startsWith("-"); word = args[index]) {
    if (word === "--") return { options, operands: args.slice(index + 1) };
    const read = word.startsWith("--") ? longOption : shortOptions;
    for (const option of read(word, index + 1, args, syntax)) options.push(option);
    index = Math.max(index + 1, options.at(-1)?.end ?? 0);
  }
  return { options, operands: args.slice(index) };
}

function longOption(word: string, end: number, args: readonly string[], syntax: OptionSyntax): Option[] {
  const equals = word.indexOf("=");
  const written = word.slice(2, equals < 0 ? undefined : equals);
  const isSwitch = syntax.switches?.split(" ").includes(written);
  const valued = isSwitch ? undefined : syntax.long?.split(" ").find((name) => name.startsWith(written));
  const name = `--${valued ?? written}`;
  if (equals >= 0) return [{ name, value: word.slice(equals + 1), end }];
  return [valued ? { name, value: args[end], end: end + 1 } : { name, value: undefined, end }];
}

function shortOptions(word: string, end: number, args: readonly string[], syntax: OptionSyntax): Option[] {
  const options: Option[] = [];
  for (let at = 1; at < word.length; at++) {
    const letter = word.charAt(at);
    const name = `-${letter}`;
    const value = word.slice(at + 1);
    if (syntax.short?.includes(letter) && !value)
      return [...options, { name, value: args[end], end: end + 1 }];
    if (syntax.short?.includes(letter) || syntax.attached?.includes(letter)) {
      return [...options, { name, value, end }];
    }
    options.push({ name, value: undefined, end });
  }
  return options;
}

/** Whether an option stands anywhere before `--`: its letter, also in a cluster, or its name, also cut short. */
export function hasOption(args: readonly string[], letter: string | undefined, name: string): boolean {
  const end = args.indexOf("--");
  return args.slice(0, end < 0 ? undefined : end).some((word) => {
    if (word.startsWith("--")) return name.startsWith(word.slice(2));
    return letter !== undefined && word.startsWith("-") && word.includes(letter);
  });
}
