// Finds the handler of a request, and checks the parameters, which may have come over a socket.
import * as v from "valibot";
import { TiroError } from "../base/errors.ts";
import type { Handler } from "../protocol/requester.ts";

export interface CheckedRequest<Context> {
  readonly needsIdle: boolean;
  run(context: Context): Promise<unknown>;
}

export async function checkRequest<Context>(
  name: string,
  params: unknown,
  tables: readonly (() => object | Promise<object>)[],
): Promise<CheckedRequest<Context>> {
  for (const load of tables) {
    const table = await load();
    if (!Object.hasOwn(table, name)) continue;

    const handler: Handler<unknown, unknown, Context> = Reflect.get(table, name);
    const parsed = v.safeParse(handler.params, params, { abortEarly: true });
    if (!parsed.success) throw new TiroError(`${name}: ${describeIssue(parsed.issues[0])}.`);
    return {
      needsIdle: handler.needsIdle ?? false,
      run: async (context) => handler.run(parsed.output, context),
    };
  }
  throw new TiroError(`There is no request named "${name}".`);
}

/** It does not quote the value, which may be a key. */
function describeIssue(issue: v.BaseIssue<unknown>): string {
  const field = v.getDotPath(issue) ?? "the parameters";
  if (issue.input === undefined) return `${field} is missing`;
  return issue.expected ? `${field} must be ${issue.expected}` : `${field} is not valid`;
}
