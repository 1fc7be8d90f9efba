import { errorCode } from "../base/errors.ts";
import { isInside, realPath } from "../base/paths.ts";
import { homeWriteError } from "../base/private-files.ts";

/** Runs a write under Tiro's home, and tells the user what to do if the system refuses it. */
export async function underHome<T>(home: string, write: () => T | Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw errorCode(error) && !namesOtherPlace(error, home) ? homeWriteError(home, error) : error;
  }
}

/** The home's own parent counts as the home, since that may be what could not be made. */
function namesOtherPlace(error: unknown, home: string): boolean {
  if (!(error instanceof Error && "path" in error && typeof error.path === "string")) return false;
  const [named, own] = [realPath(error.path), realPath(home)];
  return !isInside(named, own) && !isInside(own, named);
}
