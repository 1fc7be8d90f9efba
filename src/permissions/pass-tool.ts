// How a call passes the gate whose effects Tiro cannot see, such as an MCP server's.
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { ToolEffect } from "./effect.ts";
import { askOrForbid, onceOrForThread } from "./judgement.ts";

const UNCONFINED = { confinement: undefined, isElevated: false };

export async function passTool<Result>(admission: Admission<ToolEffect, Result>): Promise<Passage<Result>> {
  const { server, tool, asks } = admission.effect;
  const { grants, config } = admission.parts;
  const key = JSON.stringify([server, tool]);
  const question = { choices: onceOrForThread(), needsOwnReview: false };
  const judgement =
    asks && askOrForbid([{ kind: "mcp_elicitations", ...asks }], config.approvalPolicy, question);
  if (judgement?.outcome === "forbid") return admission.forbid(judgement);

  admission.work.onAdmitted();
  if (!judgement) admission.allow({ reason: "neither its annotations nor its config ask for approval" });
  else if (grants.tools.has(key)) admission.allowAsBefore();
  else {
    const ruled = await admission.ask(judgement);
    if (!ruled.isApproved) return refusalOf(ruled);
    if (ruled.answer?.type === "accept" && ruled.answer.scope === "thread") grants.tools.add(key);
  }
  return admission.attempt(UNCONFINED);
}
