import * as v from "valibot";
import { ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { StoredThreadRequests } from "../../protocol/stored-threads.ts";
import { readTimeline } from "../../store/timeline.ts";
import type { RequestContext } from "../host.ts";

export const storedThreadHandlers: Partial<Handlers<StoredThreadRequests, RequestContext>> = {
  readTimeline: {
    params: v.object({ query: ThreadQuerySchema }),
    run: ({ query }, { homes }) => readTimeline(homes, query),
  },
};
