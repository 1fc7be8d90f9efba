// What a wrapper runs in its turn, and the usual ways to find that among its arguments.
import { leadingOptions, type OptionSyntax } from "./options.ts";

export type Language = "bash" | "powershell" | "cmd";

export type Wrapped =
  | { readonly type: "command"; readonly words: readonly string[] }
  | { readonly type: "script"; readonly text: string; readonly language: Language }
  /** Whatever arrives on standard input is run as a script. */
  | { readonly type: "input"; readonly language: Language };

export type Unwrap = (args: readonly string[]) => Wrapped[];

export function command(words: readonly string[]): Wrapped {
  return { type: "command", words };
}

export function script(text: string, language: Language = "bash"): Wrapped {
  return { type: "script", text, language };
}

/** The command follows the options and `ownOperands` more words. */
export function after(syntax: OptionSyntax, ownOperands = 0): Unwrap {
  return (args) => [command(leadingOptions(args, syntax).operands.slice(ownOperands))];
}

/** The operands are run as they are, or joined and given to a shell, depending on the options. */
export function joined(syntax: OptionSyntax): Unwrap {
  return (args) => {
    const { operands } = leadingOptions(args, syntax);
    const isSameEitherWay = operands.every((word) => /^[\w./:-]+$/.test(word));
    return isSameEitherWay ? [command(operands)] : [command(operands), script(operands.join(" "))];
  };
}
