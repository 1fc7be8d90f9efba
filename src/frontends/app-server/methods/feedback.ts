import * as v from "valibot";
import { type Methods, maybeFlag, maybeText, maybeTexts, method } from "./method.ts";

const SaveParams = v.object({
  savePath: v.string(),
  classification: v.string(),
  reason: maybeText,
  threadId: maybeText,
  includeLogs: maybeFlag,
  extraLogFiles: maybeTexts,
  tags: v.nullish(v.record(v.string(), v.string())),
});

export const FEEDBACK_METHODS: Methods = {
  "feedback/save": method(SaveParams, async (params, { engine, config }) => {
    const { threadId, includeLogs } = params;
    const { path } = await engine.request("saveFeedback", {
      config,
      query: threadId ? { type: "named", idOrName: threadId } : undefined,
      category: params.classification.replaceAll("_", "-"),
      note: params.reason ?? undefined,
      parts: includeLogs ? ["doctor", "config", "decisions", "thread"] : [],
      path: params.savePath,
      extraFiles: params.extraLogFiles ?? undefined,
      tags: params.tags ?? undefined,
    });
    return { savedPath: path, threadId: threadId ?? "", promptHash: null };
  }),
};
