// `/feedback` for a front end that has no dialogs for it.
import { existsSync } from "node:fs";
import { TiroError } from "../../base/errors.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import {
  describeParts,
  describeSaved,
  FEEDBACK_CATEGORIES,
  partsNamed,
  partsOnOffer,
} from "../../protocol/extensions/feedback.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import { preview, save } from "./bundle.ts";
import { sceneOf } from "./scene.ts";

const USAGE = `To save one: /feedback CATEGORY PARTS [NOTE]. CATEGORY is one of ${Object.keys(FEEDBACK_CATEGORIES).join(", ")}. PARTS is all, none, or names joined by commas.`;

export async function feedbackCommand(context: FeatureContext, argument: string): Promise<CommandResult> {
  const { config, env, distFolder, path, threadId } = context;
  const thread = path !== undefined && existsSync(path) ? { id: threadId, path, isOwn: true } : undefined;
  const scene = sceneOf({ env, homes: config.homes, installation: { distFolder } }, () => config, thread);
  if (argument.trim() === "")
    return { type: "text", text: `${describeParts(await preview(scene))}\n${USAGE}` };

  const [, category = "", list = "", note] = /^(\S+)\s+(\S+)\s*(.*)$/s.exec(argument.trim()) ?? [];
  const parts = partsNamed(list, partsOnOffer(thread !== undefined));
  if (!Object.hasOwn(FEEDBACK_CATEGORIES, category) || !parts)
    throw new TiroError(`Nothing was saved. ${USAGE}`);
  const saved = await save(scene, { category, parts, note });
  const reason = `${category}, with ${saved.files.join(", ")}`;
  context.report.decide({ kind: "feedback", by: "user", outcome: "saved", subject: saved.path, reason });
  return { type: "text", text: describeSaved(saved) };
}
