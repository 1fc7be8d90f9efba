// What clients ask about features that Tiro does not have. A feature's own table replaces its lines here.
import { type Method, type Methods, refused } from "./method.ts";

const emptyPage: Method = () => ({ data: [], nextCursor: null });

export const ABSENT_FEATURE_METHODS: Methods = {
  "thread/goal/get": () => ({ goal: null }),
  "thread/goal/clear": () => ({ cleared: false }),
  "thread/goal/set": refused("This version of Tiro has no goals. Start a turn instead."),
  "review/start": refused("This version of Tiro has no review mode. Ask for a review in a turn."),
  "threadSection/list": emptyPage,
  "thread/attachment/list": emptyPage,
};
