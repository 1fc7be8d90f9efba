import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { ReviewTargetSchema } from "../schemas.ts";
import { type Methods, maybeText, threadMethod } from "./method.ts";
import { acceptedTurn, submit } from "./turns.ts";

export const REVIEW_METHODS: Methods = {
  "review/start": threadMethod(
    v.object({ threadId: v.string(), target: ReviewTargetSchema, delivery: maybeText }),
    ({ threadId, target, delivery }, thread, call) => {
      if (delivery && delivery !== "inline")
        throw new TiroError(
          "A review runs in the thread that it names. For a separate one, start a thread first.",
        );
      const answer = (turnId: string): object => ({ turn: acceptedTurn(turnId), reviewThreadId: threadId });
      return submit({ op: { type: "review", target }, answer }, thread, call);
    },
  ),
};
