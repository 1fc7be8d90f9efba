// What clients ask about features that Tiro does not have. A feature's own table replaces its lines here.
import type { Method, Methods } from "./method.ts";

const emptyPage: Method = () => ({ data: [], nextCursor: null });

export const ABSENT_FEATURE_METHODS: Methods = {
  "threadSection/list": emptyPage,
  "thread/attachment/list": emptyPage,
};
