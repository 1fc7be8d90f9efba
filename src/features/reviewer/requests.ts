// What a front end can ask of the automatic reviewer.
import * as v from "valibot";
import type { AutoReviewThreadRequests } from "../../protocol/extensions/auto-review.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { AutomaticReviewer } from "./automatic-reviewer.ts";

const ProposedCallSchema = v.object({
  tool: v.string(),
  input: v.string(),
  earlier: v.optional(
    v.object({
      messages: v.array(v.object({ role: v.picklist(["user", "assistant"]), text: v.string() })),
      isIncomplete: v.boolean(),
    }),
  ),
});

export function reviewerRequests(
  load: () => Promise<AutomaticReviewer>,
): Handlers<AutoReviewThreadRequests, unknown> {
  return {
    listRefusals: { params: v.object({}), run: async () => (await load()).refusals.list() },
    approveRefusal: {
      params: v.object({ id: v.string(), retry: v.optional(v.boolean()) }),
      async run({ id, retry }) {
        (await load()).refusals.approve(id, retry);
        return null;
      },
    },
    assessCall: { params: ProposedCallSchema, run: async (call) => (await load()).assess(call) },
  };
}
