import { resolve } from "node:path";
import { describeError } from "../../base/errors.ts";
import { PlainText } from "../../patch/plain-text.ts";
import { readTarget, type Target } from "../../tools/patch/target.ts";
import { type ToolContext, ToolError } from "../../tools/tool.ts";

/** Reads under the thread's confinement. The file need not exist. */
export async function openFile(
  name: string,
  { cwd, environment, confinement }: ToolContext,
): Promise<Target> {
  const { files } = environment;
  const path = resolve(cwd, name);
  try {
    return await readTarget(name, { cwd, files, confinement });
  } catch (error) {
    const advice = (await files.isFolder(path)) ? ". It is a folder: name a file, or list it with `ls`." : "";
    throw new ToolError(describeError(error) + advice);
  }
}

/** `ifMissing` tells the model what to do when there is no such file. */
export function textOfFile({ path, content }: Target, ifMissing: string): PlainText {
  if (!content) throw new ToolError(`There is no file at ${path}. ${ifMissing}`);
  const plain = new PlainText(content.bytes);
  if (!plain.isBinary) return plain;
  throw new ToolError(
    `${path} is a binary file of ${content.bytes.length} bytes, not text. Use a command on it.`,
  );
}
