// A file that is about to be written, for every tool that writes one.
import { resolve } from "node:path";
import type { FileContent, FileEdit, Files, Location } from "../../environment/environment.ts";
import { unifiedHunks } from "../../patch/unified-diff.ts";
import type { FileUpdate } from "../../protocol/items.ts";
import type { Confinement } from "../../sandbox/confinement.ts";

const MAX_SHOWN_BYTES = 1024 * 1024;

export interface PatchPlace {
  readonly cwd: string;
  readonly files: Files;
  readonly confinement: Confinement | undefined;
}

export interface Target extends Location {
  /** As the call names it, made absolute. */
  readonly path: string;
  readonly content: FileContent | undefined;
}

export async function readTarget(name: string, { cwd, files, confinement }: PatchPlace): Promise<Target> {
  // A folder named ~ invites a disastrous `rm -r ~`.
  if (name.startsWith("~/"))
    throw new Error(`${name} starts with ~, which only a shell expands. Give the whole path`);
  const path = resolve(cwd, name);
  const location = await files.locate(path);
  return { ...location, path, content: await files.read(location.target, confinement) };
}

export function write(file: Target, bytes: Buffer, mode = file.content?.mode): FileEdit {
  return { type: "write", path: file.target, before: file.content?.bytes, bytes, mode };
}

/** An update if the file exists, whatever the call took it for. */
export function describeWrite({ path, content }: Target, bytes: Buffer): FileUpdate {
  if (!content) return { path, kind: { type: "add" }, diff: shown(bytes) };
  return { path, kind: { type: "update", move_path: null }, diff: unifiedHunks(content.bytes, bytes) };
}

export function shown(bytes: Buffer): string {
  const isShowable = bytes.length <= MAX_SHOWN_BYTES && !bytes.includes(0);
  return isShowable ? bytes.toString() : `(${bytes.length} bytes, not shown)\n`;
}
