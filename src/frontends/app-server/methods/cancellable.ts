import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { type Call, type Methods, method } from "./method.ts";

const Cancel = v.object({ requestId: v.union([v.string(), v.number()]) });

/** A method, and `NAME/cancel`, with which the same client gives up a call of it. A client that leaves does so too. */
export function cancellable<Params>(
  name: string,
  schema: v.GenericSchema<unknown, Params>,
  run: (params: Params, call: Call, signal: AbortSignal) => Promise<unknown>,
): Methods {
  const keyOf = (requestId: string | number): string => JSON.stringify([name, requestId]);
  return {
    [name]: method(schema, async (params, call) => {
      const control = new AbortController();
      const cancel = (): void => control.abort(new TiroError(`${name} was cancelled.`));
      const endings = [call.connection.closed, call.stopping];
      for (const ending of endings) ending.addEventListener("abort", cancel);
      call.cancellations.set(keyOf(call.requestId), cancel);
      try {
        return await run(params, call, control.signal);
      } finally {
        call.cancellations.delete(keyOf(call.requestId));
        for (const ending of endings) ending.removeEventListener("abort", cancel);
      }
    }),

    [`${name}/cancel`]: method(Cancel, ({ requestId }, { cancellations }) => {
      cancellations.get(keyOf(requestId))?.();
      return {};
    }),
  };
}
