import * as v from "valibot";
import { ReadStates } from "../../../store/details/read-states.ts";
import { CODES, RpcError } from "../rpc-error.ts";
import { type Methods, method } from "./method.ts";
import { storedSummary } from "./thread-summary.ts";

const Update = v.object({
  threadId: v.string(),
  operation: v.object({ type: v.picklist(["read", "unread"]) }),
  expectedRevision: v.string(),
});

export const READ_STATE_METHODS: Methods = {
  "thread/readState/update": method(Update, async ({ threadId, operation, expectedRevision }, call) => {
    const { id } = await storedSummary(threadId, call);
    const states = new ReadStates(call.homes.tiro);
    const present = states.of(id);
    if (present.revision !== expectedRevision) {
      const data = { reason: "readStateConflict", readState: present };
      throw new RpcError(CODES.invalidRequest, "read state changed: show the thread as it is now.", data);
    }
    const readState = states.mark(id, operation.type === "read" ? null : { type: "threadStart" });
    call.broadcast("thread/readState/changed", { threadId: id, readState });
    return { readState };
  }),
};
