import { resolve } from "node:path";
import { realPath } from "../../base/paths.ts";
import type { ThreadQuery } from "../../protocol/requests.ts";
import type { Arguments } from "./arguments.ts";

/** The thread that the first operand names, or else the working folder's latest. */
export function threadQuery(args: Arguments): ThreadQuery {
  const [idOrName] = args.operands;
  if (idOrName !== undefined) return { type: "named", idOrName };
  return { type: "latest", cwd: realPath(resolve(args.value("cd") ?? ".")) };
}
