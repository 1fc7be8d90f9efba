import { resolve } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import { type Call, type Method, maybeTexts, method } from "./method.ts";

/** A method that lists something for each of `cwds`. A folder with a fault gets `empty`, and the others are listed. */
export function perFolderMethod(
  empty: object,
  list: (config: ConfigRequest, call: Call) => Promise<object>,
): Method {
  async function listIn(cwd: string, call: Call): Promise<object> {
    try {
      return { cwd, ...(await list({ ...call.config, cwd }, call)) };
    } catch (error) {
      if (!(error instanceof TiroError)) throw error;
      return { cwd, ...empty, errors: [{ path: cwd, message: error.message }] };
    }
  }

  return method(v.object({ cwds: maybeTexts }), async ({ cwds }, call) => {
    const folders = cwds?.length ? cwds : [call.config.cwd];
    return { data: await Promise.all(folders.map((cwd) => listIn(resolve(cwd), call))) };
  });
}
