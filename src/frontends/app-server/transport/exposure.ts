// What of a listener a sandboxed command could get at. A command that becomes a client has left its sandbox.
import { existsSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { ancestors, isInside, realPath } from "../../../base/paths.ts";
import type { ProcessEnv } from "../../../config/config.ts";
import { type Arguments, UsageError } from "../../cli/arguments.ts";
import { controlFolder } from "./address.ts";

/** A command may connect to any socket in its workspace, and the file's mode does not stop it. */
export function checkOutsideProjects(socket: string, env: ProcessEnv): void {
  if (isHidden(socket, env)) return;
  const here = realPath(process.cwd());
  // The sandbox opens no socket in a workspace that holds one of these.
  const shared = ["/tmp", "/var/run", tmpdir(), homedir()].map((path) => realPath(path));
  const project = ancestors(realPath(dirname(socket)))
    .filter((folder) => !shared.some((path) => isInside(path, folder)))
    .find((folder) => folder === here || existsSync(join(folder, ".git")));
  if (project === undefined) return;
  throw new UsageError(
    `Sandboxed commands in ${project} could connect to that socket, and act as you. Put it elsewhere, as unix:// does, or add --ws-auth capability-token.`,
  );
}

/** The files that admit a client. A pipe, as from `<(…)`, has nothing left in it once the server has read it. */
export function secretFilesOf(args: Arguments): string[] {
  return [args.value("ws-token-file") ?? [], args.value("ws-shared-secret-file") ?? []]
    .flat()
    .map((file) => realPath(resolve(file)))
    .filter((file) => existsSync(file) && statSync(file).isFile());
}

/** A line for whoever starts the server, or nothing if the file is safe. */
export function exposureOf(secretFile: string, env: ProcessEnv): string {
  if (isHidden(secretFile, env)) return "";
  return `\nwarning: Sandboxed commands can read that file, except those of this server. Move it to ${controlFolder(env)}`;
}

function isHidden(path: string, env: ProcessEnv): boolean {
  return isInside(realPath(path), realPath(controlFolder(env)));
}
