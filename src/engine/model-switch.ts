import type { Contribution } from "./feature.ts";
import type { Recorder } from "./recorder.ts";

/** Records that a thread goes on with another model, and tells that model before its first step. */
export function announceSwitch(from: string, to: string, recorder: Recorder): Contribution {
  const reason = `the thread last ran on ${from}`;
  recorder.decide({ kind: "model", by: "user", outcome: "switched", subject: to, reason });
  const untold = [
    `<model_switch>\nThis conversation last ran on another model, and goes on with you, ${to}. Your tools may differ from those in the calls above: use only the ones that you have now.\n</model_switch>`,
  ];
  return { takeNews: () => untold.pop() };
}
