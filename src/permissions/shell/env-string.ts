import { UNKNOWN } from "./words.ts";

/** The words of `env -S`, which has quotes, `\_` for a space and `${NAME}`, but no operators. */
export function splitEnvString(text: string): string[] {
  const words = text.match(/(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\\[^_c]|[^\s'"\\])+/gs) ?? [];
  const unescaped = (part: string): string =>
    part.replace(/\\(.)|\$\{\w+\}/gs, (_, letter?: string) => {
      if (letter === undefined) return UNKNOWN;
      return { _: " ", n: "\n", t: "\t" }[letter] ?? letter;
    });
  return words.map((word) =>
    word.replace(
      /'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|((?:\\.|[^'"\\])+)/gs,
      (_, single?: string, double?: string, bare?: string) =>
        single?.replace(/\\([\\'])/g, "$1") ?? unescaped(double ?? bare ?? ""),
    ),
  );
}
