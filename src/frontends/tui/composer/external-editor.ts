import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../../../base/errors.ts";
import { randomHex } from "../../../base/ids.ts";
import { writePrivateFile } from "../../../base/private-files.ts";
import { decodeUserText, shellJoin } from "../../../base/text.ts";
import { findHomes } from "../../../config/homes.ts";
import type { Ui } from "../ui.ts";

/** Opens the draft in the user's own editor. */
export async function editDraft({ composer, terminal }: Ui): Promise<void> {
  const editor = process.env.VISUAL || process.env.EDITOR;
  if (!editor) throw new TiroError("No editor is set. Set VISUAL or EDITOR, and start Tiro again.");
  // Not in the temporary folder, where a sandboxed command could rewrite what the user is about to say.
  const path = join(findHomes(process.env).tiro, `draft-${randomHex(8)}.md`);
  const argument = process.platform === "win32" ? `"${path}"` : shellJoin([path]);
  writePrivateFile(path, composer.field.text);
  try {
    const [code] = await terminal.lend(() =>
      once(spawn(`${editor} ${argument}`, { shell: true, stdio: "inherit" }), "exit"),
    );
    if (code !== 0) throw new TiroError(`The editor (${editor}) failed, so the draft is as it was.`);
    composer.field.text = decodeUserText(readFileSync(path)).trimEnd();
  } finally {
    rmSync(path, { force: true });
  }
}
