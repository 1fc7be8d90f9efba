import * as v from "valibot";
import type { RequestContext } from "../../engine/host.ts";
import type { FeedbackRequests, FeedbackSubject } from "../../protocol/extensions/feedback.ts";
import { ConfigRequestSchema, ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { Scene } from "./scene.ts";

const subject = { config: ConfigRequestSchema, query: v.optional(ThreadQuerySchema) };

async function sceneFor({ config, query }: FeedbackSubject, context: RequestContext): Promise<Scene> {
  const { findThread } = await import("../../store/find-thread.ts");
  const { sceneOf } = await import("./scene.ts");
  return sceneOf(
    context,
    () => context.readConfig(config),
    query && (await findThread(context.homes, query)),
  );
}

export const feedbackHandlers: Handlers<FeedbackRequests, RequestContext> = {
  previewFeedback: {
    params: v.object(subject),
    run: async (params, context) => (await import("./bundle.ts")).preview(await sceneFor(params, context)),
  },
  saveFeedback: {
    params: v.object({
      ...subject,
      category: v.pipe(v.string(), v.nonEmpty()),
      note: v.optional(v.string()),
      parts: v.array(v.picklist(["doctor", "config", "decisions", "thread"])),
      path: v.optional(v.string()),
      extraFiles: v.optional(v.pipe(v.array(v.string()), v.maxLength(32))),
      tags: v.optional(v.record(v.string(), v.string())),
    }),
    run: async (params, context) =>
      (await import("./bundle.ts")).save(await sceneFor(params, context), params),
  },
};
