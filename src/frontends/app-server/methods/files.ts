// A client's own access to this machine's files. It acts as the user, so no sandbox applies.
import { cp, lstat, mkdir, readdir, readFile, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { isMissing, TiroError } from "../../../base/errors.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import { absolutePath, type Methods, method } from "./method.ts";

const AboutPath = v.object({ path: absolutePath });
const on = v.nullish(v.boolean(), true);

export const FILE_METHODS: Methods = {
  "fs/readFile": method(AboutPath, async ({ path }) => {
    const stats = await stat(path);
    if (!stats.isFile()) throw notOrdinary(path);
    if (stats.size > MAX_FILE_BYTES)
      throw new TiroError(`${path} has more than ${MAX_FILE_BYTES} bytes. Stream it with command/exec.`);
    return { dataBase64: await readFile(path, "base64") };
  }),

  "fs/writeFile": method(v.object({ path: absolutePath, dataBase64: v.string() }), async (params) => {
    const bytes = Buffer.from(params.dataBase64, "base64");
    // Node skips what is not base64, which would write a damaged file.
    if (bytes.toString("base64") !== params.dataBase64)
      throw new TiroError("Invalid request: `dataBase64` must be base64, with its padding");
    if ((await unlessMissing(stat(params.path)))?.isFile() === false) throw notOrdinary(params.path);
    await writeFile(params.path, bytes);
    return {};
  }),

  "fs/createDirectory": method(
    v.object({ path: absolutePath, recursive: on }),
    async ({ path, recursive }) => {
      await mkdir(path, { recursive });
      return {};
    },
  ),

  "fs/getMetadata": method(AboutPath, async ({ path }) => {
    const own = await lstat(path);
    const stats = await stat(path).catch(() => own);
    return {
      isDirectory: stats.isDirectory(),
      isFile: stats.isFile(),
      isSymlink: own.isSymbolicLink(),
      createdAtMs: Math.floor(stats.birthtimeMs),
      modifiedAtMs: Math.floor(stats.mtimeMs),
      sizeBytes: stats.isFile() ? stats.size : null,
    };
  }),

  "fs/readDirectory": method(AboutPath, async ({ path }) => {
    const entries = (await readdir(path, { withFileTypes: true })).map(async (entry) => {
      const target = entry.isSymbolicLink() ? await stat(join(path, entry.name)).catch(() => entry) : entry;
      return { fileName: entry.name, isDirectory: target.isDirectory(), isFile: target.isFile() };
    });
    return { entries: await Promise.all(entries) };
  }),

  "fs/remove": method(v.object({ path: absolutePath, recursive: on, force: on }), async (params) => {
    const { path, recursive, force } = params;
    const isFolder = (await unlessMissing(lstat(path)))?.isDirectory();
    await (isFolder && !recursive ? rmdir(path) : rm(path, { recursive, force }));
    return {};
  }),

  "fs/copy": method(
    v.object({
      sourcePath: absolutePath,
      destinationPath: absolutePath,
      recursive: v.nullish(v.boolean(), false),
    }),
    async ({ sourcePath, destinationPath, recursive }) => {
      if (!recursive && (await lstat(sourcePath)).isDirectory())
        throw new TiroError(`${sourcePath} is a folder. To copy it, set recursive.`);
      await cp(sourcePath, destinationPath, { recursive, verbatimSymlinks: true });
      return {};
    },
  ),
};

/** A pipe or a device could keep the request waiting for ever. */
function notOrdinary(path: string): TiroError {
  return new TiroError(`${path} is not an ordinary file. Name one that is.`);
}

function unlessMissing<Result>(work: Promise<Result>): Promise<Result | undefined> {
  return work.catch((error: unknown) => {
    if (isMissing(error)) return undefined;
    throw error;
  });
}
