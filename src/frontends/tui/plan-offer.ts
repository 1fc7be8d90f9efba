// What follows a proposed plan.
import type { App } from "./app.ts";
import { choose, type Option } from "./dialogs/choice.ts";

const NEXT_STEPS: readonly Option<"here" | "fresh" | "stay">[] = [
  { label: "Implement it here", detail: "Leaves plan mode, and keeps this conversation", value: "here" },
  { label: "Implement it in a fresh thread", detail: "Takes along the plan alone", value: "fresh" },
  { label: "Keep planning", value: "stay" },
];

export async function offerPlan(app: App, plan: string): Promise<void> {
  // A queued message has already answered.
  if (app.session.isBusy || app.session.thread.info.mode !== "plan") return;
  const step = await choose(app.ui, {
    title: "Go ahead with this plan?",
    options: NEXT_STEPS,
    isUnasked: true,
  });
  if (step === undefined || step === "stay") return;

  if (step === "fresh") await app.open({ type: "new" }, "New thread");
  else await app.session.thread.request("configure", { mode: { name: "default" } });
  const text = step === "fresh" ? `Implement this plan.\n\n${plan}` : "Implement the plan.";
  app.session.send({ type: "input", input: [{ type: "text", text }] }, text);
}
