// The `apply_patch` program on every command's PATH. It runs inside that command's sandbox.
import { describeError } from "./base/errors.ts";
import { localFiles } from "./environment/local/local-files.ts";
import { commitAsProgram } from "./environment/local/program-commit.ts";
import { PATCH_RECORDS_VARIABLE } from "./environment/local/program-records.ts";
import { MAX_PATCH_BYTES } from "./patch/parse.ts";
import { preparePatch } from "./tools/patch/prepare-patch.ts";

async function main(args: readonly string[]): Promise<void> {
  const text = args[0] ?? (await readPatch());
  const place = { cwd: process.cwd(), files: localFiles, confinement: undefined };
  const { edits, summary } = await preparePatch(text, place);
  // With a listener, an interrupt waits for the few writes that follow.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  commitAsProgram(edits, process.env[PATCH_RECORDS_VARIABLE]);
  process.stdout.write(summary);
}

/** Stops just past the limit, which is enough for the parser to refuse it. */
async function readPatch(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_PATCH_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}

main(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(`${describeError(error)}\n`);
  process.exitCode = 1;
});
