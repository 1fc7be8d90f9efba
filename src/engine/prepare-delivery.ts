import { uuidV7 } from "../base/ids.ts";
import { userMessage } from "../context/user-message.ts";
import type { InputOp } from "../protocol/events.ts";
import type { Reporter } from "../protocol/reporter.ts";
import { checkFitsWindow } from "./admission.ts";
import type { Delivery, Shown } from "./inbox.ts";
import type { ThreadParts } from "./thread-parts.ts";

/** Throws if the submission is empty, cannot be read, or cannot fit the window. */
export async function prepareDelivery({ input, toolOutput }: InputOp, parts: ThreadParts): Promise<Delivery> {
  const { settings, recorder } = parts;
  const model = settings.upcoming.model.info;
  const report: Omit<Reporter, "emit"> = {
    decide: (ruling) => recorder.decide(ruling),
    warn: (warning) => recorder.warn(warning),
  };

  const shown: Shown[] = [];
  if (input.length > 0 || !toolOutput) {
    const message = await userMessage(input, settings.upcoming.rig.environment.files, { model, ...report });
    shown.push({ message, item: { type: "userMessage", id: uuidV7(), content: input } });
  }
  if (toolOutput) {
    const { shownToolOutput } = await import("./tool-output.ts");
    shown.unshift(await shownToolOutput(toolOutput, model, report));
  }
  for (const { message } of shown) checkFitsWindow(message, parts);
  return { input, shown };
}
