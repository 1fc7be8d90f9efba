import { existsSync } from "node:fs";
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { isUuid } from "../base/ids.ts";
import { realPath } from "../base/paths.ts";
import type { Homes } from "../config/config.ts";
import type { ThreadQuery } from "../protocol/requests.ts";
import { Labels, type Standing } from "./labels.ts";
import { INDEX_NAME, ownFileInPlace, type RolloutFile, searchHome } from "./rollout-files.ts";

export class NoSuchThreadError extends TiroError {}

export interface FoundThread extends RolloutFile {
  readonly isArchived: boolean;
}

/** Of several threads with one name, it takes the latest of those that have the `preferred` standing. */
export async function findThread(
  homes: Homes,
  query: ThreadQuery,
  preferred: Standing = "active",
): Promise<FoundThread> {
  const labels = new Labels(homes);
  const file =
    query.type === "latest"
      ? await latest(homes, labels, query.cwd)
      : await named(homes, labels, query.idOrName, preferred);
  const { id, path, isOwn } = file;
  return { id, path, isOwn, isArchived: labels.standingOf(file) === "archived" };
}

async function latest(homes: Homes, labels: Labels, cwd: string | undefined): Promise<RolloutFile> {
  const { heads } = await import("./catalog.ts");
  const folder = cwd === undefined ? undefined : realPath(cwd);
  for (const head of heads(homes, folder)) {
    const isWanted = head.isListed && (folder === undefined || head.realCwd === folder);
    if (isWanted && labels.standingOf(head) === "active" && existsSync(head.path)) return head;
  }
  const [where, hint] = cwd ? [` in ${cwd}`, ", or find one with `tiro threads --all`"] : ["", ""];
  throw new TiroError(`No thread was started${where}. Start one with \`tiro exec\`${hint}.`);
}

async function named(
  homes: Homes,
  labels: Labels,
  idOrName: string,
  preferred: Standing,
): Promise<RolloutFile> {
  const ids = isUuid(idOrName) ? [idOrName.toLowerCase()] : labels.idsNamed(idOrName);
  const found = await Promise.all(ids.map((id) => fileById(homes, id)));
  const files = found.flatMap((file) => (file && labels.standingOf(file) !== "deleted" ? [file] : []));
  const ranked = files.length > 1 ? await byLastUpdate(files) : files;
  const file = ranked.find((candidate) => labels.standingOf(candidate) === preferred) ?? ranked[0];
  if (file) return file;
  throw new NoSuchThreadError(
    `No thread has the id or name "${idOrName}" in ${homes.tiro} or ${homes.codex}. \`tiro threads --all\` lists them.`,
  );
}

async function byLastUpdate(files: readonly RolloutFile[]): Promise<RolloutFile[]> {
  const { dated } = await import("./survey.ts");
  return dated(files, 0).sort((a, b) => b.updatedAt - a.updatedAt);
}

/** Tiro's copy of a Codex thread hides the original. */
async function fileById(homes: Homes, id: string): Promise<RolloutFile | undefined> {
  return (
    ownFileInPlace(homes.tiro, id) ??
    (await indexedFile(homes, id)) ??
    searchHome(homes.tiro, true, id) ??
    searchHome(homes.codex, false, id)
  );
}

/** An index helps where there is one, but a search by name is quicker than taking the first. */
async function indexedFile(homes: Homes, id: string): Promise<RolloutFile | undefined> {
  if (!existsSync(join(homes.tiro, INDEX_NAME))) return undefined;
  const { heads } = await import("./catalog.ts");
  for (const head of heads(homes, id)) if (head.id === id && existsSync(head.path)) return head;
  return undefined;
}
