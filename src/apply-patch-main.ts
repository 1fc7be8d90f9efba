// The `apply_patch` program on every command's PATH. It runs inside that command's sandbox.
import { buffer } from "node:stream/consumers";
import { describeError } from "./base/errors.ts";
import { localFiles } from "./environment/local/local-files.ts";
import { preparePatch } from "./tools/patch/prepare-patch.ts";

async function main(args: readonly string[]): Promise<void> {
  const text = args[0] ?? (await buffer(process.stdin)).toString();
  const place = { cwd: process.cwd(), files: localFiles, confinement: undefined };
  const { edits, summary } = await preparePatch(text, place);
  await localFiles.commit(edits, undefined);
  process.stdout.write(summary);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(`${describeError(error)}\n`);
  process.exitCode = 1;
});
