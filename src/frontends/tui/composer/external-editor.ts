import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describeError, TiroError } from "../../../base/errors.ts";
import { randomHex } from "../../../base/ids.ts";
import { writePrivateFile } from "../../../base/private-files.ts";
import { readLimited } from "../../../base/read-limited.ts";
import { decodeUserText, shellJoin } from "../../../base/text.ts";
import { findHomes } from "../../../config/homes.ts";
import { isOutOfReach } from "../../../sandbox/trusted-programs.ts";
import type { App } from "../app.ts";
import type { Ui } from "../ui.ts";
import { writableRoots } from "../writable-roots.ts";

const NOT_FOUND = 127;
const MAX_DRAFT_MIB = 1;

/** Opens the draft in the user's own editor. */
export async function editDraft({ composer, terminal }: Ui, app: App | undefined): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor) throw new TiroError("No editor is set. Set VISUAL or EDITOR, and start Tiro again.");
  // Not in the temporary folder, where a sandboxed command could rewrite what the user is about to say.
  const path = join(findHomes(process.env).tiro, `draft-${randomHex(8)}.md`);
  const argument = process.platform === "win32" ? `"${path}"` : shellJoin([path]);
  writePrivateFile(path, composer.field.text);
  try {
    const [code] = await terminal.lend(() =>
      once(
        spawn(`${editor} ${argument}`, { shell: true, env: editorEnvironment(app), stdio: "inherit" }),
        "exit",
      ),
    );
    if (code === NOT_FOUND)
      throw new TiroError(
        `The editor (${editor}) is not on the PATH, outside the workspace. Give its whole path.`,
      );
    if (code !== 0) throw new TiroError(`The editor (${editor}) failed, so the draft is as it was.`);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
  composer.field.text = takeDraft(path);
}

/** A file that cannot be taken stays, since it may hold much work. */
function takeDraft(path: string): string {
  try {
    const text = decodeUserText(readLimited(path, MAX_DRAFT_MIB)).trimEnd();
    rmSync(path, { force: true });
    return text;
  } catch (error) {
    throw new TiroError(`Cannot read ${path}: ${describeError(error)}. The draft is as it was.`);
  }
}

/** The editor runs outside the sandbox, so it is not looked for where a command could have put its namesake. */
function editorEnvironment(app: App | undefined): NodeJS.ProcessEnv {
  if (process.platform === "win32") return process.env;
  const roots = writableRoots(app);
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isOutOfReach(folder, roots));
  return { ...process.env, PATH: folders.join(delimiter) || "/usr/bin:/bin" };
}
