// Working in a git worktree that Tiro manages.
import { TiroError } from "../../../base/errors.ts";
import { isInside } from "../../../base/paths.ts";
import type { Worktree } from "../../../protocol/checkpoints.ts";
import type { App } from "../app.ts";
import { choose, type Option } from "../dialogs/choice.ts";
import { confirm } from "../dialogs/confirm.ts";
import { plural, shortPath } from "../format.ts";
import { excerpt } from "../layout.ts";
import { note, warning } from "../transcript/cell.ts";
import { requireIdle } from "./command.ts";
import { moveTo } from "./folder.ts";
import { startNew } from "./threads.ts";

type Step = Option<() => Promise<void>>;

export async function worktree(app: App): Promise<void> {
  requireIdle(app);
  const { ui, client, config, setup } = app;
  if (!setup.isGitRepository)
    throw new TiroError("Worktrees need a git repository, and this folder is not in one.");
  const all = await client.request("listWorktrees", { config });
  const present = all.find(({ path }) => isInside(setup.cwd, path));
  const repository = present?.repository;
  const related = all.filter((each) => each.repository && isInside(repository ?? setup.cwd, each.repository));
  const steps: Step[] = [
    { label: "Go on in a new worktree", detail: "Keeps this conversation", value: () => create(app, false) },
    { label: "Start a thread in a new worktree", value: () => create(app, true) },
    ...(repository
      ? [{ label: `Go back to ${shortPath(repository)}`, value: () => moveTo(app, repository) }]
      : []),
    ...related.map((each) => ({
      label: each === present ? `${each.id} (here)` : each.id,
      detail:
        each.unmerged.length > 0 ? excerpt(`unmerged: ${each.unmerged.join(", ")}`) : "nothing to merge",
      value: () => manage(app, each, each === present),
    })),
  ];
  await (await choose(ui, { title: "Worktrees", options: steps }))?.();
}

async function create(app: App, startsThread: boolean): Promise<void> {
  const { cwd } = await app.client.request("createWorktree", { config: app.config });
  if (startsThread) await startNew(app);
  await moveTo(app, cwd);
  app.transcript.add(
    note("It has the last commit, without uncommitted changes. /worktree brings work back."),
  );
}

async function manage(app: App, tree: Worktree, isHere: boolean): Promise<void> {
  const applying = { label: "Bring its changes back", detail: "Uncommitted", value: () => apply(app, tree) };
  const elsewhere: Step[] = [
    { label: "Go on there", value: () => moveTo(app, tree.path) },
    applying,
    { label: "Remove it", value: () => remove(app, tree) },
  ];
  await (await choose(app.ui, { title: shortPath(tree.path), options: isHere ? [applying] : elsewhere }))?.();
}

async function apply({ client, config, transcript }: App, { id }: Worktree): Promise<void> {
  const { repository, paths, notes } = await client.request("applyWorktree", { config, id });
  const changed = `Changed ${plural(paths.length, "file")} in ${shortPath(repository)}`;
  transcript.add(note(paths.length > 0 ? changed : "It has nothing new to bring back."));
  for (const text of notes) transcript.add(warning(text));
}

async function remove(app: App, { id, unmerged }: Worktree): Promise<void> {
  const force = unmerged.length > 0;
  const loss = force ? `, and lose ${excerpt(unmerged.join(", "))}` : " and its ignored files";
  if (!(await confirm(app, `Remove the worktree${loss}?`, "remove it"))) return;
  const { path } = await app.client.request("removeWorktree", { config: app.config, id, force });
  app.transcript.add(note(`Removed ${shortPath(path)}`));
}
