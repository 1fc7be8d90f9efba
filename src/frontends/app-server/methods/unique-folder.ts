// Claims a new folder, so that no two callers get the same one.
import { lstat, mkdir, realpath } from "node:fs/promises";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import * as v from "valibot";
import { errorCode, TiroError } from "../../../base/errors.ts";
import { uuidV7 } from "../../../base/ids.ts";
import { isInside } from "../../../base/paths.ts";
import { absolutePath, type Methods, method } from "./method.ts";

const NUMBERED_NAMES = 100;
const MAX_SUBFOLDERS = 16;

const plainName = v.pipe(
  v.string(),
  v.check((name) => /^[^/\\\0]+$/.test(name) && name !== "." && name !== "..", "a name, and not a path"),
);
const Claim = v.object({
  path: absolutePath,
  resolveSymlinksThrough: v.nullish(absolutePath),
  subdirectories: v.nullish(v.pipe(v.array(plainName), v.maxLength(MAX_SUBFOLDERS)), []),
});

export const UNIQUE_FOLDER_METHODS: Methods = {
  "fs/createUniqueDirectory": method(Claim, async (params) => {
    const wanted = resolve(params.path);
    const trusted = resolve(params.resolveSymlinksThrough ?? parse(wanted).root);
    if (wanted === trusted || !isInside(wanted, trusted))
      throw new TiroError(`${wanted} must lie below ${trusted}. Name another path.`);
    const parent = await makeWithoutLinks(await realpath(trusted), relative(trusted, dirname(wanted)));
    const path = await claim(join(parent, basename(wanted)));
    const made = await Promise.allSettled(params.subdirectories.map((name) => mkdir(join(path, name))));
    return { path, subdirectoriesCreated: made.every(({ status }) => status === "fulfilled") };
  }),
};

/** A sandboxed command may have left a link in the way, to lead the client elsewhere. */
async function makeWithoutLinks(start: string, below: string): Promise<string> {
  let folder = start;
  for (const name of below.split(sep).filter(Boolean)) {
    folder = join(folder, name);
    if (!(await makeIfAbsent(folder)) && !(await lstat(folder)).isDirectory())
      throw new TiroError(
        `${folder} is a link or a file. To follow a link, name it in resolveSymlinksThrough.`,
      );
  }
  return folder;
}

async function claim(wanted: string): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const path = attempt === 1 ? wanted : `${wanted}-${attempt <= NUMBERED_NAMES ? attempt : uuidV7()}`;
    if (await makeIfAbsent(path)) return path;
  }
}

async function makeIfAbsent(folder: string): Promise<boolean> {
  try {
    await mkdir(folder);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}
