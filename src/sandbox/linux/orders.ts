// No argument can hold the first, and older versions of bash lose the other two.
const UNQUOTABLE = ["\0", "\x01", "\x7f"];
// Beyond this the system may refuse the command line, and only an ordinary start can report that.
const MAX_BYTES = 100_000;

/** The input for await-orders.bash, if it can carry this command line and these variables. */
export function ordersFor(
  argv: readonly string[],
  env: Readonly<Record<string, string>>,
): string | undefined {
  const assignments = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const script = `export ${quoted(assignments)}\nset -- ${quoted(argv)}`;
  const bytes = Buffer.byteLength(script);
  const fits = bytes <= MAX_BYTES && !UNQUOTABLE.some((character) => script.includes(character));
  return fits ? `${bytes}\n${script}` : undefined;
}

/** Not `shellJoin`, whose escapes for the eye would depend on the locale. */
function quoted(words: readonly string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}
