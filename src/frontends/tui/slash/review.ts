import { TiroError } from "../../../base/errors.ts";
import type { ReviewTarget } from "../../../protocol/extensions/review.ts";
import { typedTarget } from "../../review/typed-target.ts";
import type { App } from "../app.ts";
import { choose, matching, type Option } from "../dialogs/choice.ts";
import { askText } from "../dialogs/text-prompt.ts";
import { safeLine } from "../layout.ts";
import { requireIdle } from "./command.ts";

const KINDS: readonly Option<ReviewTarget["type"]>[] = [
  { label: "Uncommitted changes", detail: "Staged, unstaged and untracked", value: "uncommittedChanges" },
  { label: "Against a branch", detail: "As a pull request would show them", value: "baseBranch" },
  { label: "One commit", value: "commit" },
  { label: "Something else", detail: "Say it in your own words", value: "custom" },
];

export async function review(app: App, argument: string): Promise<void> {
  requireIdle(app);
  const target = argument === "" ? await pickTarget(app) : typedTarget(argument);
  if (target) app.session.send({ type: "review", target }, `/review ${argument}`.trim());
}

async function pickTarget({ ui, session }: App): Promise<ReviewTarget | undefined> {
  const type = await choose(ui, { title: "What should be reviewed?", options: KINDS });
  if (type === undefined || type === "uncommittedChanges") return type && { type };
  if (type === "custom") {
    const instructions = await askText(ui, { title: "What should the reviewer look at?" });
    return instructions?.trim() ? { type, instructions } : undefined;
  }

  const { branches, commits } = await session.thread.request("listReviewChoices", {});
  const options: Option<ReviewTarget>[] =
    type === "baseBranch"
      ? branches.map((branch) => ({ label: safeLine(branch), value: { type, branch } }))
      : commits.map(({ sha, title }) => ({
          label: safeLine(`${sha.slice(0, 7)} ${title}`),
          value: { type, sha, title },
        }));
  if (options.length === 0)
    throw new TiroError(`This repository has no ${type === "commit" ? "commit" : "other branch"} yet.`);
  const title = type === "commit" ? "Which commit?" : "Against which branch?";
  return choose(ui, { title, options, search: (query) => matching(options, query) });
}
