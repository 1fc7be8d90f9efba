// What a command is given on standard input, where the script spells it out.
import type { Command, Redirection } from "unbash";
import { hereDocText, programName, wordText } from "./words.ts";

/** The text of the last here-document or here-string on standard input. */
export function inlineInput(redirects: readonly Redirection[]): string | undefined {
  const last = redirects.findLast(
    ({ type, descriptor }) =>
      type !== "Redirect" &&
      (!descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 0)),
  );
  if (last?.type === "HereDoc") return hereDocText(last);
  return last?.target && wordText(last.target);
}

/** What a stage of a pipeline passes on, for the few commands whose output the script spells out. */
export function printedBy(command: Command, input: string | undefined): string | undefined {
  const args = command.args.map(wordText);
  const withLineEnds = (text: string): string => text.replaceAll("\\n", "\n");
  switch (command.name && programName(wordText(command.name))) {
    case "cat":
    case "tee":
      return inlineInput(command.redirects) ?? input;
    case "echo": {
      const options = /^-[neE]+$/.test(args[0] ?? "") ? args.shift() : "";
      return options?.includes("e") ? withLineEnds(args.join(" ")) : args.join(" ");
    }
    case "printf": {
      const [format = "", ...values] = args;
      return /^%[sb](\\n)?$/.test(format) ? values.join("\n") : withLineEnds(format);
    }
    default:
      return undefined;
  }
}
