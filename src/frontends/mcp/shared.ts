import { printable } from "../../base/printable.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";

export function say(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function serverName({ operands: [name], commandPath }: Arguments): string {
  if (!name) throw new UsageError(`tiro ${commandPath.join(" ")} needs the name of a server.`);
  return name;
}

/** Tiro hosts no client metadata document, so it can only use one that the user has. */
export function checkRegistration(args: Arguments): void {
  if (args.value("oauth-client-registration") !== "cimd" || args.has("oauth-client-id")) return;
  throw new UsageError(
    "For cimd, give your metadata document's URL to tiro mcp add as --oauth-client-id, and leave this flag out.",
  );
}
