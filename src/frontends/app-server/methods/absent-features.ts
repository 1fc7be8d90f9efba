// What clients ask about features that Tiro does not have. A feature's own table replaces its lines here.
import { resolve } from "node:path";
import * as v from "valibot";
import { type Method, type Methods, maybeTexts, method, refused } from "./method.ts";

const emptyPage: Method = () => ({ data: [], nextCursor: null });

function emptyInEachFolder(entry: object): Method {
  return method(v.object({ cwds: maybeTexts }), ({ cwds }, { config }) => ({
    data: (cwds?.length ? cwds : [config.cwd]).map((cwd) => ({ cwd: resolve(cwd), ...entry })),
  }));
}

export const ABSENT_FEATURE_METHODS: Methods = {
  "hooks/list": emptyInEachFolder({ hooks: [], warnings: [], errors: [] }),
  "thread/goal/get": () => ({ goal: null }),
  "thread/goal/clear": () => ({ cleared: false }),
  "thread/goal/set": refused("This version of Tiro has no goals. Start a turn instead."),
  "review/start": refused("This version of Tiro has no review mode. Ask for a review in a turn."),
  "threadSection/list": emptyPage,
  "thread/attachment/list": emptyPage,
};
