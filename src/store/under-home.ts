import { errorCode } from "../base/errors.ts";
import { homeWriteError } from "../base/private-files.ts";

/** Runs a write under Tiro's home, and tells the user what to do if the system refuses it. */
export async function underHome<T>(home: string, write: () => T | Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw errorCode(error) ? homeWriteError(home, error) : error;
  }
}
